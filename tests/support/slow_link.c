#include "tests/support/slow_link.h"

#include "common/system/memory.h"

#include <math.h>
#include <string.h>

void slow_link_send(slow_link *link, const void *bytes, size_t size, double now) {
    if (link->first > link->packets.count / 2) {
        link->packets.count -= link->first;
        memmove(link->packets.items, link->packets.items + link->first, link->packets.count * sizeof(link_packet));
        link->first = 0;
    }
    size_t largest = link->packet ? link->packet : LINK_MAX_PACKET;
    for (size_t done = 0; done < size;) {
        link_packet packet = {.size = size - done < largest ? size - done : largest};
        memcpy(packet.bytes, (const uint8_t *)bytes + done, packet.size);
        link->busy_until = fmax(link->busy_until, now) + (link->rate > 0 ? (double)packet.size / link->rate : 0);
        packet.arrival = link->busy_until + link->delay;
        must_fit(ARRAY_PUSH(&link->packets, packet));
        done += packet.size;
    }
}

double slow_link_next_arrival(const slow_link *link) {
    return link->first < link->packets.count ? link->packets.items[link->first].arrival : INFINITY;
}

const link_packet *slow_link_receive(slow_link *link, double now) {
    return slow_link_next_arrival(link) <= now ? &link->packets.items[link->first++] : NULL;
}
