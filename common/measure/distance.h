/* The distance between two surfaces, as METRO defines it (Cignoni, Rocchini and Scopigno, 1998). */
#pragma once

#include "common/measure/surface.h"

#include <stddef.h>

/* In each direction. A tenth as many give the rms within about 2%, but miss more of the worst spots. */
enum { DISTANCE_SAMPLES = 200000 };

typedef struct {
    double rms, hausdorff; /* the larger of the two directions, in 1e-4 of the original's diagonal */
} distances;

/* Both surfaces must be in one frame. The distances are infinite when either has no area. Uses all cores.
 * A surface without a tree gets one for as long as it is needed, so that two are never held at once. */
distances distances_between(const surface *original, const surface *other, size_t samples);
