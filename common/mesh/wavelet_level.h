/* One level of synthesis, which the whole and the incremental transform share. */
#pragma once

#include "common/mesh/wavelet.h"

static inline bool detail_is_zero(vec3 detail) { return (detail.x == 0) & (detail.y == 0) & (detail.z == 0); }

vec3 synthesise_base(const wavelet *w, const hierarchy *h, uint32_t vertex);

/* Takes `values`, which has one item to spare, from a level to the next round these midpoints. Those that have a
 * detail come in the order of hierarchy_list_midpoints, which fixes the rounding. */
bool synthesise_level(const wavelet *w, const hierarchy *h, const uint32_t *midpoints, size_t count, vec3 *values);
