/* The pacer alone, with a sender that always has more, over links in virtual time. */
#include "common/base/random.h"
#include "server/session/pacer.h"
#include "tests/support/slow_link.h"
#include "tests/support/testing.h"

#include <math.h>
#include <string.h>

typedef struct {
    pacer sender;
    slow_link down, up;
    double now, jitter;
    uint64_t seed, received;
    double worst_queue; /* the longest that a new message would have waited at the bottleneck */
} path;

static path path_create(double bits_a_second, double round_trip, size_t packet) {
    path p = {.down = {.rate = bits_a_second / 8, .delay = round_trip / 2, .packet = packet},
              .up = {.delay = round_trip / 2}};
    pacer_init(&p.sender);
    return p;
}

static void path_free(path *p) {
    free(p->down.packets.items);
    free(p->up.packets.items);
}

static void run_until(path *p, double end) {
    static const uint8_t zeros[1 << 16];
    while (p->now < end) {
        for (const link_packet *packet; (packet = slow_link_receive(&p->down, p->now));) {
            p->received += packet->size;
            slow_link_send(&p->up, &p->received, sizeof p->received, p->now + p->jitter * random_unit(&p->seed));
        }
        for (const link_packet *ack; (ack = slow_link_receive(&p->up, p->now));) {
            uint64_t total;
            memcpy(&total, ack->bytes, sizeof total);
            assert_true(pacer_acknowledge(&p->sender, total, p->now));
        }
        size_t limit = pacer_write_limit(&p->sender, p->now);
        size_t size = (size_t)fmin(fmin((double)pacer_room(&p->sender), (double)limit), sizeof zeros);
        if (size) {
            slow_link_send(&p->down, zeros, size, p->now);
            pacer_sent(&p->sender, size, p->now);
            p->worst_queue = fmax(p->worst_queue, p->down.busy_until - p->now);
            continue;
        }
        double arrival = fmin(slow_link_next_arrival(&p->down), slow_link_next_arrival(&p->up));
        p->now = fmin(fmin(arrival, limit ? INFINITY : p->sender.held_until), end);
    }
}

static double share_of_link_filled(path *p, double seconds) {
    uint64_t before = p->received;
    run_until(p, p->now + seconds);
    return (double)(p->received - before) / seconds / p->down.rate;
}

static void assert_between(double value, double low, double high) {
    if (!(value >= low && value <= high)) fail_msg("%g is not between %g and %g", value, low, high);
}

static void a_thin_link_stays_full_with_a_short_queue(void **state) {
    (void)state;
    static const double round_trips[] = {0.001, 0.05, 0.2, 0.6};
    static const size_t packets[] = {16, 256, LINK_MAX_PACKET};
    for (size_t i = 0; i < COUNT_OF(round_trips) * COUNT_OF(packets); i++) {
        path p = path_create(32e3, round_trips[i / COUNT_OF(packets)], packets[i % COUNT_OF(packets)]);
        run_until(&p, 3);
        assert_between(p.worst_queue, 0, 0.155);
        assert_between(share_of_link_filled(&p, 40), 0.9, 1.01);
        assert_between(p.worst_queue, 0, 0.155);
        path_free(&p);
    }
}

static void a_long_fast_link_is_full_after_eight_round_trips(void **state) {
    (void)state;
    for (int noisy = 0; noisy < 2; noisy++) {
        path p = path_create(10e6, 0.2, 0);
        p.jitter = noisy * 0.02;
        run_until(&p, 8 * 0.2);
        assert_between(share_of_link_filled(&p, 0.2), 0.9, 1.01);
        assert_between(share_of_link_filled(&p, 3), 0.97, 1.01);
        assert_between(p.worst_queue, 0, 0.2);
        path_free(&p);
    }
}

static void jitter_is_not_taken_for_a_queue(void **state) {
    (void)state;
    static const double links[][3] = {{12e3, 0.5, 0.2}, {50e3, 0.5, 0.2}, {750e3, 0.2, 0.1}};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        path p = path_create(links[i][0], links[i][1], 0);
        p.jitter = links[i][2];
        run_until(&p, 8);
        assert_between(share_of_link_filled(&p, 30), 0.85, 1.01);
        path_free(&p);
    }
}

static void a_late_first_acknowledgement_does_no_lasting_harm(void **state) {
    (void)state;
    path p = path_create(32e3, 0.01, 0);
    p.up.busy_until = 0.3;
    run_until(&p, 6);
    p.worst_queue = 0;
    run_until(&p, 10);
    assert_between(p.worst_queue, 0, 0.1);
    path_free(&p);
}

/* A proxy that wakes late reads the probe and the first flight together, and passes them on as one packet. */
static path path_with_merged_probe(double bits_a_second, double round_trip) {
    static const uint8_t zeros[LINK_MAX_PACKET];
    path p = path_create(bits_a_second, round_trip, 0);
    pacer_sent(&p.sender, 1, 0);
    p.now = p.sender.held_until;
    pacer_sent(&p.sender, pacer_room(&p.sender), p.now);
    slow_link_send(&p.down, zeros, p.sender.sent, p.now);
    return p;
}

static void a_probe_that_shares_its_packet_is_sent_again(void **state) {
    (void)state;
    static const double round_trips[] = {0.001, 0.1, 0.6};
    for (size_t i = 0; i < COUNT_OF(round_trips); i++) {
        path p = path_with_merged_probe(32e3, round_trips[i]);
        run_until(&p, 4);
        assert_between(p.worst_queue, 0, 0.155);
        assert_between(share_of_link_filled(&p, 20), 0.9, 1.01);
        path_free(&p);
    }
    path p = path_with_merged_probe(10e6, 0.2);
    run_until(&p, 8 * 0.2);
    assert_between(share_of_link_filled(&p, 2), 0.9, 1.01);
    path_free(&p);
}

static void it_follows_a_link_that_changes(void **state) {
    (void)state;
    path p = path_create(256e3, 0.05, 0);
    run_until(&p, 5);
    p.down.rate = 32e3 / 8;
    run_until(&p, 8);
    p.worst_queue = 0;
    run_until(&p, 12);
    assert_between(p.worst_queue, 0, 0.12);

    p.down.rate = 2e6 / 8;
    run_until(&p, 14);
    assert_between(share_of_link_filled(&p, 2), 0.9, 1.01);

    p.down.delay = p.up.delay = 0.2;
    run_until(&p, 36);
    assert_between(share_of_link_filled(&p, 10), 0.85, 1.01);
    path_free(&p);
}

static void it_refuses_an_acknowledgement_of_unsent_bytes(void **state) {
    (void)state;
    pacer p;
    pacer_init(&p);
    pacer_sent(&p, 10, 0);
    assert_false(pacer_acknowledge(&p, 11, 1));
    assert_true(pacer_acknowledge(&p, 10, 1));
    assert_true(pacer_acknowledge(&p, 4, 2));
    assert_int_equal(pacer_in_flight(&p), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thin_link_stays_full_with_a_short_queue),
        cmocka_unit_test(a_long_fast_link_is_full_after_eight_round_trips),
        cmocka_unit_test(jitter_is_not_taken_for_a_queue),
        cmocka_unit_test(a_late_first_acknowledgement_does_no_lasting_harm),
        cmocka_unit_test(a_probe_that_shares_its_packet_is_sent_again),
        cmocka_unit_test(it_follows_a_link_that_changes),
        cmocka_unit_test(it_refuses_an_acknowledgement_of_unsent_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
