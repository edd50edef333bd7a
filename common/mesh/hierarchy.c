/* Splitting faces. */
#include "common/mesh/hierarchy.h"

static uint32_t add_point(hierarchy *h, hierarchy_point point) {
    point.finer = point.ring = NO_INDEX;
    h->vertices.items[point.vertex] = (uint32_t)h->points.count;
    h->points.items[h->points.count] = point;
    return (uint32_t)h->points.count++;
}

static uint32_t repeat_point(hierarchy *h, uint32_t index) {
    hierarchy_point *point = &h->points.items[index];
    if (point->finer != NO_INDEX) return point->finer;
    index_array *list = &h->repeated[point->level];
    list->items[list->count++] = index;
    return point->finer = add_point(h, (hierarchy_point){.vertex = point->vertex,
                                                         .source = index,
                                                         .level = point->level + 1,
                                                         .kind = point->kind,
                                                         .on_boundary = point->on_boundary});
}

/* Field by field, since copying a record that was just put together stalls the processor. `whole` is NULL for an
 * inner edge. */
static inline hierarchy_edge *add_edge(hierarchy *h, uint32_t from, uint32_t to, uint32_t place, unsigned level,
                                       const hierarchy_edge *whole) {
    hierarchy_edge *edge = &h->edges.items[h->edges.count++];
    edge->ends[0] = from;
    edge->ends[1] = to;
    edge->faces[0] = edge->faces[1] = edge->midpoint = edge->halves = NO_INDEX;
    edge->place = place;
    edge->level = (uint8_t)level;
    edge->is_boundary = whole && whole->is_boundary;
    edge->is_crease = whole && whole->is_crease;
    edge->is_inner = !whole;
    return edge;
}

static void halve_edge(hierarchy *h, uint32_t index) {
    hierarchy_edge *edge = &h->edges.items[index];
    if (edge->midpoint != NO_INDEX) return;
    index_array *list = &h->halved[edge->level];
    list->items[list->count++] = index;
    h->triangles += edge->is_boundary ? 1 : 2;
    edge->midpoint = add_point(h, (hierarchy_point){.vertex = (uint32_t)h->vertices.count++,
                                                    .source = index,
                                                    .level = edge->level + 1,
                                                    .kind = edge_is_sharp(edge) ? POINT_ON_CURVE : POINT_SMOOTH,
                                                    .is_midpoint = true,
                                                    .on_boundary = edge->is_boundary});
    edge->halves = (uint32_t)h->edges.count;
    hierarchy_face *owner = &h->faces.items[edge->faces[0]];
    owner->is_hung = true;
    if (!edge->is_boundary) h->faces.items[edge->faces[1]].is_hung = true;
    unsigned side = face_side_of(owner, index);
    uint32_t span = hierarchy_span(h, edge->level + 1);
    add_edge(h, h->points.items[edge->ends[0]].finer, edge->midpoint, edge->place + side * span, edge->level + 1, edge);
    add_edge(h, edge->midpoint, h->points.items[edge->ends[1]].finer, edge->place + next_corner(side) * span,
             edge->level + 1, edge);
}

static void add_children(hierarchy *h, uint32_t index) {
    hierarchy_face *face = &h->faces.items[index];
    uint32_t first = (uint32_t)h->faces.count, inner = (uint32_t)h->edges.count, midpoints[3];
    hierarchy_face *children = &h->faces.items[first];
    for (unsigned k = 0; k < 4; k++)
        children[k] = (hierarchy_face){.children = NO_INDEX,
                                       .parent = index,
                                       .place = face->place + k * hierarchy_span(h, face->level + 1),
                                       .level = face->level + 1};
    for (unsigned k = 0; k < 3; k++) midpoints[k] = h->edges.items[face->edges[k]].midpoint;
    for (unsigned k = 0; k < 3; k++) {
        unsigned next = next_corner(k), previous = next_corner(next);
        const hierarchy_edge *edge = &h->edges.items[face->edges[k]];
        unsigned reversed = edge->faces[0] != index;
        children[k].corners[k] = h->points.items[face->corners[k]].finer;
        children[k].corners[next] = children[next].corners[k] = children[CENTRE_CHILD].corners[k] = midpoints[k];
        children[k].owned |= !reversed << k | 1 << next;
        children[next].owned |= !reversed << k;
        children[k].edges[k] = edge->halves + reversed;
        children[next].edges[k] = edge->halves + !reversed;
        h->edges.items[edge->halves + reversed].faces[reversed] = first + k;
        h->edges.items[edge->halves + !reversed].faces[reversed] = first + next;
        children[k].edges[next] = children[CENTRE_CHILD].edges[previous] = inner + k;
        hierarchy_edge *added =
            add_edge(h, midpoints[k], midpoints[previous], children[k].place, face->level + 1, NULL);
        added->faces[0] = first + k;
        added->faces[1] = first + CENTRE_CHILD;
    }
    face->children = first;
    h->faces.count += 4;
    if (face->level >= h->levels) h->levels = face->level + 1;
}

static bool ring_of_midpoint(hierarchy *h, uint32_t index) {
    uint32_t source = h->points.items[index].source;
    unsigned sides = h->edges.items[source].is_boundary ? 1 : 2;
    for (unsigned side = 0; side < sides; side++)
        if (!hierarchy_split(h, h->edges.items[source].faces[side])) return false;
    if (!ARRAY_RESERVE(&h->spokes, h->spokes.count + 6)) return false;
    h->points.items[index].ring = (uint32_t)h->spokes.count;
    const hierarchy_edge *edge = &h->edges.items[source];
    for (unsigned side = 0; side < 2; side++) {
        hierarchy_add_spoke(h, index,
                            (hierarchy_spoke){edge->halves + !side, h->points.items[edge->ends[!side]].finer});
        if (side == sides) break;
        const hierarchy_face *face = &h->faces.items[edge->faces[side]];
        const hierarchy_face *centre = &h->faces.items[face->children + CENTRE_CHILD];
        unsigned k = face_side_of(face, source), next = next_corner(k), previous = next_corner(next);
        hierarchy_add_spoke(h, index, (hierarchy_spoke){centre->edges[k], centre->corners[next]});
        hierarchy_add_spoke(h, index, (hierarchy_spoke){centre->edges[previous], centre->corners[previous]});
    }
    return true;
}

static bool ring_of_repeat(hierarchy *h, uint32_t index) {
    uint32_t source = h->points.items[index].source;
    hierarchy_point coarse = h->points.items[source];
    for (uint32_t i = 0; i + coarse.on_boundary < coarse.valence; i++) {
        const hierarchy_edge *edge = &h->edges.items[h->spokes.items[coarse.ring + i].edge];
        if (!hierarchy_split(h, edge->faces[edge->ends[0] != source])) return false;
    }
    if (!ARRAY_RESERVE(&h->spokes, h->spokes.count + coarse.valence)) return false;
    h->points.items[index].ring = (uint32_t)h->spokes.count;
    for (uint32_t i = 0; i < coarse.valence; i++) {
        const hierarchy_edge *edge = &h->edges.items[h->spokes.items[coarse.ring + i].edge];
        hierarchy_add_spoke(h, index, (hierarchy_spoke){edge->halves + (edge->ends[0] != source), edge->midpoint});
    }
    return true;
}

static bool complete_ring(hierarchy *h, uint32_t index) {
    const hierarchy_point *point = &h->points.items[index];
    return point->ring != NO_INDEX || (point->is_midpoint ? ring_of_midpoint(h, index) : ring_of_repeat(h, index));
}

static bool reserve_split(hierarchy *h, unsigned level) {
    return h->faces.count + 4 <= h->max_faces && h->edges.count < INT32_MAX &&
           ARRAY_RESERVE(&h->faces, h->faces.count + 4) && ARRAY_RESERVE(&h->edges, h->edges.count + 9) &&
           ARRAY_RESERVE(&h->points, h->points.count + 6) && ARRAY_RESERVE(&h->vertices, h->vertices.count + 3) &&
           ARRAY_RESERVE(&h->repeated[level], h->repeated[level].count + 3) &&
           ARRAY_RESERVE(&h->halved[level], h->halved[level].count + 3);
}

bool hierarchy_split(hierarchy *h, uint32_t face) {
    if (h->faces.items[face].children != NO_INDEX) return true;
    unsigned level = h->faces.items[face].level;
    if (level >= h->max_level) return false;
    for (unsigned k = 0; k < 3; k++)
        if (!complete_ring(h, h->faces.items[face].corners[k])) return false;
    if (!reserve_split(h, level)) return false;
    for (unsigned k = 0; k < 3; k++) repeat_point(h, h->faces.items[face].corners[k]);
    for (unsigned k = 0; k < 3; k++) halve_edge(h, h->faces.items[face].edges[k]);
    add_children(h, face);
    return true;
}

bool hierarchy_split_to(hierarchy *h, unsigned level) {
    for (uint32_t face = 0; face < h->faces.count; face++)
        if (h->faces.items[face].level < level && !hierarchy_split(h, face)) return false;
    return true;
}

bool hierarchy_reserve(hierarchy *h, size_t triangles) {
    return ARRAY_RESERVE(&h->faces, triangles * 4 / 3) && ARRAY_RESERVE(&h->edges, triangles * 9 / 4) &&
           ARRAY_RESERVE(&h->points, triangles) && ARRAY_RESERVE(&h->spokes, triangles * 3 / 2);
}
