/* Splitting faces. */
#include "common/mesh/hierarchy.h"

uint32_t edge_rewind(const hierarchy *h, uint32_t edge) {
    if (h->vertices.items[edge_start(h, edge)].kind == VERTEX_SMOOTH) return edge;
    for (uint32_t spoke = edge;;) {
        uint32_t twin = edge_twin(h, spoke);
        if (twin == NO_INDEX || edge_next(twin) == edge) return spoke;
        spoke = edge_next(twin);
    }
}

static bool split_leaf(hierarchy *h, uint32_t face);

static inline bool ensure_split(hierarchy *h, uint32_t face) {
    return hierarchy_children(h, face) != NO_INDEX || split_leaf(h, face);
}

/* Makes all faces of this one's level round its corner exist. */
static bool complete_ring(hierarchy *h, uint32_t face, unsigned corner) {
    uint32_t parent = family_of(h, face)->parent;
    unsigned child = child_number(h, face);
    if (child != corner) {
        unsigned side = child == CENTRE_CHILD || corner != next_corner(child) ? corner : child;
        uint32_t twin = edge_twin(h, face_edge(parent, side));
        return twin == NO_INDEX || ensure_split(h, edge_face(twin));
    }
    FOR_EACH_SPOKE(spoke, h, edge_rewind(h, face_edge(parent, corner))) {
        if (!ensure_split(h, edge_face(spoke))) return false;
    }
    return true;
}

static inline void mark_halved(hierarchy *h, uint32_t face, unsigned sides) {
    if (face < h->base_faces)
        h->roots[face].halved |= (uint8_t)sides;
    else
        family_of(h, face)->halved |= (uint16_t)(sides << 4 * child_number(h, face));
}

/* Joins the new family to the one across its parent's edge, or else gives that edge its midpoint. */
static inline void join_side(hierarchy *h, hierarchy_family *family, uint32_t first_child, unsigned side) {
    uint32_t edge = face_edge(family->parent, side), twin = edge_twin(h, edge);
    uint32_t cousins = twin == NO_INDEX ? NO_INDEX : hierarchy_children(h, edge_face(twin));
    if (cousins != NO_INDEX) {
        hierarchy_family *other = family_of(h, cousins);
        family->vertices[3 + side] = other->vertices[3 + edge_side(twin)];
        family->beyond[side] = 4 * cousins + second_half_seat(edge_side(twin));
        other->beyond[edge_side(twin)] = 4 * first_child + second_half_seat(side);
        return;
    }
    bool is_sharp = family->sides >> (3 + side) & 1;
    family->vertices[3 + side] = (uint32_t)h->vertices.count;
    family->beyond[side] = NO_INDEX;
    h->vertices.items[h->vertices.count++] = (hierarchy_vertex){.edge = family->sides >> side & 1 ? edge : twin,
                                                                .level = family->level,
                                                                .depth = family->level,
                                                                .kind = is_sharp ? VERTEX_ON_CURVE : VERTEX_SMOOTH,
                                                                .valence = is_sharp ? 0 : REGULAR_VALENCE};
    h->triangles += 1 + (twin != NO_INDEX);
    if (twin != NO_INDEX) mark_halved(h, edge_face(twin), 1u << edge_side(twin));
}

static bool split_leaf(hierarchy *h, uint32_t face) {
    unsigned level = hierarchy_level(h, face);
    uint32_t corners[3];
    if (level >= h->max_level) return false;
    for (unsigned k = 0; k < 3; k++) corners[k] = hierarchy_corner_vertex(h, face, k);
    for (unsigned k = 0; k < 3 && level; k++)
        if (h->vertices.items[corners[k]].depth == level && !complete_ring(h, face, k)) return false;
    if (h->face_count + 4 > h->max_faces || h->face_count + 4 >= edge_face(NO_INDEX) ||
        !ARRAY_RESERVE(&h->families, h->families.count + 1) || !ARRAY_RESERVE(&h->vertices, h->vertices.count + 3))
        return false;

    uint32_t first_child = (uint32_t)h->face_count;
    hierarchy_family *family = &h->families.items[h->families.count++];
    h->face_count += 4;
    family->parent = face;
    family->place = hierarchy_place(h, face);
    family->halved = 0;
    family->level = (uint8_t)(level + 1);
    family->sides = (uint8_t)(owning_sides(h, face) | sharp_sides(h, face) << 3);
    for (unsigned k = 0; k < 4; k++) family->children[k] = NO_INDEX;
    for (unsigned k = 0; k < 3; k++) {
        hierarchy_vertex *corner = &h->vertices.items[corners[k]];
        corner->depth += corner->depth == level;
        family->vertices[k] = corners[k];
        join_side(h, family, first_child, k);
    }
    mark_halved(h, face, 7);
    *(level ? &family_of(h, face)->children[child_number(h, face)] : &h->roots[face].children) = first_child;
    if (level >= h->levels) h->levels = (uint8_t)(level + 1);
    return true;
}

bool hierarchy_split(hierarchy *h, uint32_t face) { return ensure_split(h, face); }

bool hierarchy_split_to(hierarchy *h, unsigned level) {
    for (uint32_t face = 0; face < h->face_count; face++)
        if (hierarchy_level(h, face) < level && !hierarchy_split(h, face)) return false;
    return true;
}

bool hierarchy_reserve(hierarchy *h, size_t triangles) {
    size_t added = triangles > h->base_faces ? triangles - h->base_faces : 0;
    return ARRAY_RESERVE(&h->families, added / 3) && ARRAY_RESERVE(&h->vertices, h->base_vertices + added * 9 / 16);
}
