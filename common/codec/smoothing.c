/* Splits faces that have no details, so that the surface looks smooth. */
#include "common/codec/pass.h"

/* The bend that a detail gives the faces at its midpoint, and the faces next to its own, as shares of its size. */
static const float PEAK_BEND = 0.25f;
static const float FLANK_BEND = 0.05f;

/* A face splits once that moves the surface by this share of the threshold, and by this share of the last one. Less
 * looks smoother, but costs triangles and time. */
static const float SMOOTHING = 0.08f;
static const float FINAL_SMOOTHING = 1;

static inline void bend_face(channel_coder *c, place_range places, uint32_t edge, float size) {
    const hierarchy *h = c->h;
    uint32_t face = edge_face(edge), children = hierarchy_children(h, face);
    float *bends = c->bends.items;
    uint32_t wings[2] = {edge_twin(h, edge_next(edge)), edge_turn(h, edge)};
    for (unsigned k = 0; k < 2; k++)
        if (wings[k] != NO_INDEX && covers(places, hierarchy_place(h, edge_face(wings[k]))))
            bends[edge_face(wings[k])] += FLANK_BEND * size;
    if (!covers(places, family_of(h, children)->place)) return;
    bends[children + edge_side(edge)] += PEAK_BEND * size;
    bends[children + next_corner(edge_side(edge))] += PEAK_BEND * size;
    bends[children + CENTRE_CHILD] += PEAK_BEND * size;
    for (; face != NO_INDEX && !c->is_open.items[face]; face = hierarchy_parent(h, face)) c->is_open.items[face] = true;
}

void bend_round(channel_coder *c, place_range places, uint32_t edge, float size) {
    uint32_t twin = edge_twin(c->h, edge);
    bend_face(c, places, edge, size);
    if (twin != NO_INDEX) bend_face(c, places, twin, size);
}

typedef struct {
    uint32_t face;
    float bend; /* with its share of its ancestors' */
} bent_face;

/* Bends only grow and the limit only falls, so the finished mesh does not depend on where segments end. */
static void smooth_face(channel_coder *c, uint32_t top, float limit) {
    const hierarchy *h = c->h;
    const depth_scale *scales = scale_at(c, hierarchy_place(h, top), 0);
    bent_face stack[3 * HIERARCHY_MAX_LEVEL + 2] = {{top, c->bends.items[top]}};
    size_t count = c->is_open.items[top] || stack[0].bend > limit * scales[hierarchy_level(h, top) + 1].step;
    while (count) {
        bent_face next = stack[--count];
        if (!split_face(c, next.face)) return;
        uint32_t children = hierarchy_children(h, next.face);
        unsigned level = family_of(h, children)->level;
        if (level >= c->settings.levels) continue;
        float least = limit * scales[level + 1].step;
        for (uint32_t face = children + 4; face-- > children;) {
            float bend = next.bend / 4 + c->bends.items[face];
            stack[count] = (bent_face){face, bend};
            count += c->is_open.items[face] | (bend > least);
        }
    }
}

void smooth_region(channel_coder *c, region area, unsigned plane) {
    float limit = SMOOTHING * (float)(1 << plane);
    for (uint32_t i = 0; i < area.count && c->settings.levels && !c->failed; i++)
        smooth_face(c, area.first + i, limit > FINAL_SMOOTHING ? limit : FINAL_SMOOTHING);
}
