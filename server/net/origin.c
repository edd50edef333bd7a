#include "server/net/origin.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* What follows the scheme; NULL if there is none. */
static const char *authority_of(const char *origin) {
    const char *separator = strstr(origin, "://");
    return separator && separator > origin ? separator + 3 : NULL;
}

bool origins_check(const text_list *origins, failure *why) {
    for (size_t i = 0; i < origins->count; i++) {
        const char *origin = origins->items[i], *authority = authority_of(origin);
        size_t length = authority ? strcspn(authority, "/*") : 0;
        if (strcmp(origin, "*") != 0 && (!length || (authority[length] && strcmp(authority + length, "/") != 0)))
            return FAIL(why, "origins: '%s' is not an origin. Write it as https://example.org, with no path.", origin);
    }
    return true;
}

/* Without a final slash or the scheme's default port, both of which browsers leave out. */
static size_t origin_length(const char *origin) {
    size_t length = strlen(origin);
    if (length && origin[length - 1] == '/') length--;
    const char *port = strncasecmp(origin, "https:", strlen("https:")) ? ":80" : ":443";
    size_t tail = strlen(port);
    return length > tail && !strncmp(origin + length - tail, port, tail) ? length - tail : length;
}

bool origin_is_listed(const text_list *origins, const char *origin) {
    size_t length = origin_length(origin);
    for (size_t i = 0; i < origins->count; i++) {
        const char *listed = origins->items[i];
        if (!strcmp(listed, "*") || (origin_length(listed) == length && !strncasecmp(listed, origin, length)))
            return true;
    }
    return false;
}

bool origin_may_read(const text_list *origins, const char *origin, const char *host) {
    const char *authority = authority_of(origin);
    return !*origin || (authority && !strcasecmp(authority, host)) || origin_is_listed(origins, origin);
}

bool host_is_expected(const text_list *origins, const char *host) {
    char name[256];
    struct in_addr address;
    size_t length = strcspn(host, ":");
    snprintf(name, sizeof name, "%.*s", (int)length, host);
    if (!*host || *host == '[' || inet_pton(AF_INET, name, &address) == 1 || !strcasecmp(name, "localhost"))
        return true;
    for (size_t i = 0; i < origins->count; i++) {
        const char *authority = authority_of(origins->items[i]);
        if (!authority || (strcspn(authority, ":/") == length && !strncasecmp(authority, host, length))) return true;
    }
    return false;
}
