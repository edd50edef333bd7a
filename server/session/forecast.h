/* Where a moving camera will be when the bytes that answer it arrive. A zeroed forecast has heard no camera. */
#pragma once

#include "common/mesh/camera.h"

typedef struct {
    double time, eye[3], target[3];
} waypoint;

typedef struct {
    waypoint older, newer; /* the speed is taken from `older` on; `newer` replaces it in time */
    double moving_since, heard;
    bool has_heard;
} forecast;

void forecast_hear(forecast *f, const camera *view, double now);

/* When, without a further camera, the last one counts as standing still. */
double forecast_expiry(const forecast *f);

/* Moves `view`, the last one heard, ahead along its path. False, with no change, unless it is moving steadily and the
 * link is long enough for that to matter. `centre` is the model's. */
bool forecast_lead(const forecast *f, camera *view, const double centre[3], double round_trip, double now);
