#include "server/saliency/walk/factors.h"
#include "server/saliency/walk/stationary.h"

#include <string.h>

/* Each step shrinks the error about fivefold, so what is left is well below this. */
static const float TOLERANCE = 5e-3f;

/* A vector, reduced by one side's factors. */
typedef struct {
    float plain[MAX_FACTORS];
    float times_visibility[MAX_FACTORS]; /* for the slopes only */
} coefficients;

typedef struct {
    const factors *factored;
    const float *visibility;
    size_t size;
    float slope_scale;
} viewed_factors;

VECTOR_KERNEL static void reduce(const viewed_factors *view, factor_side side, const float *in, coefficients *out) {
    const factors *f = view->factored;
    size_t first_slope = f->words[WEIGHTS], count = first_slope + f->words[SLOPES];
    _Alignas(sizeof(float_lanes)) float_lanes plain[MAX_FACTORS], seen[MAX_FACTORS];
    memset(plain, 0, FIELDS * count * sizeof *plain);
    memset(seen, 0, FIELDS * count * sizeof *seen);
    const bit_lanes *words = f->sides[side].words;
    for (size_t i = 0; i < view->size; i += LANES, words += count) {
        if (lanes_are_zero(view->visibility + i)) continue;
        float_lanes value = LANES_AT(in + i), seen_value = value * LANES_AT(view->visibility + i);
        for (size_t w = 0; w < count; w++) {
            bit_lanes word = words[w];
            prefetch_ahead(words + w);
            for (size_t k = 0; k < FIELDS; k++) plain[FIELDS * w + k] += FIELD(word, k) * value;
            for (size_t k = 0; w >= first_slope && k < FIELDS; k++) seen[FIELDS * w + k] += FIELD(word, k) * seen_value;
        }
    }
    for (size_t k = 0; k < FIELDS * count; k++) {
        double scale = (double)f->sides[ROWS].scales[k] * f->sides[COLUMNS].scales[k];
        out->plain[k] = (float)(scale * lanes_sum(&plain[k]));
        out->times_visibility[k] = (float)(scale * lanes_sum(&seen[k]));
    }
}

#define WEIGHTED_FIELDS(word, by)                                                                                      \
    ((FIELD(word, 0) * (by)[0] + FIELD(word, 1) * (by)[1]) + (FIELD(word, 2) * (by)[2] + FIELD(word, 3) * (by)[3]))

VECTOR_KERNEL static void expand(const viewed_factors *view, factor_side side, const coefficients *in, float *out) {
    const factors *f = view->factored;
    size_t first_slope = f->words[WEIGHTS], count = first_slope + f->words[SLOPES];
    float slope_scale = side == ROWS ? view->slope_scale : -view->slope_scale;
    const bit_lanes *words = f->sides[side].words;
    for (size_t i = 0; i < view->size; i += LANES, words += count) {
        float_lanes weights = {0}, slopes = {0}, seen_slopes = {0};
        if (!lanes_are_zero(view->visibility + i)) {
            for (size_t w = 0; w < first_slope; w++) {
                prefetch_ahead(words + w);
                weights += WEIGHTED_FIELDS(words[w], in->plain + FIELDS * w);
            }
            for (size_t w = first_slope; w < count; w++) {
                prefetch_ahead(words + w);
                slopes += WEIGHTED_FIELDS(words[w], in->plain + FIELDS * w);
                seen_slopes += WEIGHTED_FIELDS(words[w], in->times_visibility + FIELDS * w);
            }
        }
        LANES_AT(out + i) = weights + slope_scale * (LANES_AT(view->visibility + i) * slopes - seen_slopes);
    }
}

static void multiply(const void *weights, bool transposed, const float *in, float *out) {
    coefficients reduced;
    reduce(weights, transposed ? ROWS : COLUMNS, in, &reduced);
    expand(weights, transposed ? COLUMNS : ROWS, &reduced, out);
}

void factored_walk(const factors *f, const float *visibility, size_t size, double kappa_visibility, float *distribution,
                   float *scratch) {
    viewed_factors view = {f, visibility, size, (float)(1 / kappa_visibility)};
    find_stationary(&(markov_chain){multiply, &view, visibility, size, TOLERANCE}, distribution, scratch);
}
