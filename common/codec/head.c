#include "common/codec/head.h"

#include <string.h>

/* Errors need only be known to half an octave. */
enum { RMS_PRECISION = 4 };

uint16_t step_code(float size) {
    /* A float's exponent and first three fraction bits count the same eighths of an octave, upwards. */
    float largest = step_size(0);
    int32_t bits, top;
    memcpy(&bits, &size, sizeof bits);
    memcpy(&top, &largest, sizeof top);
    int32_t code = (top >> 20) - ((bits & INT32_MAX) >> 20);
    return (uint16_t)(code < 0 ? 0 : code < MAX_STEP_CODE ? code : MAX_STEP_CODE - 1);
}

static uint16_t code_rms(range_coder *coder, uint16_t code) {
    return (uint16_t)(RMS_PRECISION * range_code_below(coder, MAX_STEP_CODE / RMS_PRECISION, code / RMS_PRECISION));
}

static void code_channel(range_coder *coder, channel_settings *settings, const hierarchy *h) {
    settings->levels = (uint8_t)range_code_below(coder, h->max_level + 1u, settings->levels);
    settings->planes = (uint8_t)(1 + range_code_below(coder, MAX_PLANES, settings->planes - 1u));
    settings->step = (uint16_t)range_code_below(coder, MAX_STEP_CODE, settings->step);
    uint32_t size = range_code_below(coder, MAX_SEGMENT_SIZE / SEGMENT_SIZE_PRECISION,
                                     settings->segment_size / SEGMENT_SIZE_PRECISION - 1u);
    settings->segment_size = (uint16_t)(SEGMENT_SIZE_PRECISION * (size + 1));
}

bool head_parameters_code(range_coder *coder, head_parameters *head, const hierarchy *h) {
    if (!placement_code(coder, &head->where)) return false;
    head->finished_rms = code_rms(coder, head->finished_rms);
    head->base_rms = code_rms(coder, head->base_rms);
    code_channel(coder, &head->channels[CHANNEL_SHAPE], h);
    head->has_colour = range_code(coder, CHANCE_EVEN, head->has_colour);
    if (!head->has_colour) return true;
    code_channel(coder, &head->channels[CHANNEL_COLOUR], h);
    uint8_t *mean[3] = {&head->mean_colour.r, &head->mean_colour.g, &head->mean_colour.b};
    for (unsigned k = 0; k < 3; k++) *mean[k] = (uint8_t)range_code_below(coder, 256, *mean[k]);
    return true;
}
