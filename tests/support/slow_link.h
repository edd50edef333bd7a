/* One direction of a link with a rate, a delay and a buffer that never overflows. It has no clock of its own. */
#pragma once

#include "common/base/array.h"

enum { LINK_MAX_PACKET = 1448 };

typedef struct {
    double arrival;
    size_t size;
    uint8_t bytes[LINK_MAX_PACKET];
} link_packet;

/* Set the first three fields and zero the rest; free(link.packets.items) releases it. */
typedef struct {
    double rate;   /* bytes a second; 0 for no limit */
    double delay;  /* one way */
    size_t packet; /* a packet arrives only whole; 0 for the largest */
    double busy_until;
    ARRAY(link_packet) packets;
    size_t first;
} slow_link;

void slow_link_send(slow_link *link, const void *bytes, size_t size, double now);

/* INFINITY when it is empty. */
double slow_link_next_arrival(const slow_link *link);

/* The next packet that has arrived, or NULL. It lasts until the next send. */
const link_packet *slow_link_receive(slow_link *link, double now);
