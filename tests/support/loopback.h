/* Blocking sockets on 127.0.0.1, and the clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

double seconds_now(void);
void sleep_seconds(double seconds);

/* Both give -1 on failure. A `*port` of 0 is replaced by the one chosen. */
int loopback_listen(unsigned *port);
int loopback_connect(unsigned port);

/* Waits, for up to a minute, until something listens. */
bool loopback_await(unsigned port);

bool send_all(int socket, const void *bytes, size_t size);
bool wait_readable(int descriptor, double seconds);
