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
    unsigned side = face_side_of(&h->faces.items[edge->faces[0]], index);
    for (unsigned end = 0; end < 2; end++) {
        hierarchy_edge half = {.faces = {NO_INDEX, NO_INDEX},
                               .midpoint = NO_INDEX,
                               .place =
                                   edge->place + (end ? next_corner(side) : side) * hierarchy_span(h, edge->level + 1),
                               .level = edge->level + 1,
                               .is_boundary = edge->is_boundary,
                               .is_crease = edge->is_crease};
        half.ends[end] = h->points.items[edge->ends[end]].finer;
        half.ends[!end] = edge->midpoint;
        h->edges.items[h->edges.count++] = half;
    }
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
        h->edges.items[inner + k] = (hierarchy_edge){.ends = {midpoints[k], midpoints[previous]},
                                                     .faces = {first + k, first + CENTRE_CHILD},
                                                     .midpoint = NO_INDEX,
                                                     .place = children[k].place,
                                                     .is_inner = true,
                                                     .level = face->level + 1};
    }
    face->children = first;
    h->faces.count += 4;
    h->edges.count += 3;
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
