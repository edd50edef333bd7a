/* For commands that take one view. */
#pragma once

#include "common/camera/camera_file.h"

static inline bool camera_read_first(camera *out, const char *path, failure *why) {
    camera_track track = {0};
    bool read = camera_track_read(&track, path, why);
    if (read) *out = track.items[0].view;
    free(track.items);
    return read;
}
