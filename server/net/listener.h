/* Listening ports, and the limits on who may hold a socket. */
#pragma once

#include "common/base/failure.h"

#include <arpa/inet.h>
#include <uv.h>

enum { ADDRESS_TEXT_BYTES = INET6_ADDRSTRLEN + sizeof "[]:65535", ADDRESS_SLOTS = 1 << 16 };

/* Sockets past a limit that may stay open just long enough to be told so, or to ask for /healthz. */
enum { SPARE_SOCKETS = 256, SPARE_SOCKETS_PER_ADDRESS = 16 };

typedef struct {
    double limit, limit_per_address;
    uint32_t open;
    uint32_t open_by_address[ADDRESS_SLOTS]; /* by a seeded hash, so memory does not grow with the addresses seen */
    uint64_t seed;
} admissions;

/* One socket's place within the limits. */
typedef struct {
    char peer[ADDRESS_TEXT_BYTES];
    uint32_t slot;
    bool over_limit, over_address_limit;
} admission;

void admission_release(admissions *door, const admission *ticket);

struct server;
typedef void socket_adopter(struct server *s, int socket, const admission *ticket);

typedef struct {
    uv_poll_t watcher;
    uv_timer_t pause;
    int socket;
    bool is_open, is_loopback;
    char address[ADDRESS_TEXT_BYTES];
    struct server *owner;
    socket_adopter *adopt;
} listener;

/* `address` is HOST:PORT, [IPV6]:PORT, or just a port on loopback. */
bool listener_open(listener *l, struct server *owner, const char *address, socket_adopter *adopt, failure *why);
void listener_close(listener *l);
