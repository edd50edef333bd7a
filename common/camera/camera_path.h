/* Generated ways of looking at a model. They need only its box, so a client can follow them too. */
#pragma once

#include "common/camera/camera_file.h"

typedef enum {
    PATH_FIXED,   /* the whole model, from the front */
    PATH_ORBIT,   /* round the vertical axis, once in 20 seconds */
    PATH_ZOOM,    /* from the whole model to a close look and out again, in 20 seconds */
    PATH_INSPECT, /* close looks of a few seconds at random places, with quick turns between */
} camera_path;

#define CAMERA_PATH_NAMES "fixed, orbit, zoom or inspect"

bool camera_path_named(const char *name, camera_path *out);

/* Ten cameras a second while the view moves, from 0 to `seconds`. Only PATH_INSPECT uses the seed. */
camera_track camera_path_track(camera_path path, const double low[3], const double high[3], double seconds,
                               uint64_t seed);
