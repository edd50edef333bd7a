#include "server/session/forecast.h"

#include "common/mesh/mesh.h"

#include <string.h>

/* A longer silence ends a move. Less answers a stop sooner; more rides out the link's jitter. */
static const double PAUSE_SECONDS = 0.35;
/* A quick turn is over before its answer arrives, and leading it would only overshoot. */
static const double STEADY_SECONDS = 0.7;
/* The speed is averaged over one to two of these, since cameras arrive unevenly. */
static const double SPEED_SECONDS = 0.4;
/* How far to look ahead, in round trips: one for the way there and back, and more to use what comes for a while. */
static const double LEAD_ROUND_TRIPS = 2.5, SHORTEST_ROUND_TRIP = 0.05;
/* The most that the eye or target is moved, as a share of the distance between them. */
static const double LONGEST_LEAD = 0.4;

void forecast_hear(forecast *f, const camera *view, double now) {
    waypoint here = {.time = now};
    memcpy(here.eye, view->eye, sizeof here.eye);
    if (view->has_target) memcpy(here.target, view->target, sizeof here.target);
    if (!f->has_heard || now >= forecast_expiry(f))
        *f = (forecast){.older = here, .newer = here, .moving_since = now, .has_heard = true};
    if (now - f->newer.time >= SPEED_SECONDS) f->older = f->newer, f->newer = here;
    f->heard = now;
}

double forecast_expiry(const forecast *f) { return f->heard + PAUSE_SECONDS; }

bool forecast_lead(const forecast *f, camera *view, const double centre[3], double round_trip, double now) {
    if (round_trip < SHORTEST_ROUND_TRIP || f->heard - f->moving_since < STEADY_SECONDS || now >= forecast_expiry(f))
        return false;
    const waypoint *from = &f->older;
    double moved =
        fmax(box_diagonal(from->eye, view->eye), view->has_target ? box_diagonal(from->target, view->target) : 0);
    double reach = LONGEST_LEAD * box_diagonal(view->eye, view->has_target ? view->target : centre);
    if (!(moved > 0) || isinf(moved)) return false;
    double further = fmin(LEAD_ROUND_TRIPS * round_trip / (f->heard - from->time), reach / moved);
    camera ahead = *view;
    for (int axis = 0; axis < 3; axis++) {
        ahead.eye[axis] += further * (view->eye[axis] - from->eye[axis]);
        if (view->has_target) ahead.target[axis] += further * (view->target[axis] - from->target[axis]);
    }
    failure overflow;
    if (!camera_check(&ahead, &overflow)) return false;
    *view = ahead;
    return true;
}
