/* Decides how many bytes may be unacknowledged: enough to fill the link, and so few more that a new camera's data
 * never queues for long. It sees the whole path, proxies and their buffers included, which TCP's window does not. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PACER_MARKS = 40 };

/* Bytes that were sent at about the same time. */
typedef struct {
    uint64_t end;
    double time;
    double in_flight; /* once they had left */
} pacer_mark;

typedef struct {
    uint64_t sent, acknowledged;
    double window;
    double round_trip, round_trip_time; /* the least seen, without queueing, and when it last looked right */
    double last_ack_time;
    double busy_bytes, busy_seconds; /* fading sums; their ratio is the link's rate */
    double haste;                    /* the mean time by which acknowledgements beat that rate */
    bool is_bulk;    /* set it while no camera is expected: the window then opens faster, at some risk of a queue */
    bool fills_link; /* the window has been seen to queue, so the rate is more than a lower bound */
    enum { PROBE_NONE, PROBE_DUE, PROBE_SENT } probe;
    unsigned probes; /* answered */
    bool probe_was_merged;
    double probe_time;
    double drained_at, held_until; /* when the queue should be empty, and when the next write may go */
    pacer_mark marks[PACER_MARKS];
    unsigned first_mark, mark_count;
} pacer;

void pacer_init(pacer *p);

/* How many bytes of new messages to start now; 0 to wait for an acknowledgement. */
size_t pacer_room(const pacer *p);

/* The most that one write may carry now. When it is 0, it opens again by `held_until`. */
size_t pacer_write_limit(const pacer *p, double now);

void pacer_sent(pacer *p, size_t bytes, double now);

/* False if `total` is more than was sent. */
bool pacer_acknowledge(pacer *p, uint64_t total, double now);

static inline uint64_t pacer_in_flight(const pacer *p) { return p->sent - p->acknowledged; }
