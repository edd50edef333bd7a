/* A listening port, which hands on the sockets that are admitted. */
#pragma once

#include "common/base/failure.h"
#include "server/net/admission.h"

#include <uv.h>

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
