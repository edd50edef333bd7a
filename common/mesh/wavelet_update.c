/* Incremental synthesis: repeats the lifting steps only round the points that have changed, level by level. */
#include "common/mesh/lifting.h"

#include <string.h>

enum { MARK_LISTED = 1 };

typedef struct {
    wavelet *w;
    const hierarchy *h;
    wavelet_changes *changes;
    bool fits;
} update;

void wavelet_changes_free(wavelet_changes *changes) {
    for (unsigned level = 0; level <= HIERARCHY_MAX_LEVEL; level++) free(changes->edited[level].items);
    free(changes->marks.items);
    free(changes->moved.items);
    *changes = (wavelet_changes){0};
}

static bool list_point(wavelet_changes *changes, const hierarchy *h, uint32_t point) {
    if (point == NO_INDEX || changes->marks.items[point]) return true;
    if (!ARRAY_PUSH(&changes->edited[h->points.items[point].level], point)) return false;
    changes->marks.items[point] = MARK_LISTED;
    return true;
}

bool wavelet_note_edit(wavelet_changes *changes, const hierarchy *h, uint32_t index) {
    if (index >= changes->known_points) return true;
    const hierarchy_point *point = &h->points.items[index];
    return list_point(changes, h, point->is_midpoint ? h->edges.items[point->source].ends[0] : index);
}

static void touch(update *u, uint32_t point) { u->fits &= list_point(u->changes, u->h, point); }

/* A point at the rim of its level has no ring, but its source knows the neighbours that exist. */
static void touch_neighbours(update *u, uint32_t index) {
    const hierarchy *h = u->h;
    const hierarchy_point *point = &h->points.items[index];
    if (point->ring != NO_INDEX) {
        for (uint32_t i = 0; i < point->valence; i++) touch(u, h->spokes.items[point->ring + i].point);
    } else if (point->is_midpoint) {
        const hierarchy_edge *edge = &h->edges.items[point->source];
        for (unsigned side = 0; side < 2; side++) {
            touch(u, h->points.items[edge->ends[side]].finer);
            for (unsigned k = 0; k < 3 && edge->faces[side] != NO_INDEX; k++)
                touch(u, h->edges.items[h->faces.items[edge->faces[side]].edges[k]].midpoint);
        }
    } else {
        const hierarchy_point *coarse = &h->points.items[point->source];
        for (uint32_t i = 0; i < coarse->valence; i++)
            touch(u, h->edges.items[h->spokes.items[coarse->ring + i].edge].midpoint);
    }
}

static size_t widen(update *u, const index_array *list, size_t first) {
    size_t end = list->count;
    for (size_t i = first; i < end; i++) touch_neighbours(u, list->items[i]);
    return end;
}

static void set_value(update *u, uint32_t point, vec3 value) {
    vec3 *stored = &u->w->values.items[point];
    bool is_new = point >= u->changes->known_points;
    if (!is_new && stored->x == value.x && stored->y == value.y && stored->z == value.z) {
        *stored = value;
        return;
    }
    *stored = value;
    touch(u, point);
    if (u->h->points.items[point].finer == NO_INDEX)
        u->fits &= ARRAY_PUSH(&u->changes->moved, u->h->points.items[point].vertex);
}

/* Visits each halved edge between two listed points once: from its first end. */
static void refresh_edges(update *u, const index_array *list, bool midpoints) {
    const hierarchy *h = u->h;
    for (size_t i = 0; i < list->count; i++) {
        const hierarchy_point *point = &h->points.items[list->items[i]];
        for (uint32_t s = 0; point->finer != NO_INDEX && s < point->valence; s++) {
            hierarchy_spoke spoke = h->spokes.items[point->ring + s];
            const hierarchy_edge *edge = &h->edges.items[spoke.edge];
            if (edge->midpoint == NO_INDEX || (edge->ends[0] == spoke.point && u->changes->marks.items[spoke.point]))
                continue;
            if (midpoints)
                set_value(u, edge->midpoint, synthesise_midpoint(u->w, h, spoke.edge));
            else
                synthesise_offset(u->w, h, spoke.edge);
        }
    }
}

static void update_level(update *u, unsigned level) {
    const hierarchy *h = u->h;
    index_array *list = &u->changes->edited[level];
    /* A value turns the frames of the edges round its faces; their details move their ends. */
    size_t widened = widen(u, list, 0);
    refresh_edges(u, list, false);
    for (size_t i = 0; i < list->count; i++) {
        uint32_t finer = h->points.items[list->items[i]].finer;
        if (finer != NO_INDEX) set_value(u, finer, synthesise_repeat(u->w, h, list->items[i]));
    }
    /* Those ends are in the stencil of every edge at their neighbours. */
    widen(u, list, widened);
    refresh_edges(u, list, true);
    while (list->count) u->changes->marks.items[list->items[--list->count]] = 0;
}

bool wavelet_update(wavelet *w, const hierarchy *h, wavelet_changes *changes) {
    if (!wavelet_extend(w, h) || !ARRAY_EXTEND(&changes->marks, h->points.count)) return false;
    update u = {w, h, changes, true};
    changes->moved.count = 0;
    for (size_t index = changes->known_points; index < h->points.count; index++) {
        const hierarchy_point *point = &h->points.items[index];
        touch(&u, point->is_midpoint ? h->edges.items[point->source].ends[0]
                  : point->level     ? point->source
                                     : (uint32_t)index);
    }
    for (size_t i = 0; i < changes->edited[0].count; i++)
        set_value(&u, changes->edited[0].items[i], synthesise_base(w, h, changes->edited[0].items[i]));
    for (unsigned level = 0; level <= h->levels; level++) update_level(&u, level);
    changes->known_points = h->points.count;
    return u.fits;
}
