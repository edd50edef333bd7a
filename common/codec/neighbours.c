/* What a newly significant detail tells the slots round it. */
#include "common/codec/pass.h"

/* The other components count toward activity at this share of the first. */
static const float SIDE_ACTIVITY = 0.5f;

typedef struct {
    const channel_coder *c;
    slot_state *slots;
    const priors *beliefs;
    place_range places;
    float first, size, others; /* in 1/256, as the priors are */
} news;

static inline void tell_slot(const news *n, uint32_t slot, relation how) {
    slot_state *state = &n->slots[slot];
    if (!covers(n->places, state->place)) return;
    float share = n->beliefs->activity[how];
    state->activity += share * n->size;
    state->lean += (float)n->beliefs->lean[how] * n->first;
    state->side += share * n->others;
}

static inline void tell_edge(const news *n, uint32_t edge, relation how) { tell_slot(n, edge_slot(n->c, edge), how); }

static void spread_from_vertex(const news *n, uint32_t vertex) {
    const hierarchy *h = n->c->h;
    FOR_EACH_SPOKE(spoke, h, h->vertices.items[vertex].edge) {
        unsigned ends = edge_turn(h, spoke) == NO_INDEX ? 2 : 1;
        for (unsigned k = 0; k < ends; k++) {
            tell_slot(n, vertex_slot(edge_corner(h, spoke, 1 + k)), BASE_NEIGHBOUR);
            if (n->c->settings.levels) tell_edge(n, k ? edge_previous(spoke) : spoke, BASE_SPOKE);
        }
    }
}

static inline void spread_across_face(const news *n, uint32_t edge) {
    const hierarchy *h = n->c->h;
    uint32_t ahead = edge_twin(h, edge_next(edge)), behind = edge_turn(h, edge);
    tell_edge(n, edge_next(edge), BESIDE);
    tell_edge(n, edge_previous(edge), BESIDE);
    if (ahead != NO_INDEX) {
        tell_edge(n, edge_next(ahead), OBLIQUE);
        tell_edge(n, edge_previous(ahead), PARALLEL);
    }
    if (behind != NO_INDEX) {
        tell_edge(n, edge_previous(behind), OBLIQUE);
        tell_edge(n, edge_next(behind), PARALLEL);
        uint32_t further = edge_turn(h, behind);
        if (further != NO_INDEX) tell_edge(n, edge_previous(further), IN_LINE);
    }
    const hierarchy_vertex *start = &h->vertices.items[edge_start(h, edge)];
    const hierarchy_family *below = family_of(h, hierarchy_children(h, edge_face(edge)));
    if (start->level && start->level + 1 == below->level) tell_edge(n, start->edge, ABOVE);
    if (below->level >= n->c->settings.levels) return;
    unsigned side = edge_side(edge);
    tell_slot(n, seat_slot(n->c, below, first_half_seat(side)), HALF);
    tell_slot(n, seat_slot(n->c, below, inner_seat(side)), SPOKE);
    tell_slot(n, seat_slot(n->c, below, inner_seat(next_corner(side))), SPOKE);
    tell_slot(n, seat_slot(n->c, below, inner_seat(previous_corner(side))), RIM);
}

void spread_news(const coding_pass *p, const single *at, float first, float others) {
    const channel_coder *c = p->c;
    news n = {c,           c->slots.items, c->beliefs,
              p->places,   first / 256,    (fabsf(first) + SIDE_ACTIVITY * others) / 256,
              others / 256};
    if (!at->is.depth) {
        spread_from_vertex(&n, at->source);
        return;
    }
    uint32_t twin = edge_twin(c->h, at->source);
    spread_across_face(&n, at->source);
    if (twin != NO_INDEX) spread_across_face(&n, twin);
}
