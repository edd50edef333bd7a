/* Makes a WebSocket look like a plain socket. libwebsockets runs on a thread of its own, because on a borrowed libuv
 * loop it cannot be freed until that loop has drained, and the loop is the application's. */
#pragma once

#include "client/transport/address.h"

typedef struct tunnel tunnel;

typedef enum { TUNNEL_UNREACHABLE, TUNNEL_REFUSED, TUNNEL_DROPPED } tunnel_ending;

/* `*near_end` carries the WebSocket's bytes, and reaches its end when the WebSocket does. `numeric_host` is where to
 * connect; certificates must name the address's host. Without `ca_file` the system's authorities are trusted. */
tunnel *tunnel_open(const server_address *address, const char *numeric_host, const char *ca_file, int *near_end,
                    failure *why);

/* Close the near end first. Frees the tunnel, and tells how the WebSocket ended. */
tunnel_ending tunnel_close(tunnel *t, failure *why);
