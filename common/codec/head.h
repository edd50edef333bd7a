/* The head: the base mesh, then the parameters below, in one arithmetic code. */
#pragma once

#include "common/codec/channel_coder.h"
#include "common/codec/placement.h"

enum { MAX_STEP_CODE = 400, MAX_SEGMENT_SIZE = 512, SEGMENT_SIZE_PRECISION = 8 };

typedef struct {
    placement where;
    uint16_t finished_rms, base_rms; /* in model space, for step_size */
    bool has_colour;
    rgb mean_colour; /* what colour details add to */
    channel_settings channels[CHANNEL_COUNT];
} head_parameters;

/* The code whose step_size is nearest below `size`. */
uint16_t step_code(float size);

/* False for values out of range. */
bool head_parameters_code(range_coder *coder, head_parameters *head, const hierarchy *h);
