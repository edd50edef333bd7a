/* A triangle mesh, or a point cloud when it has no faces, with whatever colour its file gave it. */
#pragma once

#include "common/base/vec3.h"

#include <stdbool.h>
#include <stdint.h>

#define NO_INDEX UINT32_MAX

/* sRGB. */
typedef struct {
    uint8_t r, g, b;
} rgb;

typedef enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } texture_wrap;

typedef struct {
    uint32_t width, height;
    rgb *pixels; /* the top row first */
} image;

typedef struct {
    rgb colour;       /* multiplies the texture and the vertex or face colours */
    uint32_t texture; /* or NO_INDEX */
    texture_wrap wrap[2];
} material;

/* Owns its arrays. A zeroed mesh is empty. */
typedef struct {
    double origin[3]; /* added to every position; zero unless floats alone would lose accuracy */
    uint32_t vertex_count, face_count;
    vec3 *positions;
    uint32_t (*faces)[3];

    /* Each may be NULL. */
    rgb *vertex_colours;
    rgb *face_colours;
    uint32_t *face_materials;  /* NO_INDEX for a face that has none */
    float (*corner_uvs)[3][2]; /* for each face; (0, 0) is the image's top left corner */
    uint32_t material_count, texture_count;
    material *materials;
    image *textures;
} mesh;

void mesh_free(mesh *m);
bool mesh_has_colour(const mesh *m);

/* The box round the vertices that faces use, or round all points of a cloud, with the origin added. */
void mesh_bounds(const mesh *m, double low[3], double high[3]);
double box_diagonal(const double low[3], const double high[3]);

/* Over the sides of all faces, of which there must be one. */
double mesh_mean_edge(const mesh *m);

static inline vec3 mesh_area_normal(const mesh *m, uint32_t face) {
    const uint32_t *corner = m->faces[face];
    return vec3_area_normal(m->positions[corner[0]], m->positions[corner[1]], m->positions[corner[2]]);
}
