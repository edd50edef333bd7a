/* x, y and z in one register. */
#pragma once

#include "common/base/vec3.h"

typedef float vec4 __attribute__((vector_size(16)));

static inline vec4 vec4_from(vec3 v) { return (vec4){v.x, v.y, v.z, 0}; }
static inline vec3 vec3_from(vec4 v) { return (vec3){v[0], v[1], v[2]}; }
