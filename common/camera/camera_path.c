#include "common/camera/camera_path.h"

#include "common/base/random.h"
#include "common/mesh/mesh.h"
#include "common/system/memory.h"

#include <strings.h>

enum { CAMERAS_PER_SECOND = 10 };

static const double CYCLE_SECONDS = 20;
/* An inspecting viewer rests for a random time between these, then takes a moment to turn. */
static const double SHORTEST_REST = 3, LONGEST_REST = 6, TURN_SECONDS = 0.5;
/* In diagonals: the whole view's distance from the centre, and a close view's from the ellipsoid that fills the box. */
static const double WHOLE_DISTANCE = 1.25, CLOSE_DISTANCE = 0.25;

/* Where the eye is, round the centre that it looks at. Angles are in radians; y is up. */
typedef struct {
    double azimuth, elevation;
    double closeness; /* 0 for the whole model, 1 for a close look */
} pose;

static const pose FRONT = {0.29, 0.19, 0};

typedef struct {
    const double *low, *high;
    double seconds;
    camera_track track;
} route;

bool camera_path_named(const char *name, camera_path *out) {
    static const char *const names[] = {
        [PATH_FIXED] = "fixed", [PATH_ORBIT] = "orbit", [PATH_ZOOM] = "zoom", [PATH_INSPECT] = "inspect"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcasecmp(name, names[i])) return *out = (camera_path)i, true;
    return false;
}

static void add_pose(route *way, size_t tick, pose at) {
    timed_camera next = {(double)tick / CAMERAS_PER_SECOND, CAMERA_DEFAULTS};
    if (next.seconds > way->seconds) return;
    double out[3] = {sin(at.azimuth) * cos(at.elevation), sin(at.elevation), cos(at.azimuth) * cos(at.elevation)};
    double diagonal = box_diagonal(way->low, way->high), squared_reach = 0;
    for (int axis = 0; axis < 3; axis++) squared_reach += pow(out[axis] * (way->high[axis] - way->low[axis]) / 2, 2);
    double whole = WHOLE_DISTANCE * diagonal, close = sqrt(squared_reach) + CLOSE_DISTANCE * diagonal;
    double distance = whole * pow(close / whole, at.closeness);
    next.view.has_target = true;
    for (int axis = 0; axis < 3; axis++) {
        next.view.target[axis] = (way->low[axis] + way->high[axis]) / 2;
        next.view.eye[axis] = next.view.target[axis] + distance * out[axis];
    }
    must_fit(ARRAY_PUSH(&way->track, next));
}

static size_t ticks_in(double seconds) { return (size_t)(seconds * CAMERAS_PER_SECOND); }

/* From 0 to 1 and back, gently, as `phase` goes from 0 to 1. */
static double swell(double phase) { return (1 - cos(2 * M_PI * phase)) / 2; }

static void add_cycles(route *way, camera_path path) {
    for (size_t tick = 1; tick <= ticks_in(way->seconds); tick++) {
        double phase = (double)tick / CAMERAS_PER_SECOND / CYCLE_SECONDS;
        pose at = FRONT;
        if (path == PATH_ORBIT)
            at.azimuth += 2 * M_PI * phase;
        else
            at.closeness = swell(phase);
        add_pose(way, tick, at);
    }
}

static double random_between(uint64_t *seed, double low, double high) { return low + (high - low) * random_unit(seed); }

static void add_inspections(route *way, uint64_t seed) {
    pose from = FRONT;
    for (size_t tick = 0; tick < ticks_in(way->seconds);) {
        tick += ticks_in(random_between(&seed, SHORTEST_REST, LONGEST_REST));
        double turn = random_between(&seed, 0.7, 2.6); /* far enough to show a new side */
        pose to = {.azimuth = from.azimuth + (random_below(&seed, 2) ? turn : -turn)};
        to.elevation = random_between(&seed, -0.4, 0.8);
        to.closeness = random_between(&seed, 0.7, 1);
        for (size_t step = 1; step <= ticks_in(TURN_SECONDS); step++) {
            double done = swell((double)step / (double)ticks_in(TURN_SECONDS) / 2);
            add_pose(way, ++tick,
                     (pose){from.azimuth + done * (to.azimuth - from.azimuth),
                            from.elevation + done * (to.elevation - from.elevation),
                            from.closeness + done * (to.closeness - from.closeness)});
        }
        from = to;
    }
}

camera_track camera_path_track(camera_path path, const double low[3], const double high[3], double seconds,
                               uint64_t seed) {
    route way = {.low = low, .high = high, .seconds = seconds};
    add_pose(&way, 0, FRONT);
    if (path == PATH_INSPECT)
        add_inspections(&way, seed);
    else if (path != PATH_FIXED)
        add_cycles(&way, path);
    return way.track;
}
