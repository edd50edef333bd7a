/* Where a session's increments come from: a shared recording for as long as one fits, and then its own schedule. */
#pragma once

#include "proto/reply.h"
#include "server/session/offer.h"

/* Bytes on their way out: one message, or a run of framed increments. */
typedef struct {
    reply_kind kind;
    uint8_t header[REPLY_MAX_HEADER];
    size_t header_size, body_size;
    const uint8_t *body;
    size_t increments;
} parcel;

void parcel_wrap(parcel *out, reply message);
static inline size_t parcel_size(const parcel *p) { return p->header_size + p->body_size; }

/* Set the first two fields and zero the rest. It gives nothing until it has a recording or ranks. */
typedef struct {
    offer *source;
    bool with_colour;
    const recording *replay;
    size_t replayed;
    schedule *order;
} feed;

void feed_free(feed *f);

/* False, with nothing changed, if what the client holds is not part of this model. */
bool feed_resume(feed *f, const uint8_t *held, size_t size, uint64_t held_hash);

/* A recording fits only a feed that has given nothing, or that is playing it already. */
bool feed_can_replay(const feed *f, const policy *order);

/* False without memory. */
bool feed_set_ranks(feed *f, const uint8_t *ranks);

/* At least one increment, and perhaps more within `room` bytes. False when the client has them all. */
bool feed_peek(feed *f, size_t room, parcel *next);
void feed_advance(feed *f, const parcel *sent);

bool feed_is_sharp(const feed *f);

/* Once feed_peek is false. */
uint64_t feed_final_hash(const feed *f);
