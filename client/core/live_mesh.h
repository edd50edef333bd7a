/* GPU-ready buffers that follow a decoder, touching only what changed. */
#pragma once

#include "client/core/marks.h"
#include "common/codec/decoder.h"

typedef struct {
    uint32_t vertices[3];
} triangle;

typedef struct {
    uint8_t r, g, b, a;
} rgba;

/* A zeroed one is empty. A *corner* is 3 * triangle + 0, 1 or 2. */
typedef struct {
    ARRAY(vec3) positions, normals;
    ARRAY(rgba) colours;
    ARRAY(triangle) triangles;
    range_array vertex_ranges, triangle_ranges;

    index_array midpoint_slots; /* for each vertex, the first of the triangles that it added */
    index_array first_corner;   /* for each vertex, the head of the list of its corners */
    index_array next_corner;
    uint32_t known_faces;
    marks stale_leaves, rewritten, touched;
} live_mesh;

void live_mesh_free(live_mesh *live);

/* After a failure the mesh must be freed. */
bool live_mesh_update(live_mesh *live, decoder *source, salmesh_buffers *out, failure *why);
