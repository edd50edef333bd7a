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
    float scale; /* 2^plane */
} coding_pass;

static inline bool pass_covers(const coding_pass *p, uint32_t place, unsigned level) {
    return place - p->first_place < p->places && level >= p->top_level;
}

coding_pass begin_pass(channel_coder *c, range_coder *coder, segment_start *segment, unsigned pass);

/* Opens the faces that the segment's last pass has bent. */
void smooth_region(channel_coder *c, segment_start *segment);

/* Codes all remaining planes of the slots that a region's only face owns, before the region passes to its children. */
void finish_own_slots(channel_coder *c, range_coder *coder, segment_start *segment);

/* Splits the face and lets its children take part. False when the hierarchy cannot grow. */
bool open_face(coding_pass *p, uint32_t face);

/* Gives a slot its point, and opens its faces in the region. */
bool open_slot(coding_pass *p, slot where);

/* Tells the slots and faces round `where` that it has gained this first component and this much in the others. */
void spread_news(coding_pass *p, slot where, float first, float others);

/* The slots that a face owns: at most three base vertices, then at most three edges. */
static inline unsigned owned_slots(const channel_coder *c, uint32_t index, slot out[6]) {
    const hierarchy *h = c->h;
    const hierarchy_face *face = &h->faces.items[index];
    unsigned count = 0;
    for (uint8_t k = 0; k < 3 && !face->level; k++)
        if (hierarchy_vertex_owner(h, face->corners[k]) == index) out[count++] = (slot){face->corners[k], index, k, 0};
    for (uint8_t k = 0; k < 3 && face->level < c->settings.levels; k++) {
        out[count] = (slot){h->base_vertices + face->edges[k], index, k, face->level + 1};
        count += face->owned >> k & 1;
    }
    return count;
}
