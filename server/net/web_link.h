/* A socket of the HTTP port. http.c carries its bytes through libwebsockets, and routes.c decides its answers. */
#pragma once

#include "server/net/state.h"

#include <libwebsockets.h>

enum { HEADER_TEXT_BYTES = 320 };

typedef struct {
    unsigned status; /* 0 while the catalogue keeps it waiting */
    const char *content_type;
    const uint8_t *body;
    size_t size, sent;
    char *storage; /* freed with the response */
    bool is_gzipped, headers_only, headers_sent, is_preflight;
    char shared_with[HEADER_TEXT_BYTES]; /* the other origin that may read it, if any */
} response;

typedef struct {
    server *owner;
    struct lws *socket;
    admission ticket;
    connection *client; /* once it has become a WebSocket */
    catalogue_waiter waiter;
    response answer;
} web_link;

/* Fills `link->answer`, at once or later, and then asks for the socket to be written. */
void route_request(web_link *link, const char *path);

/* NULL if the request's page may read models; otherwise a line that says why not. */
const char *route_objection(const web_link *link);
