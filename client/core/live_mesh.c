/* Triangles never move in the index buffer, because every midpoint adds exactly one on each side of its edge. A leaf
 * fills its own slot and one for each midpoint that hangs on its edges. When it splits, corner child k inherits the
 * slot of edge k, and the centre child the leaf's own. */
#include "client/core/live_mesh.h"

#include <string.h>

/* Changes at most this far apart share a range: more bytes to upload, in fewer calls. */
enum { RANGE_GAP = 32 };

void live_mesh_free(live_mesh *live) {
    free(live->positions.items);
    free(live->normals.items);
    free(live->colours.items);
    free(live->triangles.items);
    free(live->vertex_ranges.items);
    free(live->triangle_ranges.items);
    free(live->midpoint_slots.items);
    free(live->first_corner.items);
    free(live->next_corner.items);
    marks_free(&live->stale_leaves);
    marks_free(&live->rewritten);
    marks_free(&live->touched);
    *live = (live_mesh){0};
}

static bool make_room(live_mesh *live, const hierarchy *h, bool with_colour) {
    size_t vertices = h->vertices.count;
    return ARRAY_EXTEND(&live->positions, vertices) && ARRAY_EXTEND(&live->normals, vertices) &&
           (!with_colour || ARRAY_EXTEND(&live->colours, vertices)) && ARRAY_EXTEND(&live->midpoint_slots, vertices) &&
           ARRAY_EXTEND(&live->first_corner, vertices) && ARRAY_EXTEND(&live->triangles, h->triangles) &&
           ARRAY_EXTEND(&live->next_corner, 3 * h->triangles) && marks_extend(&live->touched, vertices) &&
           marks_extend(&live->rewritten, h->triangles) && marks_extend(&live->stale_leaves, h->face_count);
}

static void mark_if_leaf(live_mesh *live, const hierarchy *h, uint32_t face) {
    if (hierarchy_children(h, face) == NO_INDEX) marks_add(&live->stale_leaves, face);
}

/* Gives the new vertices their slots, and finds the leaves whose triangles are new or different. */
static void find_stale_leaves(live_mesh *live, const hierarchy *h, uint32_t old_vertices, uint32_t old_triangles) {
    uint32_t slot = old_triangles ? old_triangles : h->base_faces;
    for (uint32_t vertex = old_vertices; vertex < h->vertices.count; vertex++) {
        live->first_corner.items[vertex] = NO_INDEX;
        if (vertex < h->base_vertices) continue;
        live->midpoint_slots.items[vertex] = slot;
        uint32_t edge = h->vertices.items[vertex].edge, sides[2] = {edge, edge_twin(h, edge)};
        for (unsigned k = 0; k < 2 && sides[k] != NO_INDEX; k++, slot++) mark_if_leaf(live, h, edge_face(sides[k]));
    }
    for (; live->known_faces < h->face_count; live->known_faces++) mark_if_leaf(live, h, live->known_faces);
}

/* NO_INDEX while the edge has no midpoint. */
static uint32_t edge_slot(const live_mesh *live, const hierarchy *h, uint32_t face, unsigned k) {
    uint32_t edge = face_edge(face, k), midpoint = hierarchy_midpoint_vertex(h, edge);
    return midpoint == NO_INDEX ? NO_INDEX : live->midpoint_slots.items[midpoint] + !edge_owns(h, edge);
}

static uint32_t face_slot(const live_mesh *live, const hierarchy *h, uint32_t face) {
    while (face >= h->base_faces) {
        uint32_t parent = hierarchy_parent(h, face), child = child_number(h, face);
        if (child != CENTRE_CHILD) return edge_slot(live, h, parent, child);
        face = parent;
    }
    return face;
}

/* A leaf's old triangles use no vertex that its new ones, or its descendants', do not. So touching the new ones'
 * vertices reaches every list that holds a stale corner. */
static void write_triangle(live_mesh *live, uint32_t slot, const uint32_t vertices[3]) {
    memcpy(live->triangles.items[slot].vertices, vertices, sizeof(triangle));
    marks_add(&live->rewritten, slot);
    for (unsigned k = 0; k < 3; k++) marks_add(&live->touched, vertices[k]);
}

static void triangulate_stale_leaves(live_mesh *live, const hierarchy *h) {
    FOR_EACH_MARK(face, &live->stale_leaves) {
        uint32_t triangles[4][3];
        unsigned count = hierarchy_leaf_triangles(h, face, triangles);
        write_triangle(live, face_slot(live, h, face), triangles[0]);
        for (unsigned k = 0, written = 1; written < count; k++) {
            uint32_t slot = edge_slot(live, h, face, k);
            if (slot != NO_INDEX) write_triangle(live, slot, triangles[written++]);
        }
    }
}

static void relink_corners(live_mesh *live) {
    uint32_t *first = live->first_corner.items, *next = live->next_corner.items;
    FOR_EACH_MARK(vertex, &live->touched) {
        for (uint32_t *link = &first[vertex]; *link != NO_INDEX;) {
            if (marks_has(&live->rewritten, *link / 3))
                *link = next[*link];
            else
                link = &next[*link];
        }
    }
    FOR_EACH_MARK(slot, &live->rewritten) {
        for (unsigned k = 0; k < 3; k++) {
            uint32_t vertex = live->triangles.items[slot].vertices[k];
            next[3 * slot + k] = first[vertex];
            first[vertex] = 3 * slot + k;
        }
    }
}

#define FOR_EACH_CORNER(corner, live, vertex)                                                                          \
    for (uint32_t corner = (live)->first_corner.items[vertex]; (corner) != NO_INDEX;                                   \
         (corner) = (live)->next_corner.items[corner])

static void copy_vertex(live_mesh *live, const decoder *source, uint32_t vertex) {
    live->positions.items[vertex] = decoder_position(source, vertex);
    if (live->colours.count) {
        rgb colour = decoder_colour(source, vertex);
        live->colours.items[vertex] = (rgba){colour.r, colour.g, colour.b, UINT8_MAX};
    }
    marks_add(&live->touched, vertex);
}

/* A vertex that moves turns its neighbours' normals too. */
static void copy_changed_vertex(live_mesh *live, const decoder *source, uint32_t vertex) {
    vec3 before = live->positions.items[vertex];
    copy_vertex(live, source, vertex);
    vec3 after = live->positions.items[vertex];
    if (before.x == after.x && before.y == after.y && before.z == after.z) return;
    FOR_EACH_CORNER(corner, live, vertex) {
        marks_add(&live->touched, live->triangles.items[corner / 3].vertices[(corner + 1) % 3]);
        marks_add(&live->touched, live->triangles.items[corner / 3].vertices[(corner + 2) % 3]);
    }
}

static void shade_touched_vertices(live_mesh *live) {
    const vec3 *at = live->positions.items;
    FOR_EACH_MARK(vertex, &live->touched) {
        vec3 sum = {0};
        FOR_EACH_CORNER(corner, live, vertex) {
            const uint32_t *v = live->triangles.items[corner / 3].vertices;
            sum = vec3_add(sum, vec3_area_normal(at[v[0]], at[v[1]], at[v[2]]));
        }
        /* Shaders divide by a normal's length, so a vertex without area still gets one. */
        live->normals.items[vertex] = vec3_dot(sum, sum) > 0 ? vec3_unit(sum) : (vec3){0, 0, 1};
    }
}

static bool publish(live_mesh *live, salmesh_buffers *out) {
    if (!marks_to_ranges(&live->touched, RANGE_GAP, &live->vertex_ranges) ||
        !marks_to_ranges(&live->rewritten, RANGE_GAP, &live->triangle_ranges))
        return false;
    marks_clear(&live->stale_leaves);
    marks_clear(&live->rewritten);
    marks_clear(&live->touched);
    *out = (salmesh_buffers){.vertex_count = (uint32_t)live->positions.count,
                             .triangle_count = (uint32_t)live->triangles.count,
                             .positions = (const float *)live->positions.items,
                             .normals = (const float *)live->normals.items,
                             .colours = (const uint8_t *)live->colours.items,
                             .indices = (const uint32_t *)live->triangles.items,
                             .changed_vertices = live->vertex_ranges.items,
                             .changed_triangles = live->triangle_ranges.items,
                             .changed_vertex_ranges = (uint32_t)live->vertex_ranges.count,
                             .changed_triangle_ranges = (uint32_t)live->triangle_ranges.count};
    return true;
}

bool live_mesh_update(live_mesh *live, decoder *source, salmesh_buffers *out, failure *why) {
    const index_array *changed;
    if (!decoder_update(source, &changed, why)) return false;
    const hierarchy *h = decoder_hierarchy(source);
    uint32_t old_vertices = (uint32_t)live->positions.count, old_triangles = (uint32_t)live->triangles.count;
    bool colour_arrives = decoder_shows_colour(source) && !live->colours.count;
    if (!make_room(live, h, decoder_shows_colour(source))) return FAIL(why, "out of memory for the mesh's buffers");

    find_stale_leaves(live, h, old_vertices, old_triangles);
    triangulate_stale_leaves(live, h);
    relink_corners(live);
    for (size_t i = 0; i < changed->count; i++)
        if (changed->items[i] < old_vertices) copy_changed_vertex(live, source, changed->items[i]);
    for (uint32_t vertex = colour_arrives ? 0 : old_vertices; vertex < h->vertices.count; vertex++)
        copy_vertex(live, source, vertex);
    shade_touched_vertices(live);
    return publish(live, out) || FAIL(why, "out of memory for the mesh's buffers");
}
