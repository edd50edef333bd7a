/* Tells the syntax what lies beyond each gate. A *corner* is 3 * face + k in the mesh that is being encoded, and also
 * names the edge from there to the next corner. */
#include "common/codec/base_coder.h"

#include "common/codec/base_syntax.h"
#include "common/mesh/hierarchy.h"

typedef struct {
    base_guide guide;
    const base_mesh *base;
    uint32_t *twins;    /* for each corner, the same edge in the other face, or NO_INDEX */
    uint32_t *gates;    /* for each corner, its gate, or NO_INDEX until its face is coded */
    uint32_t *corners;  /* for each gate */
    uint32_t *arrivals; /* for each boundary vertex, the boundary edge that ends there */
    bool *reached;      /* for each vertex */
    uint32_t gate_count, next_seed;
} mesh_guide;

static uint32_t corner_vertex(const mesh_guide *g, uint32_t corner) { return g->base->faces[corner / 3][corner % 3]; }

static vec3 corner_cell(const mesh_guide *g, uint32_t corner) {
    const int32_t *cell = g->base->cells[corner_vertex(g, corner)];
    return (vec3){(float)cell[0], (float)cell[1], (float)cell[2]};
}

static void announce_face(mesh_guide *g, uint32_t corner) {
    for (int k = 0; k < 3; k++, corner = next_in_face(corner)) {
        g->reached[corner_vertex(g, corner)] = true;
        g->corners[g->gate_count] = corner;
        g->gates[corner] = g->gate_count++;
    }
}

static bool guide_seed(base_guide *guide, vec3 corners[3]) {
    mesh_guide *g = (mesh_guide *)guide;
    if (g->gate_count == 3 * g->base->face_count) return false;
    while (g->gates[g->next_seed] != NO_INDEX) g->next_seed += 3;
    for (uint32_t k = 0; k < 3; k++) corners[k] = corner_cell(g, g->next_seed + k);
    announce_face(g, g->next_seed);
    return true;
}

/* The gate that starts at the corner's vertex and ends the gap in which the corner's face lies. */
static uint32_t gate_of_gap(const mesh_guide *g, const base_front *front, uint32_t corner) {
    uint32_t other_side = g->twins[previous_in_face(corner)];
    if (other_side != NO_INDEX && g->gates[other_side] != NO_INDEX)
        return front->gates.items[g->gates[other_side]].next;
    for (;;) {
        uint32_t arrival = g->twins[corner] != NO_INDEX ? g->twins[corner] : g->arrivals[corner_vertex(g, corner)];
        if (g->gates[arrival] != NO_INDEX) return g->gates[arrival];
        corner = next_in_face(arrival);
    }
}

static base_move guide_move(base_guide *guide, const base_front *front, uint32_t gate) {
    mesh_guide *g = (mesh_guide *)guide;
    uint32_t entry = g->twins[g->corners[gate]];
    if (entry == NO_INDEX) return (base_move){.is_boundary = true};
    uint32_t tip = previous_in_face(entry);
    base_move move = {.apex = g->reached[corner_vertex(g, tip)] ? gate_of_gap(g, front, tip) : NO_INDEX,
                      .position = corner_cell(g, tip)};
    announce_face(g, entry);
    return move;
}

static bool guide_is_crease(const base_guide *guide, uint32_t gate) {
    const mesh_guide *g = (const mesh_guide *)guide;
    uint32_t corner = g->corners[gate];
    return g->base->creases[corner / 3] >> corner % 3 & 1;
}

static uint32_t twin_of(const hierarchy *h, uint32_t corner) {
    uint32_t twin = edge_twin(h, face_edge(corner / 3, corner % 3));
    return twin == NO_INDEX ? twin : 3 * edge_face(twin) + edge_side(twin);
}

/* Also refuses a mesh that is not an oriented manifold. */
static bool survey_edges(mesh_guide *g, failure *why) {
    hierarchy h;
    bool sound = hierarchy_init(&h, g->base, why);
    for (uint32_t corner = 0; sound && corner < 3 * g->base->face_count; corner++) {
        g->gates[corner] = NO_INDEX;
        g->twins[corner] = twin_of(&h, corner);
        g->guide.has_creases |= g->base->creases && g->base->creases[corner / 3];
        if (g->twins[corner] != NO_INDEX) continue;
        g->guide.has_boundaries = true;
        g->arrivals[corner_vertex(g, next_in_face(corner))] = corner;
    }
    hierarchy_free(&h);
    return sound;
}

static bool fits_format(const base_mesh *base, failure *why) {
    if (!base->face_count || base->face_count > BASE_MAX_FACES)
        return FAIL(why, "the base mesh has %u faces, but must have 1 to %d", base->face_count, BASE_MAX_FACES);
    if (!base->grid || base->grid > BASE_MAX_GRID)
        return FAIL(why, "the base mesh's grid is %u, but must be 1 to %d", base->grid, BASE_MAX_GRID);
    for (uint32_t v = 0; v < base->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            if (llabs(base->cells[v][axis]) > base->grid) return FAIL(why, "base vertex %u lies outside the grid", v);
    return true;
}

bool base_encode_with(base_network *network, range_coder *coder, base_mesh *base, uint32_t *corner_sources,
                      failure *why) {
    if (!fits_format(base, why)) return false;
    size_t corners = 3 * (size_t)base->face_count;
    mesh_guide g = {.guide = {.grid = base->grid, .seed = guide_seed, .move = guide_move, .is_crease = guide_is_crease},
                    .base = base,
                    .twins = calloc(corners, sizeof *g.twins),
                    .gates = calloc(corners, sizeof *g.gates),
                    .corners = calloc(corners, sizeof *g.corners),
                    .arrivals = calloc(base->vertex_count, sizeof *g.arrivals),
                    .reached = calloc(base->vertex_count, sizeof *g.reached)};
    base_mesh coded;
    bool done = ((g.twins && g.gates && g.corners && g.arrivals && g.reached) || FAIL(why, "out of memory")) &&
                survey_edges(&g, why) &&
                base_code(coder, &g.guide, network, BASE_MAX_FACES, &coded, corner_sources, why);
    if (done) {
        for (size_t f = 0; corner_sources && f < coded.face_count; f++)
            corner_sources[f] = g.corners[3 * (size_t)corner_sources[f]];
        base_mesh_free(base);
        *base = coded;
    }
    free(g.twins);
    free(g.gates);
    free(g.corners);
    free(g.arrivals);
    free(g.reached);
    return done;
}

bool base_encode(range_coder *coder, base_mesh *base, uint32_t *corner_sources, failure *why) {
    base_network network;
    network_init(&network);
    return base_encode_with(&network, coder, base, corner_sources, why);
}
