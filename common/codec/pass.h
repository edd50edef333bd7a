/* One pass in progress: what passes.c, which codes it, shares with neighbours.c, which spreads its news. */
#pragma once

#include "common/codec/channel_coder.h"

typedef struct {
    channel_coder *c;
    range_coder *coder;
    segment_start *segment;
    uint32_t first_place, places; /* the region */
    uint8_t top_level;
    uint8_t plane, stage;
    float scale, per_scale; /* 2^plane */
    float least_activity;   /* in steps */
} coding_pass;

static inline bool pass_covers(const coding_pass *p, uint32_t place, unsigned level) {
    return place - p->first_place < p->places && level >= p->top_level;
}

/* Codes all remaining planes of the slots that a region's only face owns, before the region passes to its children. */
void finish_own_slots(channel_coder *c, range_coder *coder, segment_start *segment);

/* Splits the face and lets its children take part. False when the hierarchy cannot grow. */
bool open_face(coding_pass *p, uint32_t face);

/* Gives a slot its point, and opens its faces in the region. */
bool open_slot(coding_pass *p, slot where);

/* Tells the slots and faces round `where` that it has gained this first component and this much in the others. */
void spread_news(coding_pass *p, slot where, float first, float others);

/* Splits a face without opening it. */
bool split_face(channel_coder *c, uint32_t face);

static inline unsigned owned_edges(const hierarchy *h, uint32_t index, slot out[3]) {
    const hierarchy_face *face = &h->faces.items[index];
    unsigned count = 0;
    for (unsigned left = face->owned; left; left &= left - 1) {
        uint8_t k = (uint8_t)__builtin_ctz(left);
        out[count++] = (slot){h->base_vertices + face->edges[k], index, k, face->level + 1};
    }
    return count;
}
