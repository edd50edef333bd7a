/* Where each slot lies in a coder's array: the base vertices', three for each base face, and four for each midpoint. */
#pragma once

#include "common/codec/channel_coder.h"

/* After two slots that take the writes that are not wanted. */
static inline uint32_t vertex_slot(uint32_t base_vertex) { return NO_SLOT + 2 + base_vertex; }

/* A midpoint holds the slots of its edge's halves, then of the inner edge that starts at it on each side. */
static const struct {
    uint8_t midpoints[16]; /* by seat, among the family's vertices */
    uint8_t slots[8][16];  /* by the parent's owning sides, then by seat */
} SLOT_LAYOUT = {{3, 3, 5, 0, 3, 4, 4, 0, 5, 4, 5, 0, 4, 5, 3},
                 {{1, 3, 0, 0, 0, 1, 3, 0, 3, 0, 1, 0, 3, 3, 3},
                  {0, 2, 0, 0, 1, 1, 3, 0, 3, 0, 1, 0, 3, 3, 2},
                  {1, 3, 0, 0, 0, 0, 2, 0, 3, 1, 1, 0, 2, 3, 3},
                  {0, 2, 0, 0, 1, 0, 2, 0, 3, 1, 1, 0, 2, 3, 2},
                  {1, 3, 1, 0, 0, 1, 3, 0, 2, 0, 0, 0, 3, 2, 3},
                  {0, 2, 1, 0, 1, 1, 3, 0, 2, 0, 0, 0, 3, 2, 2},
                  {1, 3, 1, 0, 0, 0, 2, 0, 2, 1, 0, 0, 2, 2, 3},
                  {0, 2, 1, 0, 1, 0, 2, 0, 2, 1, 0, 0, 2, 2, 2}}};

/* The same for an edge and its twin. */
SPECIALISED uint32_t slot_at(const channel_coder *c, cursor edge) {
    if (edge.base) {
        uint32_t twin = cursor_twin(edge).seat, owner = twin < edge.seat ? twin : edge.seat;
        return vertex_slot(c->h->base_vertices) + 3 * edge_face(owner) + edge_side(owner);
    }
    return c->midpoint_slots + 4 * edge.family->vertices[SLOT_LAYOUT.midpoints[edge.seat]] +
           SLOT_LAYOUT.slots[edge.family->sides & 7][edge.seat];
}

static inline uint32_t edge_slot(const channel_coder *c, uint32_t edge) { return slot_at(c, cursor_at(c->h, edge)); }
