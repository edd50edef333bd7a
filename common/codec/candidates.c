#include "common/codec/pass.h"

void candidates_free(candidates *lists) {
    free(lists->singles.items);
    free(lists->groups.items);
    free(lists->coefficients.items);
    *lists = (candidates){0};
}

static inline traits traits_at(const channel_coder *c, uint32_t place, unsigned depth, unsigned kind) {
    const depth_scale *scale = scale_at(c, place, depth);
    return (traits){scale->per_step, (uint8_t)depth, (uint8_t)kind, scale->slope, 0};
}

static inline bool note_failure(channel_coder *c, bool fits) {
    if (!fits) c->failed = true;
    return fits;
}

unsigned list_own_edges(channel_coder *c, candidates *lists, const group *leaf) {
    const hierarchy *h = c->h;
    if (!note_failure(c, ARRAY_RESERVE(&lists->singles, lists->singles.count + 3))) return 0;
    unsigned depth = leaf->is.depth, sharp = sharp_sides(h, leaf->face), count = 0;
    unsigned inner = depth > 1 ? next_corner(child_number(h, leaf->face)) : 3;
    unsigned kind = depth == 1 ? SLOT_BASE_EDGE : depth == 2 ? SLOT_FIRST_HALF : SLOT_DEEPER_HALF;
    single *out = &lists->singles.items[lists->singles.count];
    for (unsigned k = 0; k < 3; k++) {
        out[count] = (single){leaf->is, leaf->slots[k], face_edge(leaf->face, k)};
        out[count].is.kind = (uint8_t)(sharp >> k & 1 ? SLOT_SHARP_EDGE : kind + (k == inner));
        out[count].is.tested = 0;
        count += leaf->slots[k] != NO_SLOT;
    }
    lists->singles.count += count;
    return count;
}

/* `heard` has a bit for each edge whose slot is part of the context. */
SPECIALISED void set_leaf(const channel_coder *c, group *out, traits is, uint32_t face, cursor edge, unsigned owned,
                          unsigned heard) {
    out->is = is;
    out->is.kind = (uint8_t)(owned - (owned >> 1) - (owned >> 2));
    out->face = face;
    for (unsigned k = 0; k < 3; k++, edge.seat++) out->slots[k] = slot_at(c, edge) & (0u - (heard >> k & 1));
}

unsigned list_children(channel_coder *c, candidates *lists, uint32_t face) {
    if (!note_failure(c, ARRAY_RESERVE(&lists->groups, lists->groups.count + 4))) return 0;
    uint32_t first = hierarchy_children(c->h, face);
    hierarchy_family *family = family_of(c->h, first);
    traits is = traits_at(c, family->place, family->level + 1u, 0);
    group *out = &lists->groups.items[lists->groups.count];
#pragma GCC unroll 3
    for (unsigned k = 0, owned = owning_seats(family); k < CENTRE_CHILD; k++, owned >>= 4)
        set_leaf(c, out + k, is, first + k, family_cursor(family, 4 * k), owned & 7, owned);
    /* The centre owns no edge, so on the last level it holds nothing. */
    set_leaf(c, out + CENTRE_CHILD, is, first + CENTRE_CHILD, family_cursor(family, 4 * CENTRE_CHILD), 0, 7);
    unsigned count = is.depth < c->settings.levels ? 4 : 3;
    lists->groups.count += count;
    return count;
}

unsigned list_brood(channel_coder *c, candidates *lists, uint32_t face) {
    hierarchy_family *family = family_of(c->h, hierarchy_children(c->h, face));
    if (family->level >= c->settings.levels || !note_failure(c, ARRAY_RESERVE(&lists->groups, lists->groups.count + 1)))
        return 0;
    group *out = &lists->groups.items[lists->groups.count++];
    out->is = traits_at(c, family->place, family->level + 1u, GROUP_BROOD);
    out->face = face;
    for (unsigned k = 0; k < 3; k++) out->slots[k] = slot_at(c, family_cursor(family, inner_seat(k)));
    return 1;
}

void list_base(channel_coder *c, candidates *lists) {
    const hierarchy *h = c->h;
    uint32_t faces = c->settings.levels ? h->base_faces : 0;
    if (!note_failure(c, ARRAY_RESERVE(&lists->singles, h->base_vertices) && ARRAY_RESERVE(&lists->groups, faces)))
        return;
    for (uint32_t v = 0; v < h->base_vertices; v++) {
        slot_kind kind = h->vertices.items[v].kind == VERTEX_SMOOTH ? SLOT_SMOOTH_VERTEX : SLOT_SHARP_VERTEX;
        lists->singles.items[lists->singles.count++] =
            (single){traits_at(c, c->slots.items[vertex_slot(v)].place, 0, kind), vertex_slot(v), v};
    }
    for (uint32_t face = 0; face < faces; face++)
        set_leaf(c, &lists->groups.items[lists->groups.count++], traits_at(c, hierarchy_place(h, face), 1, 0), face,
                 base_cursor(h, face_edge(face, 0)), h->roots[face].owned, h->roots[face].owned);
}

static inline bool is_taken(const channel_coder *c, const single *at, place_range places, unsigned depth) {
    return covers(places, c->slots.items[at->slot].place) & (at->is.depth <= depth);
}

/* A leaf at the centre of a family listens to its siblings' edges, but no longer once they part. */
static bool is_group_taken(const channel_coder *c, group *entry, place_range places, unsigned depth) {
    bool taken = covers(places, hierarchy_place(c->h, entry->face)) && entry->is.depth <= depth;
    for (unsigned k = 0; k < 3 && entry->is.kind == GROUP_CENTRE && depth == DEPTHS; k++)
        if (covers(places, c->slots.items[entry->slots[k]].place) != taken) entry->slots[k] = NO_SLOT;
    return taken;
}

/* Without branches, since either way is as likely. */
#define PARTITION(from, to, entry, is_moved)                                                                           \
    do {                                                                                                               \
        size_t kept = 0, moved = 0;                                                                                    \
        for (size_t i = 0; i < (from).count; i++) {                                                                    \
            __auto_type entry = (from).items[i];                                                                       \
            bool moves = (is_moved);                                                                                   \
            (from).items[kept] = (to).items[moved] = entry;                                                            \
            kept += !moves, moved += moves;                                                                            \
        }                                                                                                              \
        (from).count = kept, (to).count = moved;                                                                       \
    } while (false)

/* A waiting segment may hold its lists for long. */
#define TRIM(list)                                                                                                     \
    do {                                                                                                               \
        void *trimmed = (list).items ? realloc((list).items, ((list).count + 1) * sizeof *(list).items) : NULL;        \
        if (trimmed) (list).items = trimmed, (list).capacity = (list).count + 1;                                       \
    } while (false)

static void trim_lists(candidates *lists) {
    TRIM(lists->singles);
    TRIM(lists->groups);
    TRIM(lists->coefficients);
}

candidates take_candidates(channel_coder *c, candidates *from, place_range places, unsigned depth) {
    candidates to = {0};
    if (!note_failure(c, ARRAY_RESERVE(&to.singles, from->singles.count) &&
                             ARRAY_RESERVE(&to.groups, from->groups.count) &&
                             ARRAY_RESERVE(&to.coefficients, from->coefficients.count)))
        return to;
    PARTITION(from->singles, to.singles, entry, is_taken(c, &entry, places, depth));
    PARTITION(from->groups, to.groups, entry, is_group_taken(c, &entry, places, depth));
    PARTITION(from->coefficients, to.coefficients, entry, is_taken(c, &entry.at, places, depth));
    trim_lists(from);
    trim_lists(&to);
    return to;
}
