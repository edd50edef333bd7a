#include "client/core/overlay.h"

typedef struct {
    uint32_t sum, count;
} tally;

/* `number` is the face's in the depth-first order of its level, and `below` how many levels further the map lies. */
static void tally_corners(const hierarchy *h, uint32_t face, size_t number, unsigned below, const uint8_t *map,
                          tally *tallies) {
    uint32_t children = hierarchy_children(h, face);
    if (below && children != NO_INDEX) {
        for (unsigned k = 0; k < 4; k++) tally_corners(h, children + k, 4 * number + k, below - 1, map, tallies);
        return;
    }
    for (unsigned k = 0; k < 3; k++) {
        size_t at_corner = number;
        for (unsigned step = 0; step < below; step++) at_corner = 4 * at_corner + k;
        tally *corner = &tallies[hierarchy_corner_vertex(h, face, k)];
        corner->sum += map[at_corner];
        corner->count++;
    }
}

bool overlay_spread(const hierarchy *h, unsigned level, const uint8_t *faces, uint8_t *vertices, uint32_t count) {
    tally *tallies = calloc(h->vertices.count, sizeof *tallies);
    if (!tallies) return false;
    for (uint32_t face = 0; face < h->base_faces; face++) tally_corners(h, face, face, level, faces, tallies);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        if (tallies[vertex].count) {
            vertices[vertex] = (uint8_t)(tallies[vertex].sum / tallies[vertex].count);
        } else {
            uint32_t edge = h->vertices.items[vertex].edge;
            unsigned sum = vertices[edge_start(h, edge)] + vertices[edge_end(h, edge)];
            vertices[vertex] = (uint8_t)((sum + 1) / 2);
        }
    }
    free(tallies);
    return true;
}
