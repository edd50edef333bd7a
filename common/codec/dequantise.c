/* From what has been decoded to each detail, and to a guess at the error that is left. */
#include "common/codec/channel_coder.h"

/* Small values are commoner, so a detail lies below the middle of the interval; most so in the first one. */
static const float FIRST_CENTRE = 0.40f;
static const float LATER_CENTRE = 0.47f;

/* The squared error left in a region, in squared thresholds, for each significant detail and for each other one. */
static const float ERROR_PER_SIGNIFICANT = 0.45f;
static const float ERROR_PER_SLOT = 0.012f;

vec3 slot_detail(const channel_coder *c, uint32_t index, float step) {
    const slot_state *state = &c->slots.items[index];
    if (!state->significant) return (vec3){0, 0, 0};
    const quantised *known = &c->known.items[c->h->points.items[slot_point(c->h, index)].vertex];
    int32_t refined = state->refined ? 1 << (state->refined - 1) : INT32_MAX;
    float values[3];
    for (unsigned k = 0; k < 3; k++) {
        int32_t size = abs(known->of[k]);
        float value = (float)size + (size / 2 < refined ? FIRST_CENTRE * (float)size : LATER_CENTRE * (float)refined);
        values[k] = (known->of[k] < 0 ? -value : value) * step;
    }
    vec3 coarseness = slot_coarseness(c->h, c->kind, index);
    return (vec3){values[0], values[1] * coarseness.y, values[2] * coarseness.z};
}

typedef struct {
    const channel_coder *c;
    float sum;
} error_sum;

static void add_likely_error(void *context, slot where) {
    error_sum *total = context;
    const channel_coder *c = total->c;
    uint32_t place = c->h->faces.items[where.face].place;
    float reach = step_at(c, place, where.depth) * support_at(c, place, where.depth);
    total->sum += reach * reach * (c->slots.items[where.index].significant ? ERROR_PER_SIGNIFICANT : ERROR_PER_SLOT);
}

float estimate_error(const channel_coder *c, const segment_start *start) {
    static const float SQUARED_THRESHOLD_BY_STAGE[PASSES_PER_PLANE] = {4, 2.4f, 1.7f, 1.3f};
    if (start->pass == channel_passes(c)) return 0;
    error_sum total = {c, 0};
    visit_slots(c, start->area, add_likely_error, &total);
    float scale = (float)(1 << pass_plane(c, start->pass));
    float squared = scale * scale * SQUARED_THRESHOLD_BY_STAGE[start->pass % PASSES_PER_PLANE];
    return POSITION_ENERGY * total.sum * (squared - 1);
}
