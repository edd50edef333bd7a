#include "client/transport/link.h"

#include "client/transport/tunnel.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A larger read costs fewer calls; a smaller one is decoded, and so acknowledged, sooner. */
enum { READ_BYTES = 1 << 15 };

struct server_link {
    const server_address *address;
    const char *ca_file;
    link_events events;
    uv_getaddrinfo_t lookup;
    struct addrinfo *candidates, *candidate;
    uv_connect_t connecting;
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_tcp_t tcp;
        uv_pipe_t pipe;
    } socket;
    tunnel *tunnel;
    bool reached, refused, abandoned;
    failure why;
    char incoming[READ_BYTES];
};

static void try_candidate(server_link *l);

static void end(server_link *l) {
    if (!l->abandoned) l->events.ended(l->events.context, &l->why, !l->refused);
    uv_freeaddrinfo(l->candidates);
    free(l);
}

static void on_socket_closed(uv_handle_t *handle) {
    server_link *l = handle->data;
    if (l->tunnel) {
        tunnel_ending ending = tunnel_close(l->tunnel, &l->why);
        l->tunnel = NULL;
        l->reached = ending != TUNNEL_UNREACHABLE;
        l->refused = ending == TUNNEL_REFUSED;
    }
    l->candidate = l->candidate->ai_next;
    if (l->candidate && !l->reached && !l->abandoned)
        try_candidate(l);
    else
        end(l);
}

static void close_socket(server_link *l) {
    if (!uv_is_closing(&l->socket.handle)) uv_close(&l->socket.handle, on_socket_closed);
}

static void drop(server_link *l, int error) {
    if (uv_is_closing(&l->socket.handle)) return;
    if (error == UV_EOF)
        failure_set(&l->why, "the server closed the connection");
    else if (l->reached)
        failure_set(&l->why, "the connection dropped (%s)", uv_strerror(error));
    else
        failure_set(&l->why, "cannot connect (%s). Is 'salmesh serve' running there?", uv_strerror(error));
    close_socket(l);
}

static void lend_buffer(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer) {
    (void)wanted;
    *buffer = uv_buf_init(((server_link *)handle->data)->incoming, READ_BYTES);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    server_link *l = stream->data;
    if (size < 0) drop(l, (int)size);
    if (size > 0) l->events.received(l->events.context, (const uint8_t *)buffer->base, (size_t)size);
}

static void start_reading(server_link *l, int status) {
    if (!status) status = uv_read_start(&l->socket.stream, lend_buffer, on_read);
    if (status)
        drop(l, status);
    else
        l->events.opened(l->events.context);
}

static void on_connected(uv_connect_t *request, int status) {
    server_link *l = request->handle->data;
    l->reached = !status;
    start_reading(l, status);
}

static void connect_tcp(server_link *l) {
    uv_tcp_init(l->lookup.loop, &l->socket.tcp);
    l->socket.handle.data = l;
    uv_tcp_nodelay(&l->socket.tcp, true);
    int status = uv_tcp_connect(&l->connecting, &l->socket.tcp, l->candidate->ai_addr, on_connected);
    if (status) drop(l, status);
}

static void connect_websocket(server_link *l) {
    char host[INET6_ADDRSTRLEN] = "";
    int near_end;
    uv_ip_name(l->candidate->ai_addr, host, sizeof host);
    l->tunnel = tunnel_open(l->address, host, l->ca_file, &near_end, &l->why);
    if (!l->tunnel) {
        end(l);
        return;
    }
    uv_pipe_init(l->lookup.loop, &l->socket.pipe, false);
    l->socket.handle.data = l;
    int status = uv_pipe_open(&l->socket.pipe, near_end);
    if (status) close(near_end);
    start_reading(l, status);
}

static void try_candidate(server_link *l) {
    if (l->address->is_websocket)
        connect_websocket(l);
    else
        connect_tcp(l);
}

static void on_resolved(uv_getaddrinfo_t *lookup, int status, struct addrinfo *found) {
    server_link *l = lookup->data;
    l->candidates = l->candidate = found;
    if (status) failure_set(&l->why, "cannot find the host (%s). Check its name", uv_strerror(status));
    if (status || l->abandoned)
        end(l);
    else
        try_candidate(l);
}

server_link *link_open(uv_loop_t *loop, const server_address *address, const char *ca_file, link_events events,
                       failure *why) {
    server_link *l = malloc(sizeof *l);
    int status = UV_ENOMEM;
    if (l) {
        *l = (server_link){.address = address, .ca_file = ca_file, .events = events, .lookup.data = l};
        char port[8];
        snprintf(port, sizeof port, "%u", address->port);
        struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
        status = uv_getaddrinfo(loop, &l->lookup, on_resolved, address->host, port, &hints);
    }
    if (!status) return l;
    failure_set(why, "cannot connect (%s)", uv_strerror(status));
    free(l);
    return NULL;
}

/* A failed write is left for the reader to find, which first takes whatever the server said before it closed. */
static void on_written(uv_write_t *request, int status) {
    (void)status;
    free(request);
}

void link_write(server_link *l, const void *bytes, size_t size) {
    if (uv_is_closing(&l->socket.handle)) return;
    uv_write_t *request = malloc(sizeof *request + size);
    if (!request) {
        drop(l, UV_ENOMEM);
        return;
    }
    uv_buf_t copy = uv_buf_init(memcpy(request + 1, bytes, size), (unsigned)size);
    if (uv_write(request, &l->socket.stream, &copy, 1, on_written)) free(request);
}

void link_close(server_link *l) {
    l->abandoned = true;
    if (l->candidates)
        close_socket(l);
    else
        uv_cancel((uv_req_t *)&l->lookup);
}
