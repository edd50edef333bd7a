#include "server/saliency/walk/factors.h"
#include "server/saliency/walk/stationary.h"

#include <string.h>

/* Each step shrinks the error about fivefold, so what is left is well below this. */
static const float TOLERANCE = 5e-3f;

/* A vector, reduced by one side's factors. */
typedef struct {
    float plain[MATRIX_COUNT * MAX_RANK];
    float times_visibility[MATRIX_COUNT * MAX_RANK]; /* for the slopes only */
} coefficients;

typedef struct {
    const factors *factored;
    const float *visibility;
    size_t size;
    float slope_scale;
} viewed_factors;

/* Neighbouring faces turn away together, so whole blocks are skipped. */
static inline __attribute__((always_inline)) bool block_is_hidden(const float *visibility) {
    uint64_t words[LANES / 2], any = 0;
    memcpy(words, visibility, sizeof words);
    for (int i = 0; i < LANES / 2; i++) any |= words[i];
    return !any;
}

VECTOR_KERNEL static void reduce(const viewed_factors *view, factor_side side, const float *in, coefficients *out) {
    const factors *f = view->factored;
    size_t first_slope = f->pairs[WEIGHTS], pairs = first_slope + f->pairs[SLOPES];
    _Alignas(sizeof(float_lanes)) float_lanes plain[MATRIX_COUNT * MAX_RANK], seen[MATRIX_COUNT * MAX_RANK];
    memset(plain, 0, 2 * pairs * sizeof *plain);
    memset(seen, 0, 2 * pairs * sizeof *seen);
    const int_lanes *words = f->sides[side].words;
    for (size_t i = 0; i < view->size; i += LANES, words += pairs) {
        if (block_is_hidden(view->visibility + i)) continue;
        float_lanes value = LANES_AT(in + i), seen_value = value * LANES_AT(view->visibility + i);
        for (size_t k = 0; k < pairs; k++) {
            float_lanes high = HIGH_FACTOR(words[k]), low = LOW_FACTOR(words[k]);
            plain[2 * k] += high * value, plain[2 * k + 1] += low * value;
            if (k >= first_slope) seen[2 * k] += high * seen_value, seen[2 * k + 1] += low * seen_value;
        }
    }
    for (size_t k = 0; k < 2 * pairs; k++) {
        double scale = (double)f->sides[ROWS].scales[k] * f->sides[COLUMNS].scales[k];
        out->plain[k] = (float)(scale * lanes_sum(&plain[k]));
        out->times_visibility[k] = (float)(scale * lanes_sum(&seen[k]));
    }
}

VECTOR_KERNEL static void expand(const viewed_factors *view, factor_side side, const coefficients *in, float *out) {
    const factors *f = view->factored;
    size_t first_slope = f->pairs[WEIGHTS], pairs = first_slope + f->pairs[SLOPES];
    float slope_scale = side == ROWS ? view->slope_scale : -view->slope_scale;
    const float *plain = in->plain, *seen = in->times_visibility;
    const int_lanes *words = f->sides[side].words;
    for (size_t i = 0; i < view->size; i += LANES, words += pairs) {
        float_lanes weights = {0}, slopes = {0}, seen_slopes = {0};
        if (!block_is_hidden(view->visibility + i)) {
            for (size_t k = 0; k < first_slope; k++)
                weights += HIGH_FACTOR(words[k]) * plain[2 * k] + LOW_FACTOR(words[k]) * plain[2 * k + 1];
            for (size_t k = first_slope; k < pairs; k++) {
                float_lanes high = HIGH_FACTOR(words[k]), low = LOW_FACTOR(words[k]);
                slopes += high * plain[2 * k] + low * plain[2 * k + 1];
                seen_slopes += high * seen[2 * k] + low * seen[2 * k + 1];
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
