/* Codes a grid point under a Student's t distribution that may lean any way. */
#pragma once

#include "common/base/vec3.h"
#include "common/codec/range_coder.h"

/* Fewer make outliers cheaper and the rest dearer. */
enum { SPREAD_FREEDOM = 6 };

/* The points centre + t0 axes[0] + t1 axes[1] + t2 axes[2], for t of unit scale; in cells. */
typedef struct {
    vec3 centre, axes[3];
} base_spread;

/* The coordinates of `point` and of the result are whole numbers within +-grid. */
vec3 spread_code(range_coder *coder, const base_spread *spread, int32_t grid, vec3 point);

/* Codes a bit whose probability is taken to be no nearer to 0 or 1 than `margin`. */
bool code_likely(range_coder *coder, float probability, float margin, bool bit);
