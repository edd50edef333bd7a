/* From what has been decoded to each detail. */
#include "common/codec/channel_coder.h"

/* Small values are commoner, so a detail lies below the middle of the interval; most so in the first one. */
static const float FIRST_CENTRE = 0.44f;
static const float LATER_CENTRE = 0.47f;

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
