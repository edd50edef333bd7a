/* The stream over plain TCP. All sockets share the server's two buffers, so an idle one owns none. */
#include "server/net/state.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    uv_tcp_t socket;
    uv_shutdown_t shutdown;
    server *owner;
    admission ticket;
    connection *client;
    bool blocked, shut; /* blocked while the kernel has no room for the rest of a write */
} tcp_link;

typedef struct {
    uv_write_t write;
    char bytes[];
} unsent_bytes;

static void on_closed(uv_handle_t *socket) {
    tcp_link *link = socket->data;
    if (link->client) connection_close(link->client);
    admission_release(&link->owner->door, &link->ticket);
    free(link);
}

static void close_link(void *socket) {
    if (!uv_is_closing(socket)) uv_close(socket, on_closed);
}

static void write_more(void *socket);

static void on_drained(uv_write_t *write, int status) {
    tcp_link *link = write->handle->data;
    free(write);
    link->blocked = false;
    if (status < 0) close_link(link);
    write_more(link);
}

static bool write_bytes(tcp_link *link, uv_buf_t bytes) {
    uv_stream_t *stream = (uv_stream_t *)&link->socket;
    int written = uv_try_write(stream, &bytes, 1);
    if (written == UV_EAGAIN) written = 0;
    if (written < 0 || (size_t)written == bytes.len) return written >= 0;

    size_t left = bytes.len - (size_t)written;
    unsent_bytes *rest = malloc(sizeof *rest + left);
    if (!rest) return false;
    bytes = uv_buf_init(memcpy(rest->bytes, bytes.base + written, left), (unsigned)left);
    link->blocked = !uv_write(&rest->write, stream, &bytes, 1, on_drained);
    if (!link->blocked) free(rest);
    return link->blocked;
}

static void write_more(void *socket) {
    tcp_link *link = socket;
    if (link->blocked || link->shut || uv_is_closing(socket)) return;
    uint8_t *out = link->owner->output;
    size_t size = connection_produce(link->client, out);
    bool ok = !size || write_bytes(link, uv_buf_init((char *)out, (unsigned)size));
    link->shut = connection_finished(link->client);
    if (!ok || (link->shut && uv_shutdown(&link->shutdown, socket, NULL))) close_link(link);
}

static void lend_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    *buffer = uv_buf_init(((tcp_link *)socket->data)->owner->input, READ_BYTES);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer) {
    tcp_link *link = socket->data;
    if (size < 0) close_link(link);
    if (size > 0) connection_receive(link->client, buffer->base, (size_t)size);
}

void tcp_adopt(server *s, int socket, const admission *ticket) {
    static const transport tcp = {"tcp", write_more, close_link};
    tcp_link *link = malloc(sizeof *link);
    if (!link) {
        close(socket);
        admission_release(&s->door, ticket);
        return;
    }
    *link = (tcp_link){.owner = s, .ticket = *ticket};
    uv_tcp_init(&s->loop, &link->socket);
    link->socket.data = link;
    if (uv_tcp_open(&link->socket, socket)) {
        close(socket);
    } else if (!uv_read_start((uv_stream_t *)&link->socket, lend_buffer, on_read)) {
        link->client = connection_open(s, &tcp, link, &link->ticket);
    }
    if (link->client) {
        connection_wake(link->client);
    } else {
        close_link(link);
    }
}
