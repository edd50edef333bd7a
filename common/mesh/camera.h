/* A pinhole camera, in the original's coordinates. */
#pragma once

#include "common/base/failure.h"
#include "common/base/vec3.h"

#include <stdint.h>

enum { CAMERA_MAX_SIDE = 16384 };

typedef struct {
    double eye[3], target[3], up[3];
    double fov; /* vertical, in degrees */
    uint32_t width, height;
    bool has_target; /* without one it looks at the model's centre */
} camera;

#define CAMERA_DEFAULTS ((camera){.up = {0, 1, 0}, .fov = 40, .width = 768, .height = 768})

/* Refuses numbers that are not finite, an eye at its target, and a field of view or size out of range. */
bool camera_check(const camera *view, failure *why);

bool camera_equal(const camera *a, const camera *b);

/* Unit axes, and the half extents of the picture at distance 1. */
typedef struct {
    vec3 right, up, forward;
    float half_width, half_height;
} camera_axes;

/* `centre` is the model's. A camera that looks along its own `up` gets another. */
camera_axes camera_orient(const camera *view, const double centre[3]);
