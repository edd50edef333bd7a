/* A segment: some passes over a region, then how the region is shared among its children. */
#include "common/codec/pass.h"

/* Segments grow by this share of the first size with each plane, since later ones are needed in bulk. */
static const float SEGMENT_GROWTH = 0.12f;

size_t segment_capacity(const channel_coder *c, unsigned pass) {
    return (size_t)((float)c->settings.segment_size * (1 + SEGMENT_GROWTH * (float)pass / PASSES_PER_PLANE));
}

void code_segment_passes(channel_coder *c, range_coder *coder, segment_start *segment) {
    size_t capacity = segment_capacity(c, segment->pass);
    c->failed |= !channel_coder_extend(c);
    do code_pass(c, coder, segment);
    while (segment->pass < channel_passes(c) && coder->shifted < capacity);
    smooth_region(c, segment);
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
    slot slots[6];
    for (unsigned i = 0, count = owned_slots(c, face, slots); i < count; i++) visit(context, slots[i]);
    if (!c->faces.items[face].is_open || c->h->faces.items[face].level + 1 >= c->settings.levels) return;
    for (unsigned k = 0; k < 4; k++) visit_face(c, c->h->faces.items[face].children + k, visit, context);
}

void visit_slots(const channel_coder *c, region area, slot_visitor *visit, void *context) {
    for (uint32_t i = 0; i < area.count; i++) visit_face(c, area.first + i, visit, context);
}
