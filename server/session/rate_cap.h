/* A token bucket that starts empty, so the bytes sent never exceed the rate times the time since it began. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double rate;     /* bytes a second; 0 for no cap */
    double empty_at; /* it has been filling since then */
} rate_cap;

/* The longest burst. It must outlast a sender's longest sleep, or the rate is not reached. */
#define RATE_CAP_BURST_SECONDS 0.15
#define RATE_CAP_MIN_BURST 256

static inline size_t rate_cap_burst(const rate_cap *cap) {
    return (size_t)fmin(fmax(cap->rate * RATE_CAP_BURST_SECONDS, RATE_CAP_MIN_BURST), INT32_MAX);
}

/* When `bytes`, at most a burst, will be available. */
static inline double rate_cap_ready_at(const rate_cap *cap, size_t bytes) {
    return cap->rate > 0 ? cap->empty_at + (double)bytes / cap->rate : -INFINITY;
}

static inline size_t rate_cap_available(const rate_cap *cap, double now) {
    if (!(cap->rate > 0)) return SIZE_MAX;
    /* Rounding must not leave it a byte short at the time that rate_cap_ready_at gave. */
    return (size_t)fmin(fmax((now - cap->empty_at) * cap->rate + 0.5, 0), (double)rate_cap_burst(cap));
}

static inline void rate_cap_spend(rate_cap *cap, size_t bytes, double now) {
    if (cap->rate > 0)
        cap->empty_at = fmax(cap->empty_at, now - (double)rate_cap_burst(cap) / cap->rate) + (double)bytes / cap->rate;
}
