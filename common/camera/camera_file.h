/* Cameras as text. A camera file is JSON Lines, in which only "eye" is required and unknown keys are ignored:
 *     {"t":0,"eye":[0,0,3],"target":[0,0,0],"up":[0,1,0],"fov":40,"size":[768,768]} */
#pragma once

#include "common/base/array.h"
#include "common/mesh/camera.h"

#include <stdio.h>

typedef struct {
    double seconds; /* from connecting */
    camera view;
} timed_camera;

/* In order of time. A zeroed one is empty; free(track.items) releases it. */
typedef ARRAY(timed_camera) camera_track;

/* Appends the camera of one line, for live input; a blank line adds none. Without "t" it has the time of the one
 * before. The message names neither file nor line: add them with failure_prefix. */
bool camera_track_add_line(camera_track *track, const char *line, size_t length, failure *why);

/* Refuses a file without a camera. Free the track either way. */
bool camera_track_read(camera_track *track, const char *path, failure *why);

/* The last camera whose time has come, or NULL before the first. */
const camera *camera_track_at(const camera_track *track, double seconds);

/* One line, which reads back to the same bits. */
void camera_write_line(FILE *out, const timed_camera *timed);

/* From the texts of --eye and --target, each X,Y,Z. `target` may be NULL. */
bool camera_from_options(camera *out, const char *eye, const char *target, failure *why);
