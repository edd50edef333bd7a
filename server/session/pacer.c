/* The path is taken to be a fixed delay and one queue that drains at a steady rate. The link was busy with some bytes
 * from when they could first have been acknowledged, or when those before them were, until their acknowledgement.
 * Bytes over busy time gives the link's rate even while the sender leaves it mostly idle, so the window can open
 * quickly without first overfilling the queue to find the limit. */
#include "server/session/pacer.h"

#include <math.h>

/* The queue to keep. More rides out jitter; less answers a camera sooner. */
static const double QUEUE_SECONDS = 0.08;
/* Below 32 kbit/s it is these bytes instead, since smaller writes would be mostly packet headers. */
static const double MIN_QUEUE_BYTES = 320;
/* Jitter looks like a queue, and would shrink the window without end. It shows as acknowledgements that come sooner
 * than the link's rate allows, and the window gets this multiple of their mean, up to a share of the round trip. */
static const double JITTER_MULTIPLE = 8, MAX_JITTER_SHARE = 0.5, JITTER_WEIGHT = 0.125;
/* The first flight. More saves a round trip on a long link; this much takes 150 ms at 32 kbit/s. */
static const double FIRST_WINDOW = 600;
static const double MAX_WINDOW = 64 << 20;
/* How much the window may widen for each byte acknowledged. A shaper that lets a burst through looks fast, and all
 * that the window has gained by the end of the burst then queues. Short round trips are cheap, so they widen less. */
static const double MIN_WIDENING = 0.125, MAX_WIDENING = 2, FULL_WIDENING_ROUND_TRIP = 0.02;
static const double BULK_WIDENING = 15;
/* Busy time over which the rate is averaged, and how much of the jitter is added to it: steadiness against following
 * a link that changes. */
static const double RATE_MEMORY_SECONDS = 0.2, JITTER_MEMORY = 4, UNQUEUED_WEIGHT = 0.1;
/* After this long with every delay above the target, the route may have grown longer, and is measured again. That idles
 * the link for a round trip. */
static const double ROUND_TRIP_LIFE = 8, SECOND_PROBE_ROUND_TRIPS = 16;
/* Between two writes that should travel as separate packets, and after a probe when that was too little. */
static const double PACKET_PAUSE = 0.002, LONG_PACKET_PAUSE = 0.02;
static const double PACKET_BYTES = 1400;

void pacer_init(pacer *p) { *p = (pacer){.window = FIRST_WINDOW, .probe = PROBE_DUE, .held_until = -INFINITY}; }

static pacer_mark *mark_at(pacer *p, unsigned index) { return &p->marks[(p->first_mark + index) % PACER_MARKS]; }

static double link_rate(const pacer *p) { return p->busy_seconds > 0 ? p->busy_bytes / p->busy_seconds : INFINITY; }

static double queue_seconds(const pacer *p) { return fmax(QUEUE_SECONDS, MIN_QUEUE_BYTES / link_rate(p)); }

static double jitter_seconds(const pacer *p) {
    return fmin(JITTER_MULTIPLE * p->haste, MAX_JITTER_SHARE * fmax(p->round_trip - QUEUE_SECONDS, 0));
}

static double window_seconds(const pacer *p) { return p->round_trip + jitter_seconds(p) + queue_seconds(p); }

/* Half the queue. On a thin link, a window sent as one packet would leave the link idle until its acknowledgement,
 * and crumbs would waste it on headers. */
static double best_write(const pacer *p) { return link_rate(p) * queue_seconds(p) / 2; }

size_t pacer_room(const pacer *p) {
    double in_flight = (double)pacer_in_flight(p), room = p->window - in_flight;
    if (in_flight == 0) return (size_t)room;
    return p->probe == PROBE_DUE || room < fmin(fmin(best_write(p), PACKET_BYTES), p->window / 3) ? 0 : (size_t)room;
}

/* A probe is a lone byte on an empty path, so its delay holds no sending time. */
static bool probing(const pacer *p) { return p->probe == PROBE_DUE && !pacer_in_flight(p); }

size_t pacer_write_limit(const pacer *p, double now) {
    if (probing(p)) return 1;
    if (now < p->held_until && pacer_in_flight(p)) return 0;
    return (size_t)fmin(best_write(p), MAX_WINDOW);
}

void pacer_sent(pacer *p, size_t bytes, double now) {
    bool ends_packet = probing(p) || best_write(p) < PACKET_BYTES;
    /* After a silence the whole window is free, but it would all land in the queue. So bytes leave only
     * a little faster than the link takes them: a window's worth gains half a queue. */
    double gain = window_seconds(p) / (p->round_trip + queue_seconds(p) / 2);
    double crossing = p->fills_link ? (double)bytes / (gain * link_rate(p)) : 0;
    p->drained_at = fmax(pacer_in_flight(p) ? p->drained_at : now, now) + crossing;
    double pause = probing(p) && p->probe_was_merged ? LONG_PACKET_PAUSE : ends_packet ? PACKET_PAUSE : 0;
    p->held_until = fmax(now + pause, p->drained_at - queue_seconds(p) / 2);
    if (probing(p)) p->probe = PROBE_SENT;
    p->sent += bytes;
    double resolution = (p->round_trip + QUEUE_SECONDS) / (0.8 * PACER_MARKS);
    if (!p->mark_count || (p->mark_count < PACER_MARKS && now - mark_at(p, p->mark_count - 1)->time > resolution))
        mark_at(p, p->mark_count++)->time = now;
    pacer_mark *last = mark_at(p, p->mark_count - 1);
    last->end = p->sent;
    last->in_flight = (double)pacer_in_flight(p);
}

/* Drops the marks that `total` covers, and returns the one that holds its last byte. */
static pacer_mark retire_marks(pacer *p, uint64_t total) {
    pacer_mark newest;
    do {
        newest = *mark_at(p, 0);
        if (newest.end > total) break;
        p->first_mark = (p->first_mark + 1) % PACER_MARKS;
        p->mark_count--;
    } while (newest.end < total);
    return newest;
}

/* A client that was busy when the first probe came made the path look longer. On a thin link the queue then hides the
 * truth for good, so it is probed a second time. */
static bool needs_second_probe(const pacer *p, double now) {
    return p->probes == 1 && best_write(p) < PACKET_BYTES &&
           now - p->probe_time > SECOND_PROBE_ROUND_TRIPS * p->round_trip;
}

/* A proxy may put the first probe in one packet with what follows. A thin link then looks long and fast, and the window
 * would flood it. So the probe is sent once more, and nothing is measured until then. */
static bool repeats_first_probe(pacer *p, double delay) {
    bool is_merged = (double)p->acknowledged > MIN_QUEUE_BYTES / 2 && delay > QUEUE_SECONDS / 2;
    if (!p->probes && !p->probe_was_merged && is_merged) {
        p->probe_was_merged = true;
        p->probe = PROBE_DUE;
    }
    return !p->probes && p->probe == PROBE_DUE;
}

static void measure_round_trip(pacer *p, double delay, double now) {
    bool is_stale = now - p->round_trip_time > ROUND_TRIP_LIFE;
    if (delay < p->round_trip || (p->probe == PROBE_SENT && (!p->probes || is_stale))) p->round_trip = delay;
    if (p->probe == PROBE_SENT) {
        p->probes++;
        p->probe_time = now;
    }
    if (delay < p->round_trip + jitter_seconds(p) + QUEUE_SECONDS) p->round_trip_time = now;
    bool due = now - p->round_trip_time > ROUND_TRIP_LIFE || needs_second_probe(p, now);
    p->probe = due ? PROBE_DUE : PROBE_NONE;
}

static void measure_rate(pacer *p, double bytes, double first_sent, double now) {
    double busy = fmax(0, now - fmax(p->last_ack_time, first_sent + p->round_trip));
    double kept = exp(-busy / (RATE_MEMORY_SECONDS + JITTER_MEMORY * jitter_seconds(p)));
    p->busy_bytes = p->busy_bytes * kept + bytes;
    p->busy_seconds = p->busy_seconds * kept + busy;
    p->haste += JITTER_WEIGHT * (fmax(bytes / link_rate(p) - busy, 0) - p->haste);
    p->last_ack_time = now;
}

static void watch_queue(pacer *p, double queueing, double in_flight) {
    if (queueing < QUEUE_SECONDS / 8 && in_flight > 0.9 * p->window) p->fills_link = false;
    if (p->fills_link || queueing < jitter_seconds(p) + QUEUE_SECONDS / 2) return;
    p->fills_link = true;
    /* What went before may have been a shaper's burst. */
    p->busy_bytes *= UNQUEUED_WEIGHT;
    p->busy_seconds *= UNQUEUED_WEIGHT;
}

static double widening(const pacer *p) {
    if (p->is_bulk) return BULK_WIDENING;
    return fmax(MIN_WIDENING, MAX_WIDENING * fmin(p->round_trip / FULL_WIDENING_ROUND_TRIP, 1));
}

bool pacer_acknowledge(pacer *p, uint64_t total, double now) {
    if (total <= p->acknowledged || total > p->sent) return total <= p->sent;
    double bytes = (double)(total - p->acknowledged), first_sent = mark_at(p, 0)->time;
    pacer_mark newest = retire_marks(p, total);
    p->acknowledged = total;
    if (repeats_first_probe(p, now - newest.time)) return true;
    measure_round_trip(p, now - newest.time, now);
    watch_queue(p, now - newest.time - p->round_trip, newest.in_flight);
    measure_rate(p, bytes, first_sent, now);

    double grown = fmin(p->window + widening(p) * bytes, (1 + fmax(widening(p), MAX_WIDENING)) * newest.in_flight);
    double fitting = link_rate(p) * window_seconds(p);
    p->window = fmin(fmin(fitting, MAX_WINDOW), fmax(grown, p->window));
    return true;
}
