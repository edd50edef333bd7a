#include "client/transport/tunnel.h"

#include "common/base/bytes.h"

#include <errno.h>
#include <libwebsockets.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

struct tunnel {
    server_address address;
    char numeric_host[INET6_ADDRSTRLEN];
    char *ca_file;
    int far_end;
    uv_thread_t thread;

    struct lws *websocket; /* once it is established */
    byte_buffer outgoing;  /* after the LWS_PRE bytes that libwebsockets writes its header in */
    bool finished;
    tunnel_ending ending;
    failure why;
};

static int finish(tunnel *t, struct lws *wsi) {
    t->finished = true;
    t->websocket = NULL;
    lws_cancel_service(lws_get_context(wsi));
    return -1;
}

/* Blocks while the application is busy, which is what slows the server down. */
static bool pass_down(const tunnel *t, const uint8_t *bytes, size_t size) {
    while (size) {
        ssize_t sent = send(t->far_end, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) continue;
        if (sent < 0) return false;
        bytes += sent;
        size -= (size_t)sent;
    }
    return true;
}

static bool collect_outgoing(tunnel *t) {
    uint8_t bytes[4096];
    ssize_t size = recv(t->far_end, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size <= 0) return size < 0 && (errno == EAGAIN || errno == EINTR);
    put_bytes(&t->outgoing, bytes, (size_t)size);
    if (t->websocket) lws_callback_on_writable(t->websocket);
    return !t->outgoing.failed;
}

static bool pass_up(tunnel *t) {
    size_t size = t->outgoing.count - LWS_PRE;
    t->outgoing.count = LWS_PRE;
    return !size || lws_write(t->websocket, t->outgoing.items + LWS_PRE, size, LWS_WRITE_BINARY) >= 0;
}

static void note_failed_handshake(tunnel *t, struct lws *wsi, const char *cause) {
    if (t->ending == TUNNEL_REFUSED) return;
    unsigned status = lws_http_client_http_response(wsi);
    if (!status) {
        failure_set(&t->why, "cannot connect (%s). Is this the server's --http address?", cause ? cause : "no answer");
        return;
    }
    /* A proxy answers 5xx while its servers restart. */
    t->ending = status >= 500 ? TUNNEL_DROPPED : TUNNEL_REFUSED;
    failure_set(&t->why, "HTTP status %u in place of a WebSocket. Is this the server's --http address?", status);
}

static void note_certificate(tunnel *t, X509_STORE_CTX *chain) {
    t->ending = TUNNEL_REFUSED;
    failure_set(&t->why, "its certificate is not trusted (%s). Check the host's name, or give the authority's file",
                X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain)));
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t size) {
    tunnel *t = lws_context_user(lws_get_context(wsi));
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION:
        if (!size) note_certificate(t, user);
        return !size;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        if (!t->finished) note_failed_handshake(t, wsi, in);
        return finish(t, wsi);
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        t->websocket = wsi;
        t->ending = TUNNEL_DROPPED;
        failure_set(&t->why, "the server closed the connection");
        lws_callback_on_writable(wsi);
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return pass_down(t, in, size) ? 0 : finish(t, wsi);
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return t->websocket && pass_up(t) ? 0 : finish(t, wsi);
    case LWS_CALLBACK_RAW_RX_FILE:
        return collect_outgoing(t) ? 0 : finish(t, wsi);
    case LWS_CALLBACK_CLIENT_CLOSED:
    case LWS_CALLBACK_RAW_CLOSE_FILE:
        finish(t, wsi);
        return 0;
    default:
        return 0;
    }
}

static struct lws_context *create_context(tunnel *t) {
    static const struct lws_protocols protocols[] = {
        {.name = "salmesh", .callback = on_event, .rx_buffer_size = 1 << 16}, {0}};
    struct lws_context_creation_info settings = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .options = t->address.is_secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .client_ssl_ca_filepath = t->ca_file,
        .http_proxy_address = "", /* it would obey http_proxy but not no_proxy */
        .fd_limit_per_thread = 8,
        .gid = -1,
        .uid = -1,
        .user = t};
    lws_set_log_level(0, NULL);
    return lws_create_context(&settings);
}

static bool connect_both_ends(tunnel *t, struct lws_context *context) {
    struct lws_client_connect_info request = {.context = context,
                                              .address = t->numeric_host,
                                              .port = t->address.port,
                                              .ssl_connection = t->address.is_secure ? LCCSCF_USE_SSL : 0,
                                              .path = t->address.path,
                                              .host = t->address.authority,
                                              .local_protocol_name = "salmesh",
                                              .alpn = "http/1.1"};
    lws_sock_file_fd_type far_end = {.filefd = fcntl(t->far_end, F_DUPFD_CLOEXEC, 0)}; /* it closes what it adopts */
    return far_end.filefd >= 0 &&
           lws_adopt_descriptor_vhost(lws_get_vhost_by_name(context, "default"), LWS_ADOPT_RAW_FILE_DESC, far_end,
                                      "salmesh", NULL) &&
           !fcntl(t->far_end, F_SETFL, 0) && lws_client_connect_via_info(&request);
}

static void run(void *argument) {
    tunnel *t = argument;
    struct lws_context *context = create_context(t);
    if (context && connect_both_ends(t, context))
        while (!t->finished && lws_service(context, 0) >= 0) continue;
    if (context) lws_context_destroy(context);
    close(t->far_end);
}

static void tunnel_free(tunnel *t) {
    free(t->ca_file);
    free(t->outgoing.items);
    free(t);
}

static bool start(tunnel *t, const char *ca_file, int *near_end, failure *why) {
    if (ca_file && access(ca_file, R_OK)) return FAIL(why, "%s: %s", ca_file, strerror(errno));
    put_bytes(&t->outgoing, (uint8_t[LWS_PRE]){0}, LWS_PRE);
    t->ca_file = ca_file ? strdup(ca_file) : NULL;
    if (t->outgoing.failed || (ca_file && !t->ca_file)) return FAIL(why, "out of memory");
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return FAIL(why, "no socket: %s", strerror(errno));
    *near_end = ends[0];
    t->far_end = ends[1];
    if (!uv_thread_create(&t->thread, run, t)) return true;
    close(ends[0]);
    close(ends[1]);
    return FAIL(why, "cannot start a thread");
}

tunnel *tunnel_open(const server_address *address, const char *numeric_host, const char *ca_file, int *near_end,
                    failure *why) {
    tunnel *t = calloc(1, sizeof *t);
    if (!t) {
        failure_set(why, "out of memory");
        return NULL;
    }
    t->address = *address;
    snprintf(t->numeric_host, sizeof t->numeric_host, "%s", numeric_host);
    failure_set(&t->why, "cannot connect");
    if (start(t, ca_file, near_end, why)) return t;
    tunnel_free(t);
    return NULL;
}

tunnel_ending tunnel_close(tunnel *t, failure *why) {
    uv_thread_join(&t->thread);
    tunnel_ending ending = t->ending;
    *why = t->why;
    tunnel_free(t);
    return ending;
}
