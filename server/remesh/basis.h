/* Wavelet synthesis with its frames held still, as a sparse linear map with an adjoint. Both work in place on one
 * vector for each vertex: offsets on one side, positions on the other. */
#pragma once

#include "common/mesh/hierarchy.h"

/* x, y and z in one register. */
typedef float vec4 __attribute__((vector_size(16)));

static inline vec4 vec4_from(vec3 v) { return (vec4){v.x, v.y, v.z, 0}; }
static inline vec3 vec3_from(vec4 v) { return (vec3){v[0], v[1], v[2]}; }

/* The lifting steps of one midpoint. */
typedef struct {
    uint32_t vertex, ends[2];
    float updates[2];
    uint32_t wings[6]; /* in the regular butterfly: two of weight 1/8, then four of -1/16 */
    uint32_t terms;    /* otherwise, how many entries of `terms` it takes */
} basis_row;

typedef struct {
    uint32_t vertex;
    float weight;
} basis_term;

typedef struct {
    basis_row *rows; /* coarsest first */
    ARRAY(basis_term) terms;
    size_t level_starts[HIERARCHY_MAX_LEVEL + 1];
    unsigned levels;
} basis;

basis basis_create(const hierarchy *h);
void basis_free(basis *b);

void basis_synthesise(const basis *b, vec4 *values);
void basis_adjoint(const basis *b, vec4 *values);

/* Sums a quantity that the finest vertices hold over each detail's support, by linear weights. */
void basis_restrict(const basis *b, vec4 *values);
