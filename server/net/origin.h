/* Which pages may read this server's models. Browsers let any page open a WebSocket, so the server must decide. */
#pragma once

#include "server/operation/settings.h"

/* Refuses an entry that is not "*" or SCHEME://HOST[:PORT]. */
bool origins_check(const text_list *origins, failure *why);

bool origin_is_listed(const text_list *origins, const char *origin);

/* `origin` and `host` are the request's headers, empty when absent; only a browser sends the first. */
bool origin_may_read(const text_list *origins, const char *origin, const char *host);

/* Any site can point its own name at 127.0.0.1, and its pages then count as this server's own. So a server that
 * listens on loopback answers only to addresses, to localhost and to the hosts of listed origins. */
bool host_is_expected(const text_list *origins, const char *host);
