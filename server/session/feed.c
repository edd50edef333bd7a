#include "server/session/feed.h"

void parcel_wrap(parcel *out, reply message) {
    out->kind = message.kind;
    out->header_size = reply_header(&message, out->header);
    out->body = message.body;
    out->body_size = message.size;
}

void feed_free(feed *f) { schedule_free(f->order); }

bool feed_resume(feed *f, const uint8_t *held, size_t size, uint64_t held_hash) {
    schedule *order = schedule_create(offer_model(f->source), f->with_colour);
    if (order && schedule_resume(order, held, size, held_hash)) {
        f->order = order;
        return true;
    }
    schedule_free(order);
    return false;
}

bool feed_can_replay(const feed *f, const policy *order) {
    return !f->order && (!f->replayed || f->replay->order == order);
}

/* A schedule that stands where the recording has got to. */
static schedule *catch_up(const feed *f) {
    if (!f->replayed) return schedule_create(offer_model(f->source), f->with_colour);
    schedule *order = offer_schedule(f->source, f->replay->order, f->with_colour);
    increment next;
    for (size_t i = 0; order && i < f->replayed && schedule_peek(order, &next); i++) schedule_advance(order);
    return order;
}

bool feed_set_ranks(feed *f, const uint8_t *ranks) {
    if (!f->order) f->order = catch_up(f);
    if (f->order) schedule_set_ranks(f->order, ranks);
    return f->order;
}

static bool peek_recording(const recording *r, size_t first, size_t room, parcel *next) {
    if (first == r->ends.count) return false;
    size_t start = first ? r->ends.items[first - 1] : 0;
    size_t fits = first + 1, most = first < r->sharp_after ? r->sharp_after : r->ends.count;
    while (fits < most) {
        size_t middle = (fits + most + 1) / 2;
        if (r->ends.items[middle - 1] - start <= room) {
            fits = middle;
        } else {
            most = middle - 1;
        }
    }
    *next = (parcel){.kind = REPLY_INCREMENT,
                     .body = r->stream.items + start,
                     .body_size = r->ends.items[fits - 1] - start,
                     .increments = fits - first};
    return true;
}

bool feed_peek(feed *f, size_t room, parcel *next) {
    if (!f->order) return peek_recording(f->replay, f->replayed, room, next);
    increment one;
    if (!schedule_peek(f->order, &one)) return false;
    parcel_wrap(next, (reply){REPLY_INCREMENT, one.skip, one.bytes, one.size});
    return true;
}

void feed_advance(feed *f, const parcel *sent) {
    if (f->order) {
        schedule_advance(f->order);
    } else {
        f->replayed += sent->increments;
    }
}

bool feed_is_sharp(const feed *f) {
    return f->order ? schedule_view_is_sharp(f->order) : f->replayed >= f->replay->sharp_after;
}

uint64_t feed_final_hash(const feed *f) { return f->order ? schedule_held_hash(f->order) : f->replay->held_hash; }
