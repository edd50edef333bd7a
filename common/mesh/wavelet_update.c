#include "common/mesh/wavelet_update.h"

#include "common/mesh/wavelet_level.h"

#include <string.h>

/* Rings of faces. A value turns the frames round it, whose details move their ends, which lie in further stencils. */
enum { REACH = 2 };

enum { RING_IS_LISTED = 1, MIDPOINT_IS_LISTED = 2 };

typedef struct {
    wavelet *w;
    const hierarchy *h;
    wavelet_changes *changes;
    size_t known_families;
    bool fits;
} update;

void wavelet_changes_free(wavelet_changes *changes) {
    for (unsigned level = 0; level < HIERARCHY_MAX_LEVEL; level++) free(changes->faces[level].items);
    void *blocks[] = {changes->edited.items,         changes->moved.items,       changes->base_values.items,
                      changes->work.items,           changes->history.items,     changes->midpoints.items,
                      changes->face_is_listed.items, changes->vertex_marks.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
    *changes = (wavelet_changes){0};
}

static family_values *history_of(const update *u, uint32_t first_child) {
    return &u->changes->history.items[family_of(u->h, first_child) - u->h->families.items];
}

static void record_level(void *context, const midpoint_list *midpoints, unsigned level) {
    const update *u = context;
    const hierarchy *h = u->h;
    const vec3 *values = u->w->values.items;
    if (!level) memcpy(u->changes->base_values.items, values, h->base_vertices * sizeof *values);
    for (size_t i = level ? midpoints->starts[level - 1] : 0; i < midpoints->starts[level]; i++) {
        uint32_t vertex = midpoints->vertices[i], owner = h->vertices.items[vertex].edge;
        uint32_t edges[2] = {owner, edge_twin(h, owner)};
        for (unsigned k = 0; k < 2 && edges[k] != NO_INDEX; k++) {
            uint32_t children = hierarchy_children(h, edge_face(edges[k]));
            if (children == NO_INDEX) continue;
            history_of(u, children)->of[edge_side(edges[k])] = values[edge_start(h, edges[k])];
            history_of(u, children)->of[3 + edge_side(edges[k])] = values[vertex];
        }
    }
}

bool wavelet_restart(wavelet *w, const hierarchy *h, wavelet_changes *changes) {
    update u = {.w = w, .h = h, .changes = changes};
    bool fits = ARRAY_EXTEND(&changes->base_values, h->base_vertices) &&
                ARRAY_EXTEND(&changes->history, h->families.count) &&
                wavelet_synthesise_observed(w, h, record_level, &u);
    changes->edited.count = 0;
    changes->known_vertices = fits ? h->vertices.count : 0;
    return fits;
}

static void list_face(update *u, uint32_t face, unsigned level) {
    bool *is_listed = &u->changes->face_is_listed.items[face];
    if (level < u->h->levels && !*is_listed) u->fits &= *is_listed = ARRAY_PUSH(&u->changes->faces[level], face);
}

/* Lists the faces round the corners of those from `first` on. Where no face is split, nothing can change. */
static size_t widen(update *u, unsigned level, size_t first) {
    const hierarchy *h = u->h;
    const index_array *faces = &u->changes->faces[level];
    size_t end = faces->count;
    for (size_t i = first; i < end; i++)
        for (unsigned k = 0; k < 3; k++) {
            uint32_t edge = face_edge(faces->items[i], k), vertex = edge_start(h, edge);
            uint8_t *marks = &u->changes->vertex_marks.items[vertex];
            if (*marks || h->vertices.items[vertex].depth == level) continue;
            *marks = RING_IS_LISTED;
            FOR_EACH_SPOKE(spoke, h, edge_rewind(h, edge)) list_face(u, edge_face(spoke), level);
        }
    return end;
}

static void load_corners(const update *u, uint32_t face, unsigned level) {
    const hierarchy *h = u->h;
    vec3 *work = u->changes->work.items;
    for (unsigned k = 0; k < 3 && !level; k++)
        work[h->roots[face].corners[k]] = u->changes->base_values.items[h->roots[face].corners[k]];
    for (unsigned k = 0; k < 6 && level; k++) work[family_of(h, face)->vertices[k]] = history_of(u, face)->of[k];
}

/* The faces after the first `targets` only lend their details. */
static void synthesise_listed(update *u, unsigned level, size_t targets) {
    const hierarchy *h = u->h;
    const index_array *faces = &u->changes->faces[level];
    index_array *list = &u->changes->midpoints;
    uint8_t *marks = u->changes->vertex_marks.items;
    list->count = 0;
    for (size_t i = 0; i < faces->count; i++) {
        uint32_t children = hierarchy_children(h, faces->items[i]);
        load_corners(u, faces->items[i], level);
        for (unsigned k = 0; k < 3 && children != NO_INDEX; k++) {
            uint32_t vertex = family_of(h, children)->vertices[3 + k];
            if (marks[vertex] || (i >= targets && detail_is_zero(u->w->details.items[vertex]))) continue;
            marks[vertex] = MIDPOINT_IS_LISTED;
            u->fits &= ARRAY_PUSH(list, vertex);
        }
    }
    u->fits &= synthesise_level(u->w, h, list->items, list->count, u->changes->work.items);
    for (size_t i = 0; i < list->count; i++) marks[list->items[i]] = 0;
}

/* True when the value is different, if only in the sign of a zero. */
static bool replace(vec3 *stored, vec3 value) {
    uint32_t before[3], after[3];
    memcpy(before, stored, sizeof before);
    memcpy(after, &value, sizeof after);
    *stored = value;
    return memcmp(before, after, sizeof before) != 0;
}

static void publish(update *u, uint32_t vertex, unsigned level, vec3 value) {
    if (u->h->vertices.items[vertex].depth == level && replace(&u->w->values.items[vertex], value) &&
        vertex < u->changes->known_vertices)
        u->fits &= ARRAY_PUSH(&u->changes->moved, vertex);
}

static void store_family(update *u, uint32_t first_child) {
    /* The children that meet at each of a family's vertices. */
    static const uint8_t CHILDREN_AT[6] = {1, 2, 4, 11, 14, 13};
    const hierarchy_family *family = family_of(u->h, first_child);
    bool is_new = (size_t)(family - u->h->families.items) >= u->known_families;
    unsigned stale = 0;
    for (unsigned k = 0; k < 6; k++) {
        vec3 value = u->changes->work.items[family->vertices[k]];
        if (!replace(&history_of(u, first_child)->of[k], value) && !is_new) continue;
        stale |= CHILDREN_AT[k];
        publish(u, family->vertices[k], family->level, value);
    }
    for (unsigned k = 0; k < 4; k++)
        if (stale >> k & 1) list_face(u, first_child + k, family->level);
}

static void update_level(update *u, unsigned level) {
    const hierarchy *h = u->h;
    index_array *faces = &u->changes->faces[level];
    size_t widened = 0;
    for (unsigned ring = 0; ring < REACH; ring++) widened = widen(u, level, widened);
    for (size_t i = u->known_families; i < h->families.count; i++)
        if (h->families.items[i].level == level + 1) list_face(u, h->families.items[i].parent, level);
    size_t targets = faces->count;
    for (unsigned ring = 0; ring < REACH; ring++) widened = widen(u, level, widened);
    synthesise_listed(u, level, targets);
    for (size_t i = 0; i < faces->count; i++) {
        uint32_t face = faces->items[i], children = hierarchy_children(h, face);
        if (i < targets && children != NO_INDEX) store_family(u, children);
        u->changes->face_is_listed.items[face] = false;
        for (unsigned k = 0; k < 3; k++) u->changes->vertex_marks.items[hierarchy_corner_vertex(h, face, k)] = 0;
    }
    faces->count = 0;
}

static void note_edit(update *u, uint32_t vertex) {
    const hierarchy *h = u->h;
    hierarchy_vertex at = h->vertices.items[vertex];
    if (at.level) {
        list_face(u, edge_face(at.edge), at.level - 1u);
        return;
    }
    publish(u, vertex, 0, u->changes->base_values.items[vertex] = synthesise_base(u->w, h, vertex));
    FOR_EACH_SPOKE(spoke, h, at.edge) list_face(u, edge_face(spoke), 0);
}

bool wavelet_update(wavelet *w, const hierarchy *h, wavelet_changes *changes) {
    update u = {w, h, changes, changes->history.count, true};
    size_t known = changes->known_vertices;
    changes->moved.count = 0;
    u.fits = wavelet_extend(w, h) && ARRAY_EXTEND(&changes->history, h->families.count) &&
             ARRAY_EXTEND(&changes->work, h->vertices.count + 1) &&
             ARRAY_EXTEND(&changes->vertex_marks, h->vertices.count) &&
             ARRAY_EXTEND(&changes->face_is_listed, h->face_count);
    for (size_t i = 0; u.fits && i < changes->edited.count; i++) note_edit(&u, changes->edited.items[i]);
    for (unsigned level = 0; u.fits && level < h->levels; level++) update_level(&u, level);
    for (size_t v = known; u.fits && v < h->vertices.count; v++) u.fits = ARRAY_PUSH(&changes->moved, (uint32_t)v);
    if (!u.fits) {
        wavelet_changes_free(changes);
        return false;
    }
    changes->edited.count = 0;
    changes->known_vertices = h->vertices.count;
    return true;
}
