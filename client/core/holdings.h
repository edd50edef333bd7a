/* What a client holds: a decoder, and a journal of the replies that built it. Replaying the journal restores a saved
 * client, and is how a mesh gets back under its triangle budget, since a decoder cannot undo an increment. */
#pragma once

#include "common/codec/decoder.h"
#include "proto/reply.h"

/* Zero but for `memory_limit`, it holds nothing. */
typedef struct {
    size_t memory_limit, triangle_budget;
    decoder *decoder;    /* NULL before the head */
    uint32_t generation; /* changes whenever `decoder` is replaced */
    bool broken;         /* the decoder takes no more increments */
    byte_buffer journal;
    size_t applied;       /* the rest of the journal waits for a larger budget */
    size_t blocked_below; /* the triangles that the first waiting increment would bring the mesh to */
    uint64_t model_bytes; /* of the head and segments applied */
    double total_bytes;   /* of the whole model, roughly */
} holdings;

void holdings_clear(holdings *held);

/* Takes a head, an increment or REPLY_RESUMED. */
bool holdings_add(holdings *held, const reply *message, failure *why);

/* `other_bytes` of the stream are buffered elsewhere, and share the journal's part of the memory limit. */
bool holdings_have_room(const holdings *held, size_t other_bytes, failure *why);

bool holdings_set_budget(holdings *held, size_t triangles, failure *why);

/* True while the next increment would pass the budget. */
static inline bool holdings_are_full(const holdings *held) { return held->blocked_below != 0; }

/* Forgets the increments that wait for a larger budget; a new connection brings them again. */
static inline void holdings_drop_waiting(holdings *held) { held->journal.count = held->applied; }

void holdings_save(const holdings *held, byte_buffer *out);
bool holdings_restore(holdings *held, const uint8_t *bytes, size_t size, failure *why);
