#include "common/codec/frontier.h"

bool frontier_init(frontier *f) { return ARRAY_EXTEND(&f->pool, 1) && ARRAY_EXTEND(&f->records, 1); }

void frontier_free(frontier *f) {
    for (size_t i = 0; i < f->pool.count; i++) candidates_free(&f->pool.items[i].start.lists);
    free(f->pool.items);
    free(f->records.items);
}

waiting_segment *frontier_seek(frontier *f, uint32_t skip) {
    if (skip >= f->waiting[CHANNEL_SHAPE] + f->waiting[CHANNEL_COLOUR]) return NULL;
    for (;; f->before_cursor = f->pool.items[f->before_cursor].next) {
        uint32_t next = f->pool.items[f->before_cursor].next;
        if (next && !skip--) return &f->pool.items[next];
    }
}

void frontier_take(frontier *f) {
    waiting_segment *before = &f->pool.items[f->before_cursor], *taken = &f->pool.items[before->next];
    f->records.items[taken->record].is_held = true;
    f->waiting[taken->kind]--;
    uint32_t after = taken->next;
    taken->next = f->spare;
    f->spare = before->next;
    before->next = after;
}

bool frontier_insert(frontier *f, waiting_segment segment, uint32_t parent) {
    if (!ARRAY_RESERVE(&f->pool, f->pool.count + 1) ||
        !ARRAY_PUSH(&f->records, (segment_record){f->records.items[parent].next, false}))
        return false;
    uint32_t entry = f->spare ? f->spare : (uint32_t)f->pool.count++;
    if (f->spare) f->spare = f->pool.items[entry].next;
    segment.record = f->records.items[parent].next = (uint32_t)f->records.count - 1;
    segment.next = f->pool.items[f->before_cursor].next;
    f->pool.items[entry] = segment;
    f->pool.items[f->before_cursor].next = entry;
    f->waiting[segment.kind]++;
    return true;
}

void frontier_describe(const frontier *f, byte_buffer *out) {
    unsigned byte = 0, bits = 0;
    for (uint32_t r = f->records.items[0].next; r; r = f->records.items[r].next) {
        byte |= (unsigned)f->records.items[r].is_held << bits;
        if (++bits < 8 && f->records.items[r].next) continue;
        put_unsigned(out, byte, 1);
        byte = bits = 0;
    }
}
