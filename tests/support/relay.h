/* A slow, deep-buffered link between real sockets, on its own thread. It carries one connection at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    double rate; /* toward the client, in bytes a second; 0 for no limit */
    double round_trip;
    size_t packet;      /* as for a slow_link */
    uint64_t cut_after; /* drops each connection once this many bytes have reached the client; 0 for never */
} relay_settings;

typedef struct relay relay;

relay *relay_start(unsigned server_port, relay_settings settings);
void relay_stop(relay *r);

unsigned relay_port(const relay *r);

/* Over all connections so far. */
uint64_t relay_bytes_from_server(const relay *r);
uint64_t relay_bytes_to_client(const relay *r);
unsigned relay_connections(const relay *r);
