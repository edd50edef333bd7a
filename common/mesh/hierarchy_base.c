/* Level 0 of a hierarchy: finds the base mesh's edges and rings, and checks that it is an oriented manifold. */
#include "common/mesh/hierarchy.h"

#include <string.h>

/* A curve that turns by more than about 65 degrees at a vertex keeps a corner there, instead of being rounded. */
static const float CORNER_COSINE = 0.42f;

/* Half-edge 3f + k leaves corner k of face f. */
static uint32_t half_edge_end(const base_mesh *base, uint32_t half, unsigned steps) {
    return base->faces[half / 3][(half % 3 + steps) % 3];
}

/* The half-edges that leave each vertex, as linked lists. */
typedef struct {
    uint32_t *first, *next; /* for each vertex; for each half-edge */
    uint32_t *towards;      /* scratch, for each vertex: the half-edge to it from the vertex in hand */
} fans;

static bool list_fans(const base_mesh *base, fans *out) {
    memset(out->first, 0xff, base->vertex_count * sizeof *out->first);
    memset(out->towards, 0xff, base->vertex_count * sizeof *out->towards);
    for (uint32_t half = 3 * base->face_count; half--;) {
        uint32_t from = half_edge_end(base, half, 0);
        if (from >= base->vertex_count || from == half_edge_end(base, half, 1)) return false;
        out->next[half] = out->first[from];
        out->first[from] = half;
    }
    return true;
}

/* For each half-edge into `vertex`, finds the one that runs back. */
static bool find_twins(const base_mesh *base, const fans *all, uint32_t vertex, uint32_t *twins) {
    for (uint32_t half = all->first[vertex]; half != NO_INDEX; half = all->next[half]) {
        uint32_t *slot = &all->towards[half_edge_end(base, half, 1)];
        if (*slot != NO_INDEX) return false;
        *slot = half;
    }
    for (uint32_t half = all->first[vertex]; half != NO_INDEX; half = all->next[half])
        twins[half - half % 3 + (half + 2) % 3] = all->towards[half_edge_end(base, half, 2)];
    for (uint32_t half = all->first[vertex]; half != NO_INDEX; half = all->next[half])
        all->towards[half_edge_end(base, half, 1)] = NO_INDEX;
    return true;
}

static void add_faces_and_edges(hierarchy *h, const base_mesh *base, const uint32_t *twins) {
    for (uint32_t f = 0; f < base->face_count; f++) {
        hierarchy_face face = {.children = NO_INDEX, .parent = NO_INDEX, .place = f * hierarchy_span(h, 0)};
        for (unsigned k = 0; k < 3; k++) {
            uint32_t twin = twins[3 * f + k];
            face.corners[k] = base->faces[f][k];
            if (twin < 3 * f) {
                face.edges[k] = h->faces.items[twin / 3].edges[twin % 3];
                continue;
            }
            face.edges[k] = (uint32_t)h->edges.count;
            face.owned |= 1 << k;
            h->edges.items[h->edges.count++] =
                (hierarchy_edge){.ends = {face.corners[k], base->faces[f][(k + 1) % 3]},
                                 .faces = {f, twin == NO_INDEX ? NO_INDEX : twin / 3},
                                 .midpoint = NO_INDEX,
                                 .place = face.place,
                                 .is_boundary = twin == NO_INDEX,
                                 .is_crease = base->creases && base->creases[f] >> k & 1};
        }
        h->faces.items[h->faces.count++] = face;
    }
}

static point_kind classify(const hierarchy *h, uint32_t vertex) {
    const hierarchy_point *point = &h->points.items[vertex];
    vec3 along[2] = {{0, 0, 0}, {0, 0, 0}};
    unsigned curves = 0;
    for (uint32_t i = 0; i < point->valence; i++) {
        hierarchy_spoke spoke = h->spokes.items[point->ring + i];
        if (edge_is_sharp(&h->edges.items[spoke.edge]))
            along[curves++ % 2] = vec3_unit(vec3_sub(h->anchors[spoke.point], h->anchors[vertex]));
    }
    if (curves > 2 || point->valence < 3 || point->valence > HIERARCHY_MAX_SMOOTH_VALENCE) return POINT_CORNER;
    if (curves < 2) return POINT_SMOOTH;
    return -vec3_dot(along[0], along[1]) > CORNER_COSINE ? POINT_ON_CURVE : POINT_CORNER;
}

static void add_spoke(hierarchy *h, uint32_t vertex, uint32_t half, uint32_t neighbour) {
    hierarchy_add_spoke(h, vertex, (hierarchy_spoke){h->faces.items[half / 3].edges[half % 3], neighbour});
}

/* False unless one fan holds all the vertex's faces. */
static bool add_ring(hierarchy *h, const base_mesh *base, const fans *all, const uint32_t *twins, uint32_t vertex) {
    uint32_t start = all->first[vertex], faces = 0;
    if (start == NO_INDEX) return false;
    for (uint32_t half = start; half != NO_INDEX; half = all->next[half], faces++)
        if (twins[half] == NO_INDEX) start = half;
    hierarchy_point *point = &h->points.items[h->points.count++];
    *point = (hierarchy_point){.vertex = vertex,
                               .source = NO_INDEX,
                               .finer = NO_INDEX,
                               .ring = (uint32_t)h->spokes.count,
                               .on_boundary = twins[start] == NO_INDEX};
    uint32_t half = start;
    do {
        uint32_t incoming = half - half % 3 + (half + 2) % 3;
        add_spoke(h, vertex, half, half_edge_end(base, half, 1));
        if (twins[incoming] == NO_INDEX) add_spoke(h, vertex, incoming, half_edge_end(base, incoming, 0));
        half = twins[incoming];
    } while (half != NO_INDEX && half != start);
    point->kind = classify(h, vertex);
    h->vertices.items[h->vertices.count++] = vertex;
    return point->valence == faces + point->on_boundary;
}

static bool connect(hierarchy *h, const base_mesh *base, fans *all, uint32_t *twins) {
    if (!list_fans(base, all)) return false;
    for (uint32_t v = 0; v < base->vertex_count; v++) {
        h->anchors[v] = base_position(base, v);
        if (!find_twins(base, all, v, twins)) return false;
    }
    add_faces_and_edges(h, base, twins);
    h->base_edges = (uint32_t)h->edges.count;
    for (uint32_t v = 0; v < base->vertex_count; v++)
        if (!add_ring(h, base, all, twins, v)) return false;
    return true;
}

bool hierarchy_init(hierarchy *h, const base_mesh *base, failure *why) {
    size_t vertices = base->vertex_count, faces = base->face_count;
    *h = (hierarchy){.base_vertices = base->vertex_count,
                     .base_faces = base->face_count,
                     .triangles = faces,
                     .max_faces = SIZE_MAX,
                     .max_level = HIERARCHY_MAX_LEVEL};
    if (!faces || faces > BASE_MAX_FACES || vertices < 3 || vertices > 3 * faces || !base->grid)
        return FAIL(why, "the base mesh has an impossible size");
    h->cell = 1 / (float)base->grid;
    while ((uint64_t)faces << 2 * h->max_level > UINT32_MAX) h->max_level--;

    uint32_t *scratch = malloc((2 * vertices + 6 * faces) * sizeof *scratch);
    h->anchors = malloc(vertices * sizeof *h->anchors);
    bool fits = scratch && h->anchors && ARRAY_RESERVE(&h->points, vertices) && ARRAY_RESERVE(&h->vertices, vertices) &&
                ARRAY_RESERVE(&h->faces, faces) && ARRAY_RESERVE(&h->edges, 3 * faces) &&
                ARRAY_RESERVE(&h->spokes, 3 * faces + vertices);
    bool manifold = fits && connect(h, base, &(fans){scratch, scratch + 2 * vertices, scratch + vertices},
                                    scratch + 2 * vertices + 3 * faces);
    free(scratch);
    return manifold || FAIL(why, fits ? "the base mesh is not an oriented manifold" : "out of memory");
}

void hierarchy_free(hierarchy *h) {
    free(h->points.items);
    free(h->spokes.items);
    free(h->edges.items);
    free(h->faces.items);
    free(h->vertices.items);
    free(h->anchors);
    for (unsigned level = 0; level < HIERARCHY_MAX_LEVEL; level++) {
        free(h->repeated[level].items);
        free(h->halved[level].items);
    }
    *h = (hierarchy){0};
}
