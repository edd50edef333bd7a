/* An adaptive semi-regular mesh: a base mesh whose faces split one to four, each only as deep as it needs.
 *
 * Every level has its own points, edges and faces. A *vertex* is a place on the surface; it has one *point* on the
 * level where it first appears and one on each finer level that reaches it. Base vertices and faces keep the base
 * mesh's numbers. Nothing is ever removed or renumbered, but arrays move when they grow.
 *
 * A face splits only when all faces of its level round its corners exist. So every prediction has its whole stencil,
 * and neighbouring leaves differ by at most one level. */
#pragma once

#include "common/base/array.h"
#include "common/base/failure.h"
#include "common/mesh/base_mesh.h"
#include "common/mesh/mesh.h"

enum { HIERARCHY_MAX_LEVEL = 12, HIERARCHY_MAX_SMOOTH_VALENCE = 64, CENTRE_CHILD = 3 };

typedef enum {
    POINT_SMOOTH,
    POINT_ON_CURVE, /* a boundary or crease passes through it */
    POINT_CORNER,   /* curves meet or turn sharply here */
} point_kind;

typedef struct {
    uint32_t vertex;
    uint32_t source;  /* the edge that it halves, or the point that it repeats, one level up */
    uint32_t finer;   /* the same vertex one level down, or NO_INDEX */
    uint32_t ring;    /* its first spoke, or NO_INDEX until a face at it splits; base points always have one */
    uint32_t valence; /* the number of spokes, counter-clockwise; on a boundary the first and last follow it */
    uint8_t level, kind;
    bool is_midpoint, on_boundary;
} hierarchy_point;

typedef struct {
    uint32_t edge, point;
} hierarchy_spoke;

typedef struct {
    uint32_t ends[2];
    uint32_t faces[2]; /* faces[0] runs from ends[0] to ends[1] and owns the edge; NO_INDEX where there is none yet */
    uint32_t midpoint; /* a point of the next level, or NO_INDEX */
    uint32_t halves;   /* two edges of the next level, the one at ends[0] first; set with `midpoint` */
    uint32_t place;    /* its owner's */
    uint8_t level;
    bool is_boundary : 1, is_crease : 1;
    bool is_inner : 1; /* it lies inside its owner's parent */
    uint8_t slots[2];  /* its place in the ring of each smooth end that has one */
} hierarchy_edge;

typedef struct {
    uint32_t corners[3];
    uint32_t edges[3]; /* edge k joins corner k to the next */
    uint32_t children; /* the first of four, or NO_INDEX. Child k keeps corner k as its own corner k; the centre child's
                          corner k halves edge k */
    uint32_t parent;
    uint32_t place; /* where it starts in the depth-first order of the deepest possible level */
    uint8_t level;
    uint8_t owned; /* a bit for each edge that it owns */
    bool is_hung;  /* one of its edges has a midpoint */
} hierarchy_face;

typedef struct {
    ARRAY(hierarchy_point) points;
    ARRAY(hierarchy_spoke) spokes;
    ARRAY(hierarchy_edge) edges;
    ARRAY(hierarchy_face) faces;
    index_array vertices;                      /* each vertex's finest point */
    index_array repeated[HIERARCHY_MAX_LEVEL]; /* by level, the points that have a finer one */
    index_array halved[HIERARCHY_MAX_LEVEL];   /* by level, the edges that have a midpoint */
    vec3 *anchors;                             /* the base mesh's positions */
    float cell;                                /* of the base mesh's grid */
    uint32_t base_vertices, base_edges, base_faces;
    size_t triangles;  /* of the crack-free mesh */
    size_t max_faces;  /* splits past this many faces fail; SIZE_MAX at first */
    uint8_t levels;    /* the deepest level that exists */
    uint8_t max_level; /* faces of this level cannot split; less than HIERARCHY_MAX_LEVEL only for a large base */
} hierarchy;

/* Refuses a base that is not an oriented manifold. Free the result either way. */
bool hierarchy_init(hierarchy *h, const base_mesh *base, failure *why);
void hierarchy_free(hierarchy *h);

/* Splits a face, after the coarser ones that it needs. False at `max_level` or `max_faces`, or without memory. */
bool hierarchy_split(hierarchy *h, uint32_t face);

/* Makes room for about this many triangles, which saves moving the arrays as they grow. */
bool hierarchy_reserve(hierarchy *h, size_t triangles);

/* Splits every face above `level`. */
bool hierarchy_split_to(hierarchy *h, unsigned level);

/* Writes the 1 to 4 triangles, as vertices, that fill a leaf without cracks, and returns how many. */
unsigned hierarchy_leaf_triangles(const hierarchy *h, uint32_t face, uint32_t triangles[4][3]);

/* The crack-free mesh down to `level`, in an order that does not depend on the order of the splits. It fills the
 * counts and faces of `out`; the caller frees `*vertices`, the hierarchy's number for each vertex of the mesh. */
bool hierarchy_triangulate(const hierarchy *h, unsigned level, mesh *out, uint32_t **vertices);

static inline uint32_t hierarchy_corner_vertex(const hierarchy *h, uint32_t face, unsigned corner) {
    return h->points.items[h->faces.items[face].corners[corner]].vertex;
}

/* How many places a face of this level covers. */
static inline uint32_t hierarchy_span(const hierarchy *h, unsigned level) { return 1u << 2 * (h->max_level - level); }

/* NO_INDEX while the edge is whole. */
static inline uint32_t hierarchy_midpoint_vertex(const hierarchy *h, uint32_t edge) {
    uint32_t midpoint = h->edges.items[edge].midpoint;
    return midpoint == NO_INDEX ? NO_INDEX : h->points.items[midpoint].vertex;
}

/* The face that owns a base vertex: the first of its ring. */
static inline uint32_t hierarchy_vertex_owner(const hierarchy *h, uint32_t vertex) {
    const hierarchy_edge *first = &h->edges.items[h->spokes.items[h->points.items[vertex].ring].edge];
    return first->faces[first->ends[0] != vertex];
}

static inline unsigned next_corner(unsigned corner) { return corner == 2 ? 0 : corner + 1; }

/* Which of the face's three edges this is. */
static inline unsigned face_side_of(const hierarchy_face *face, uint32_t edge) {
    return (face->edges[1] == edge) + 2 * (face->edges[2] == edge);
}

static inline bool edge_is_sharp(const hierarchy_edge *edge) { return edge->is_boundary || edge->is_crease; }

/* Appends to the ring that is being built, in room already reserved. */
static inline void hierarchy_add_spoke(hierarchy *h, uint32_t point, hierarchy_spoke spoke) {
    hierarchy_edge *edge = &h->edges.items[spoke.edge];
    edge->slots[edge->ends[0] != point] = (uint8_t)h->points.items[point].valence++;
    h->spokes.items[h->spokes.count++] = spoke;
}
