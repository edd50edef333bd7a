/* Carries saliency from one level to the next finer (equations 14 and 21). */
#pragma once

#include "server/saliency/walk/level.h"

typedef struct {
    uint32_t face;
    float closeness;
} ring_link;

typedef struct {
    uint32_t face_count;
    size_t *starts; /* face f has the links from starts[f] to starts[f + 1] - 1 */
    ring_link *links;
} upsampler;

/* Free the result either way. */
bool upsampler_init(upsampler *out, const level_mesh *fine, double kappa_distance);
void upsampler_free(upsampler *up);

enum { UPSAMPLE_SCRATCH = 2 };

/* Writes the visible faces of `fine`. `scratch` holds UPSAMPLE_SCRATCH floats for each fine face. */
void upsample(const upsampler *up, const float *coarse, const float *visibility, float *fine, float *scratch);
