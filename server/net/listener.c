#include "server/net/state.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum { ACCEPTS_PER_TURN = 64, OUT_OF_FILES_PAUSE_MS = 100 };

static void on_readable(uv_poll_t *watcher, int status, int events);

static void on_pause_over(uv_timer_t *timer) {
    listener *l = timer->data;
    uv_poll_start(&l->watcher, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *watcher, int status, int events) {
    (void)status, (void)events;
    listener *l = watcher->data;
    for (int count = 0; count < ACCEPTS_PER_TURN; count++) {
        endpoint peer = {0};
        socklen_t size = sizeof peer;
        int socket = accept4(l->socket, &peer.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0) {
            if (errno != EMFILE && errno != ENFILE && errno != ENOBUFS && errno != ENOMEM) return;
            uv_poll_stop(watcher);
            uv_timer_start(&l->pause, on_pause_over, OUT_OF_FILES_PAUSE_MS, 0);
            return;
        }
        admission ticket;
        if (admission_grant(&l->owner->door, &peer, &ticket)) {
            l->adopt(l->owner, socket, &ticket);
        } else {
            l->owner->counts.refusals[REFUSAL_BUSY]++;
            close(socket);
        }
    }
}

static bool resolve(const char *address, endpoint *at, failure *why) {
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
    size_t digits = strspn(port, "0123456789");
    if (!digits || port[digits] || digits > 5 || strtol(port, NULL, 10) > UINT16_MAX)
        return FAIL(why, "expected HOST:PORT, such as 127.0.0.1:%d", PROTO_DEFAULT_PORT);
    char host[NI_MAXHOST] = "127.0.0.1";
    int bracket = colon && colon > address && address[0] == '[' && colon[-1] == ']';
    if (colon && colon > address)
        snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracket, address + bracket);

    struct addrinfo *found, hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(host, port, &hints, &found);
    if (error) return FAIL(why, "%s", gai_strerror(error));
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next) chosen = chosen->ai_next;
    memcpy(at, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

/* Accepted sockets inherit TCP_NODELAY. */
static bool bind_socket(listener *l, endpoint *at, failure *why) {
    const int on = 1;
    socklen_t size = at->any.sa_family == AF_INET ? sizeof at->v4 : sizeof at->v6;
    l->socket = socket(at->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (l->socket >= 0 && !setsockopt(l->socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) &&
        !setsockopt(l->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) && !bind(l->socket, &at->any, size) &&
        !listen(l->socket, SOMAXCONN) && !getsockname(l->socket, &at->any, &size) &&
        !uv_poll_init_socket(&l->owner->loop, &l->watcher, l->socket))
        return true;
    failure_set(why, "%s%s", strerror(errno), errno == EADDRINUSE ? ". Choose another port." : "");
    if (l->socket >= 0) close(l->socket);
    return false;
}

bool listener_open(listener *l, server *owner, const char *address, socket_adopter *adopt, failure *why) {
    *l = (listener){.owner = owner, .adopt = adopt};
    endpoint at = {0};
    failure cause;
    if (!resolve(address, &at, &cause) || !bind_socket(l, &at, &cause))
        return FAIL(why, "cannot listen on %s: %s", address, cause.message);
    endpoint_describe(&at, l->address);
    l->is_loopback = endpoint_is_loopback(&at);
    l->is_open = true;
    uv_timer_init(&owner->loop, &l->pause);
    l->watcher.data = l->pause.data = l;
    uv_poll_start(&l->watcher, UV_READABLE, on_readable);
    return true;
}

void listener_close(listener *l) {
    if (!l->is_open) return;
    l->is_open = false;
    uv_close((uv_handle_t *)&l->watcher, NULL);
    uv_close((uv_handle_t *)&l->pause, NULL);
    close(l->socket);
}
