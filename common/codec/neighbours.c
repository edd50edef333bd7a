/* What a newly significant detail changes round it: which faces take part, and what each slot expects. */
#include "common/codec/pass.h"

/* The bend that a detail gives the faces at its midpoint, and the faces next to its own, as shares of its size. */
static const float PEAK_BEND = 0.25f;
static const float FLANK_BEND = 0.05f;

bool split_face(channel_coder *c, uint32_t face) {
    if (c->h->faces.items[face].children == NO_INDEX)
        c->failed |= !hierarchy_split(c->h, face) || !channel_coder_extend(c);
    return !c->failed;
}

bool open_face(coding_pass *p, uint32_t face) {
    channel_coder *c = p->c;
    if (!split_face(c, face)) return false;
    for (; face != NO_INDEX && !c->faces.items[face].is_open; face = c->h->faces.items[face].parent)
        c->faces.items[face].is_open = true;
    return true;
}

static bool covers_face(const coding_pass *p, uint32_t index) {
    const hierarchy_face *face = &p->c->h->faces.items[index];
    return pass_covers(p, face->place, face->level);
}

bool open_slot(coding_pass *p, slot where) {
    const hierarchy *h = p->c->h;
    if (!where.depth) return true;
    uint32_t edge = where.index - h->base_vertices;
    if (!open_face(p, where.face)) return false;
    uint32_t other = h->edges.items[edge].faces[1];
    return other == NO_INDEX || (covers_face(p, other) ? open_face(p, other) : split_face(p->c, other));
}

typedef struct {
    const coding_pass *p;
    const hierarchy *h;
    slot_state *slots;
    const priors *beliefs;
    float first, size, others; /* in 1/256, as the priors are */
} news;

static inline void tell_slot(const news *n, uint32_t index, relation how) {
    slot_state *state = &n->slots[index];
    float share = n->beliefs->activity[how];
    bool from_above = (how >= HALF && how <= RIM_OBLIQUE) || how == BASE_SPOKE;
    *(from_above ? &state->coarse : &state->near) += share * n->size;
    state->side += share * n->others;
    state->lean += (float)n->beliefs->lean[how] * n->first;
}

static inline void tell_edge(const news *n, uint32_t index, relation how) {
    const hierarchy_edge *edge = &n->h->edges.items[index];
    if (pass_covers(n->p, edge->place, edge->level)) tell_slot(n, n->h->base_vertices + index, how);
}

static inline void bend_face(const news *n, uint32_t face, float share) {
    if (covers_face(n->p, face)) n->p->c->faces.items[face].bend += share * 256 * n->size;
}

static void spread_from_vertex(const news *n, uint32_t vertex) {
    const hierarchy *h = n->h;
    const hierarchy_point *point = &h->points.items[vertex];
    for (uint32_t i = 0; i < point->valence; i++) {
        hierarchy_spoke spoke = h->spokes.items[point->ring + i];
        tell_edge(n, spoke.edge, BASE_SPOKE);
        if (covers_face(n->p, hierarchy_vertex_owner(h, spoke.point))) tell_slot(n, spoke.point, BASE_NEIGHBOUR);
    }
}

static void spread_across_face(const news *n, uint32_t edge, uint32_t index) {
    const hierarchy *h = n->h;
    const hierarchy_face *face = &h->faces.items[index];
    unsigned k = face_side_of(face, edge), next = next_corner(k), previous = next_corner(next);
    for (unsigned turn = 0; turn < 2; turn++) {
        uint32_t beside = face->edges[turn ? previous : next];
        const uint32_t *faces = h->edges.items[beside].faces;
        uint32_t wing = faces[faces[0] == index];
        tell_edge(n, beside, BESIDE);
        if (wing == NO_INDEX) continue;
        const uint32_t *edges = h->faces.items[wing].edges;
        unsigned after = next_corner(face_side_of(&h->faces.items[wing], beside)), before = next_corner(after);
        tell_edge(n, edges[turn ? before : after], OBLIQUE);
        tell_edge(n, edges[turn ? after : before], PARALLEL);
        bend_face(n, wing, FLANK_BEND);
    }
    if (face->level + 1 >= n->p->c->settings.levels) return;
    const hierarchy_face *children = &h->faces.items[face->children];
    tell_edge(n, children[CENTRE_CHILD].edges[k], SPOKE);
    tell_edge(n, children[CENTRE_CHILD].edges[previous], SPOKE);
    tell_edge(n, children[CENTRE_CHILD].edges[next], RIM_PARALLEL);
    tell_edge(n, children[k].edges[previous], RIM_OBLIQUE);
    tell_edge(n, children[next].edges[next], RIM_OBLIQUE);
    bend_face(n, face->children + k, PEAK_BEND);
    bend_face(n, face->children + next, PEAK_BEND);
    bend_face(n, face->children + CENTRE_CHILD, PEAK_BEND);
}

static void spread_from_edge(const news *n, uint32_t index) {
    const hierarchy *h = n->h;
    const hierarchy_edge *edge = &h->edges.items[index];
    bool is_half = h->points.items[edge->ends[0]].is_midpoint != h->points.items[edge->ends[1]].is_midpoint;
    for (unsigned end = 0; end < 2; end++) {
        const hierarchy_point *point = &h->points.items[edge->ends[end]];
        if (edge->faces[end] != NO_INDEX) spread_across_face(n, index, edge->faces[end]);
        if (point->valence == 6 && !point->on_boundary)
            tell_edge(n, h->spokes.items[point->ring + (edge->slots[end] + 3) % 6].edge, IN_LINE);
        if (point->is_midpoint) tell_edge(n, point->source, is_half ? WHOLE : FLANK);
        tell_edge(n, edge->halves + end, HALF);
    }
}

void spread_news(coding_pass *p, slot where, float first, float others) {
    channel_coder *c = p->c;
    news n = {p, c->h, c->slots.items, c->beliefs, first / 256, fabsf(first) / 256, others / 256};
    if (where.depth)
        spread_from_edge(&n, where.index - c->h->base_vertices);
    else
        spread_from_vertex(&n, where.index);
}
