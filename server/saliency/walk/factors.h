/* The walk in linear time.
 *
 * A weight is sigmoid(a_ij + (eta_i - eta_j) / kappa_4), and only the visibility eta depends on the eye. To first
 * order that is W_ij + (eta_i - eta_j) S_ij / kappa_4, with the slopes S = W (1 - W). Both matrices have low rank, so
 * they are factored once and each step of the walk costs a few dozen operations a node. */
#pragma once

#include "server/saliency/walk/graph.h"
#include "server/saliency/walk/skeleton.h"

typedef enum { WEIGHTS, SLOPES, MATRIX_COUNT } factored_matrix;
typedef enum { ROWS, COLUMNS, SIDE_COUNT } factor_side;

/* One side's factors of both matrices. A word holds two, as 16-bit fractions, which halves the memory that each step
 * reads. For each block of LANES nodes there are the words of WEIGHTS, then those of SLOPES. */
typedef struct {
    int_lanes *words;
    float scales[MATRIX_COUNT * MAX_RANK];
} packed_factors;

/* The low half stays in the high one as noise, which packing allows for. */
#define HIGH_FACTOR(word) __builtin_convertvector(word, float_lanes)
#define LOW_FACTOR(word) __builtin_convertvector((int_lanes)((bit_lanes)(word) << 16), float_lanes)

typedef struct {
    unsigned pairs[MATRIX_COUNT];
    packed_factors sides[SIDE_COUNT];
} factors;

/* Free the result either way. */
bool factors_init(factors *out, const graph *g);
void factors_free(factors *f);

/* Improves `distribution`; `size` and `scratch` are as for find_stationary. */
void factored_walk(const factors *f, const float *visibility, size_t size, double kappa_visibility, float *distribution,
                   float *scratch);
