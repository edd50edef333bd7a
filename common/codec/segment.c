/* A segment: some passes over a region, then how the region is shared among its children. */
#include "common/codec/pass.h"

/* No segment but a last one is smaller: headers would cost more than following the view closely gains. */
static const float LEAST_SEGMENT_SIZE = 10;

/* A face splits, though it has no details, once that moves the surface by this share of the threshold, and by this
 * share of the last one. Less looks smoother, but costs triangles and time. */
static const float SMOOTHING = 0.08f;
static const float FINAL_SMOOTHING = 1;

size_t segment_capacity(const channel_coder *c, unsigned pass) {
    float size = (float)c->settings.segment_size / sqrtf((float)(1 << pass_plane(c, pass)));
    return (size_t)(size > LEAST_SEGMENT_SIZE ? size : LEAST_SEGMENT_SIZE);
}

/* Bends only grow and the limit only falls, so the finished mesh does not depend on where segments end. */
static void smooth_face(channel_coder *c, uint32_t face, float bend, const depth_scale *scale, const depth_scale *last,
                        float limit) {
    bend += c->faces.items[face].bend;
    if (!c->faces.items[face].is_open && !(bend > limit * scale->step && split_face(c, face))) return;
    for (uint32_t k = 0, children = c->h->faces.items[face].children; k < 4 && scale != last; k++)
        smooth_face(c, children + k, bend / 4, scale + 1, last, limit);
}

static void smooth_region(channel_coder *c, const segment_start *end) {
    float limit = SMOOTHING * (float)(1 << pass_plane(c, end->pass - 1u));
    for (uint32_t face = end->area.first; face < end->area.first + end->area.count && c->settings.levels; face++) {
        const hierarchy_face *top = &c->h->faces.items[face];
        smooth_face(c, face, 0, scale_at(c, top->place, top->level + 1u), scale_at(c, top->place, c->settings.levels),
                    limit > FINAL_SMOOTHING ? limit : FINAL_SMOOTHING);
    }
}

void code_segment_passes(channel_coder *c, range_coder *coder, segment_start *segment) {
    size_t capacity = segment_capacity(c, segment->pass);
    c->failed |= !channel_coder_extend(c);
    do code_pass(c, coder, segment);
    while (segment->pass < channel_passes(c) && coder->shifted < capacity);
    /* Colour was fitted to flat triangles, so splitting them further only costs. */
    if (c->kind == CHANNEL_SHAPE) smooth_region(c, segment);
}

/* Replaces a region of one face by that face's children. False where they have no details. */
static bool descend(channel_coder *c, range_coder *coder, segment_start *segment) {
    uint32_t face = segment->area.first;
    if (c->h->faces.items[face].level + 1 >= c->settings.levels || !c->faces.items[face].is_open) return false;
    finish_own_slots(c, coder, segment);
    segment->area = (region){c->h->faces.items[face].children, 4};
    for (unsigned k = 0; k < 4; k++) c->faces.items[segment->area.first + k].bend += c->faces.items[face].bend / 4;
    return true;
}

static unsigned halve(channel_coder *c, range_coder *coder, segment_start segment, unsigned halvings,
                      segment_start *out) {
    if (!halvings || (segment.area.count == 1 && !descend(c, coder, &segment))) {
        *out = segment;
        return 1;
    }
    region whole = segment.area;
    segment.area.count /= 2;
    unsigned count = halve(c, coder, segment, halvings - 1, out);
    segment.area = (region){whole.first + whole.count / 2, whole.count - whole.count / 2};
    return count + halve(c, coder, segment, halvings - 1, out + count);
}

unsigned code_segment_children(channel_coder *c, range_coder *coder, const segment_start *segment, unsigned halvings,
                               segment_start children[MAX_CHILD_SEGMENTS]) {
    if (segment->pass == channel_passes(c) || c->failed) return 0;
    unsigned coded = 0;
    while (coded < MAX_HALVINGS && range_code(coder, coded ? CHANCE_ONE / 8 : CHANCE_EVEN, halvings > coded)) coded++;
    return halve(c, coder, *segment, coded, children);
}

static void visit_face(const channel_coder *c, uint32_t face, slot_visitor *visit, void *context) {
    slot slots[3];
    const hierarchy_face *owner = &c->h->faces.items[face];
    for (uint8_t k = 0; k < 3 && !owner->level; k++)
        if (hierarchy_vertex_owner(c->h, owner->corners[k]) == face)
            visit(context, (slot){owner->corners[k], face, k, 0});
    if (!c->faces.items[face].is_open) return;
    for (unsigned i = 0, count = owned_edges(c->h, face, slots); i < count; i++) visit(context, slots[i]);
    for (unsigned k = 0; k < 4 && owner->level + 1 < c->settings.levels; k++)
        visit_face(c, owner->children + k, visit, context);
}

void visit_slots(const channel_coder *c, region area, slot_visitor *visit, void *context) {
    for (uint32_t i = 0; i < area.count; i++) visit_face(c, area.first + i, visit, context);
}
