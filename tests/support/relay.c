#include "tests/support/relay.h"

#include "common/system/memory.h"
#include "tests/support/loopback.h"
#include "tests/support/slow_link.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

static const double STOP_CHECK_SECONDS = 0.02;

struct relay {
    relay_settings settings;
    unsigned port, server_port;
    int listener;
    pthread_t thread;
    atomic_bool stopping;
    _Atomic uint64_t from_server, to_client;
    atomic_uint connections;
};

typedef struct {
    int from, to;
    slow_link link;
    bool ended;
    uint64_t allowance;
} direction;

static size_t take_in(direction *way) {
    uint8_t bytes[1 << 16];
    ssize_t size = recv(way->from, bytes, sizeof bytes, 0);
    way->ended = size <= 0;
    if (way->ended) return 0;
    slow_link_send(&way->link, bytes, (size_t)size, seconds_now());
    return (size_t)size;
}

/* False once this direction is over. */
static bool pass_on(direction *way, _Atomic uint64_t *total) {
    for (const link_packet *packet; way->allowance && (packet = slow_link_receive(&way->link, seconds_now()));) {
        size_t size = packet->size < way->allowance ? packet->size : (size_t)way->allowance;
        way->allowance -= size;
        if (total) *total += size;
        way->ended |= !send_all(way->to, packet->bytes, size) && total;
    }
    return way->allowance && !(way->ended && isinf(slow_link_next_arrival(&way->link)));
}

static void carry(relay *r, int client, int server) {
    const relay_settings *set = &r->settings;
    direction down = {server,
                      client,
                      {.rate = set->rate, .delay = set->round_trip / 2, .packet = set->packet},
                      .allowance = set->cut_after ? set->cut_after : UINT64_MAX};
    direction up = {client, server, {.delay = set->round_trip / 2}, .allowance = UINT64_MAX};
    while (!r->stopping && pass_on(&down, &r->to_client) && pass_on(&up, NULL)) {
        double next = fmin(slow_link_next_arrival(&down.link), slow_link_next_arrival(&up.link));
        struct timespec wait = {0, (long)(1e9 * fmin(fmax(next - seconds_now(), 0), STOP_CHECK_SECONDS))};
        struct pollfd sides[] = {{down.ended ? -1 : server, POLLIN, 0}, {up.ended ? -1 : client, POLLIN, 0}};
        ppoll(sides, 2, &wait, NULL);
        if (sides[0].revents) r->from_server += take_in(&down);
        if (sides[1].revents) take_in(&up);
    }
    /* Closing with unread acknowledgements would reset the connection and destroy what the client has yet to read. */
    shutdown(client, SHUT_WR);
    while (!r->stopping && !up.ended)
        if (wait_readable(client, STOP_CHECK_SECONDS)) take_in(&up);
    free(down.link.packets.items);
    free(up.link.packets.items);
}

static void *run(void *context) {
    relay *r = context;
    while (!r->stopping) {
        int client =
            wait_readable(r->listener, STOP_CHECK_SECONDS) ? accept4(r->listener, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (client < 0) continue;
        r->connections++;
        int server = loopback_connect(r->server_port);
        if (server >= 0) {
            carry(r, client, server);
            close(server);
        }
        close(client);
    }
    return NULL;
}

relay *relay_start(unsigned server_port, relay_settings settings) {
    relay *r = allocate(1, sizeof *r);
    r->settings = settings;
    r->server_port = server_port;
    r->listener = loopback_listen(&r->port);
    must_fit(r->listener >= 0 && !pthread_create(&r->thread, NULL, run, r));
    return r;
}

void relay_stop(relay *r) {
    r->stopping = true;
    pthread_join(r->thread, NULL);
    close(r->listener);
    free(r);
}

unsigned relay_port(const relay *r) { return r->port; }
uint64_t relay_bytes_from_server(const relay *r) { return r->from_server; }
uint64_t relay_bytes_to_client(const relay *r) { return r->to_client; }
unsigned relay_connections(const relay *r) { return r->connections; }
