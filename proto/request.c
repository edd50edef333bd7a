/* A request is its kind, its body's length as a varint, and its body. Upstream bytes are cheap, so fields are plain. */
#include "proto/request.h"

#include <stdlib.h>
#include <string.h>

enum { HELLO_HAS_VIEW = 1, HELLO_GEOMETRY_ONLY = 2, HELLO_PAUSED = 4 };
enum { MAX_BODY = 1024, MAX_HELLO_BODY = MAX_BODY + REQUEST_MAX_HELD };

static const uint8_t magic[4] = {'S', 'M', 'S', 'H'};

static void put_text(byte_buffer *out, const char *text) {
    size_t length = strlen(text);
    put_unsigned(out, length, 1);
    put_bytes(out, text, length);
}

static void get_text(byte_reader *in, char text[REQUEST_MAX_NAME + 1]) {
    size_t length = (size_t)get_unsigned(in, 1);
    const uint8_t *bytes = get_bytes(in, length);
    if (!bytes) return;
    memcpy(text, bytes, length);
    text[length] = 0;
    in->failed |= strlen(text) != length;
}

static void put_camera(byte_buffer *out, const camera *view) {
    for (int axis = 0; axis < 3; axis++) put_double(out, view->eye[axis]);
    for (int axis = 0; axis < 3; axis++) put_double(out, view->target[axis]);
    for (int axis = 0; axis < 3; axis++) put_double(out, view->up[axis]);
    put_double(out, view->fov);
    put_varint(out, view->width);
    put_varint(out, view->height);
    put_unsigned(out, view->has_target, 1);
}

static uint32_t get_varint32(byte_reader *in) {
    uint64_t value = get_varint(in);
    in->failed |= value > UINT32_MAX;
    return (uint32_t)value;
}

static void get_camera(byte_reader *in, camera *view) {
    for (int axis = 0; axis < 3; axis++) view->eye[axis] = get_double(in);
    for (int axis = 0; axis < 3; axis++) view->target[axis] = get_double(in);
    for (int axis = 0; axis < 3; axis++) view->up[axis] = get_double(in);
    view->fov = get_double(in);
    view->width = get_varint32(in);
    view->height = get_varint32(in);
    view->has_target = get_unsigned(in, 1);
}

static void put_hello(byte_buffer *out, const request *hello) {
    put_text(out, hello->model);
    put_text(out, hello->policy);
    put_unsigned(out,
                 (hello->has_view ? HELLO_HAS_VIEW : 0) | (hello->geometry_only ? HELLO_GEOMETRY_ONLY : 0) |
                     (hello->paused ? HELLO_PAUSED : 0),
                 1);
    put_varint(out, hello->byte_limit);
    put_varint(out, hello->rate);
    if (hello->has_view) put_camera(out, &hello->view);
    put_varint(out, hello->held_size);
    put_bytes(out, hello->held, hello->held_size);
    if (hello->held_size) put_unsigned(out, hello->held_hash, 8);
}

static void get_hello(byte_reader *in, request *hello) {
    get_text(in, hello->model);
    get_text(in, hello->policy);
    uint64_t flags = get_unsigned(in, 1);
    hello->has_view = flags & HELLO_HAS_VIEW;
    hello->geometry_only = flags & HELLO_GEOMETRY_ONLY;
    hello->paused = flags & HELLO_PAUSED;
    hello->byte_limit = get_varint(in);
    hello->rate = get_varint(in);
    if (hello->has_view) get_camera(in, &hello->view);
    hello->held_size = get_varint32(in);
    hello->held = get_bytes(in, hello->held_size);
    if (hello->held_size) hello->held_hash = get_unsigned(in, 8);
}

static void put_body(byte_buffer *out, const request *message) {
    switch (message->kind) {
    case REQUEST_HELLO:
    case REQUEST_LIST:
        put_bytes(out, magic, sizeof magic);
        put_varint(out, PROTO_VERSION);
        put_text(out, message->token);
        if (message->kind == REQUEST_HELLO) put_hello(out, message);
        break;
    case REQUEST_ACK:
        put_varint(out, message->received);
        break;
    case REQUEST_CAMERA:
        put_varint(out, message->serial);
        put_camera(out, &message->view);
        break;
    case REQUEST_POLICY:
        put_varint(out, message->serial);
        put_text(out, message->policy);
        break;
    case REQUEST_RATE:
        put_varint(out, message->rate);
        break;
    case REQUEST_PAUSE:
        put_unsigned(out, message->paused, 1);
        break;
    case REQUEST_OVERLAY:
        break;
    }
}

void request_write(byte_buffer *out, const request *message) {
    byte_buffer body = {0};
    put_body(&body, message);
    out->failed |= body.failed;
    put_unsigned(out, message->kind, 1);
    put_varint(out, body.count);
    put_bytes(out, body.items, body.count);
    free(body.items);
}

static bool check_version(byte_reader *in, failure *why) {
    const uint8_t *start = get_bytes(in, sizeof magic);
    if (!start || memcmp(start, magic, sizeof magic) != 0) return FAIL(why, "this is not the salmesh protocol");
    uint32_t version = get_varint32(in);
    return version == PROTO_VERSION ||
           FAIL(why, "the client speaks protocol %u and the server %d. Upgrade the older one.", version, PROTO_VERSION);
}

/* Bytes past the known fields are ignored, so that later versions can add some. */
static bool get_body(byte_reader *in, request *out, failure *why) {
    switch (out->kind) {
    case REQUEST_HELLO:
    case REQUEST_LIST:
        if (!check_version(in, why)) return false;
        get_text(in, out->token);
        if (out->kind == REQUEST_HELLO) get_hello(in, out);
        break;
    case REQUEST_ACK:
        out->received = get_varint(in);
        break;
    case REQUEST_CAMERA:
        out->serial = get_varint32(in);
        out->has_view = true;
        get_camera(in, &out->view);
        break;
    case REQUEST_POLICY:
        out->serial = get_varint32(in);
        get_text(in, out->policy);
        break;
    case REQUEST_RATE:
        out->rate = get_varint(in);
        break;
    case REQUEST_PAUSE:
        out->paused = get_unsigned(in, 1);
        break;
    case REQUEST_OVERLAY:
        break;
    }
    return !in->failed || FAIL(why, "a request of kind %d is malformed", out->kind);
}

static read_status measure_request(byte_reader in, size_t *length, failure *why) {
    size_t available = bytes_left(&in);
    uint64_t kind = get_unsigned(&in, 1);
    if (in.failed) return READ_STARVED;
    if (kind < REQUEST_HELLO || kind > REQUEST_OVERLAY) {
        failure_set(why, "this is not the salmesh protocol. Browsers and ws:// addresses need the HTTP port.");
        return READ_FAILED;
    }
    uint64_t size = get_varint(&in);
    if (in.failed) return READ_STARVED;
    unsigned limit = kind == REQUEST_HELLO ? MAX_HELLO_BODY : MAX_BODY;
    if (size > limit) {
        failure_set(why, "a request is longer than the limit of %u bytes", limit);
        return READ_FAILED;
    }
    *length = available - bytes_left(&in) + (size_t)size;
    return READ_MESSAGE;
}

read_status request_read(framer *f, byte_reader *in, request *out, failure *why) {
    byte_reader message;
    read_status status = framer_next(f, in, measure_request, &message, why);
    if (status != READ_MESSAGE) return status;
    *out = (request){.kind = (request_kind)get_unsigned(&message, 1)};
    get_varint(&message);
    return get_body(&message, out, why) ? READ_MESSAGE : READ_FAILED;
}
