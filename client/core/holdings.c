#include "client/core/holdings.h"

#include "common/codec/segment_hash.h"

#include <string.h>

/* Sixteenths of the memory limit. The journal's buffer may be twice its length, and saving copies it; what is left
 * over is for the live buffers and an extracted mesh. */
enum { DECODER_SHARE = 10, JOURNAL_SHARE = 1, SHARES = 16 };

static const uint8_t saved_magic[] = {'S', 'M', 'S', 'C', PROTO_VERSION};

static void drop_decoder(holdings *held) {
    decoder_free(held->decoder);
    held->decoder = NULL;
    held->generation++;
    held->broken = false;
    held->applied = held->blocked_below = 0;
    held->model_bytes = 0;
}

void holdings_clear(holdings *held) {
    drop_decoder(held);
    free(held->journal.items);
    held->journal = (byte_buffer){0};
}

/* 2^(code / 8), without the tables that exp2 would add to the WebAssembly core. */
static double announced_size(uint64_t code) {
    double size = 1, step = sqrt(sqrt(sqrt(2)));
    for (uint8_t left = (uint8_t)code; left; left--) size *= step;
    return size;
}

static bool apply(holdings *held, const reply *message, failure *why) {
    if (message->kind == REPLY_HEAD && !held->decoder) {
        held->total_bytes = announced_size(message->value);
        held->decoder = decoder_open(message->body, message->size, held->memory_limit / SHARES * DECODER_SHARE, why);
        return held->decoder != NULL;
    }
    if (!held->decoder) return FAIL(why, "refinements came before the base mesh");
    if (message->kind == REPLY_RESUMED) {
        decoder_rewind(held->decoder);
        return true;
    }
    if (message->kind != REPLY_INCREMENT || message->value > UINT32_MAX) return FAIL(why, "the stream is damaged");
    return decoder_apply(held->decoder, (increment){(uint32_t)message->value, (uint32_t)message->size, message->body},
                         why);
}

static bool over_budget(const holdings *held, size_t triangles) {
    return held->triangle_budget && triangles > held->triangle_budget;
}

/* Applies the journal up to `end`. It stops early, with `*overshoot` at that reply's start, after an increment that
 * passes the budget. */
static bool replay(holdings *held, size_t end, size_t *overshoot, failure *why) {
    framer frames = {0};
    byte_reader in = read_bytes(held->journal.items + held->applied, end - held->applied);
    while (held->applied < end && !held->broken && !*overshoot) {
        reply message;
        read_status status = reply_read(&frames, &in, &message, why);
        if (status == READ_STARVED) failure_set(why, "the stream is cut short");
        held->broken = status != READ_MESSAGE || !apply(held, &message, why);
        if (held->broken) break;
        if (message.kind == REPLY_INCREMENT && over_budget(held, decoder_triangles(held->decoder)))
            *overshoot = held->applied;
        held->applied = end - bytes_left(&in);
        held->model_bytes += message.size;
    }
    framer_free(&frames);
    return !held->broken;
}

static bool catch_up(holdings *held, failure *why) {
    if (over_budget(held, held->blocked_below)) return true;
    size_t overshoot = 0, none = 0;
    held->blocked_below = 0;
    if (held->applied == held->journal.count) return true;
    if (!replay(held, held->journal.count, &overshoot, why)) return false;
    if (!overshoot) return true;
    size_t too_many = decoder_triangles(held->decoder);
    drop_decoder(held);
    held->blocked_below = too_many;
    return replay(held, overshoot, &none, why);
}

bool holdings_have_room(const holdings *held, size_t other_bytes, failure *why) {
    if (held->journal.count + other_bytes <= held->memory_limit / SHARES * JOURNAL_SHARE) return true;
    return FAIL(why, "the model does not fit in the memory limit of %zu MB. Raise it, or set a triangle budget",
                held->memory_limit / 1000000);
}

bool holdings_add(holdings *held, const reply *message, failure *why) {
    if (message->kind == REPLY_HEAD) holdings_clear(held);
    if (!holdings_have_room(held, message->size, why)) return false;
    reply_write(&held->journal, message);
    held->broken |= held->journal.failed;
    return held->journal.failed ? FAIL(why, "out of memory") : catch_up(held, why);
}

bool holdings_set_budget(holdings *held, size_t triangles, failure *why) {
    held->triangle_budget = triangles;
    if (held->broken) return true;
    if (held->decoder && over_budget(held, decoder_triangles(held->decoder))) drop_decoder(held);
    return catch_up(held, why);
}

void holdings_save(const holdings *held, byte_buffer *out) {
    put_bytes(out, saved_magic, sizeof saved_magic);
    put_unsigned(out, hash_bytes(held->journal.items, held->applied, 0), 8);
    put_bytes(out, held->journal.items, held->applied);
}

static bool load(holdings *held, byte_reader in, failure *why) {
    const uint8_t *magic = get_bytes(&in, sizeof saved_magic);
    uint64_t hash = get_unsigned(&in, 8);
    if (in.failed || memcmp(magic, saved_magic, sizeof saved_magic) != 0)
        return FAIL(why, "these bytes were not saved by this version of the client");
    if (hash != hash_bytes(in.next, bytes_left(&in), 0)) return FAIL(why, "the saved bytes are damaged");
    if (!holdings_have_room(held, bytes_left(&in), why)) return false;
    put_bytes(&held->journal, in.next, bytes_left(&in));
    if (held->journal.failed) return FAIL(why, "out of memory");
    return catch_up(held, why) && (held->decoder || FAIL(why, "the saved bytes are damaged"));
}

bool holdings_restore(holdings *held, const uint8_t *bytes, size_t size, failure *why) {
    holdings_clear(held);
    if (load(held, read_bytes(bytes, size), why)) return true;
    holdings_clear(held);
    return false;
}
