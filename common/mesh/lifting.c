#include "common/mesh/lifting.h"

/* The share of a midpoint's detail that each end takes: over its valence on the surface, and as it is on a curve. */
static const float SURFACE_UPDATE = 1, CURVE_UPDATE = 0.25f;

local_frame base_frame(const hierarchy *h, uint32_t vertex) {
    const hierarchy_point *point = &h->points.items[vertex];
    const hierarchy_spoke *ring = &h->spokes.items[point->ring];
    vec3 centre = h->anchors[vertex], normal = {0, 0, 0};
    for (uint32_t i = 0; i + point->on_boundary < point->valence; i++) {
        vec3 next = h->anchors[ring[i + 1 == point->valence ? 0 : i + 1].point];
        normal = vec3_add(normal, vec3_area_normal(centre, h->anchors[ring[i].point], next));
    }
    return frame_from(normal, vec3_sub(h->anchors[ring[0].point], centre));
}

static uint32_t opposite_corner(const hierarchy *h, const hierarchy_edge *edge, unsigned side) {
    const uint32_t *corners = h->faces.items[edge->faces[side]].corners;
    return corners[0] ^ corners[1] ^ corners[2] ^ edge->ends[0] ^ edge->ends[1];
}

local_frame edge_frame(const wavelet *w, const hierarchy *h, uint32_t index) {
    const hierarchy_edge *edge = &h->edges.items[index];
    const vec3 *values = w->values.items;
    vec3 along = vec3_sub(values[edge->ends[1]], values[edge->ends[0]]);
    vec3 right = values[edge->is_boundary ? edge->ends[0] : opposite_corner(h, edge, 1)];
    return frame_from(vec3_cross(along, vec3_sub(values[opposite_corner(h, edge, 0)], right)), along);
}

/* A point with no finer one has no details round it, so the update leaves it as it is. */
static inline vec3 finer_value(const wavelet *w, const hierarchy *h, uint32_t point) {
    uint32_t finer = h->points.items[point].finer;
    return w->values.items[finer == NO_INDEX ? point : finer];
}

/* By its series, because libm's cosine differs between machines. */
static double cosine_of_turn(uint32_t parts) {
    double angle = 2 * M_PI / parts, term = 1, sum = 1;
    for (int n = 2; n <= 20; n += 2) {
        term *= -angle * angle / (n * (n - 1));
        sum += term;
    }
    return sum;
}

static vec3 irregular_tangent(const wavelet *w, const hierarchy *h, const hierarchy_point *point, unsigned slot,
                              vec3 centre) {
    double step = cosine_of_turn(point->valence), cosine = 1, previous = step;
    vec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < point->valence; i++) {
        vec3 neighbour = finer_value(w, h, h->spokes.items[point->ring + (slot + i) % point->valence].point);
        sum = vec3_add_scaled(sum, vec3_sub(neighbour, centre), (float)cosine);
        double next = 2 * step * cosine - previous;
        previous = cosine;
        cosine = next;
    }
    return vec3_scale(sum, 2 / (float)point->valence);
}

static inline vec3 regular_tangent(const wavelet *w, const hierarchy *h, const hierarchy_point *point, unsigned slot) {
    static const uint8_t wrapped[] = {0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4};
    const hierarchy_spoke *ring = &h->spokes.items[point->ring];
    const uint8_t *turn = &wrapped[slot];
    vec3 left = vec3_sub(finer_value(w, h, ring[turn[1]].point), finer_value(w, h, ring[turn[2]].point));
    vec3 right = vec3_sub(finer_value(w, h, ring[turn[5]].point), finer_value(w, h, ring[turn[4]].point));
    return vec3_scale(vec3_add(left, right), 0.5f);
}

static vec3 curve_tangent(const wavelet *w, const hierarchy *h, const hierarchy_point *point, uint32_t edge,
                          vec3 ahead) {
    const hierarchy_spoke *spoke = &h->spokes.items[point->ring];
    while (spoke->edge == edge || !edge_is_sharp(&h->edges.items[spoke->edge])) spoke++;
    return vec3_scale(vec3_sub(ahead, finer_value(w, h, spoke->point)), 0.5f);
}

vec3 predict_midpoint(const wavelet *w, const hierarchy *h, uint32_t index) {
    const hierarchy_edge *edge = &h->edges.items[index];
    const hierarchy_point *points[2] = {&h->points.items[edge->ends[0]], &h->points.items[edge->ends[1]]};
    vec3 ends[2] = {finer_value(w, h, edge->ends[0]), finer_value(w, h, edge->ends[1])}, bulge = {0, 0, 0};
    point_kind informed = edge_is_sharp(edge) ? POINT_ON_CURVE : POINT_SMOOTH;
    unsigned estimates = 0;
    for (unsigned end = 0; end < 2; end++) {
        const hierarchy_point *point = points[end];
        if (point->kind != informed) continue;
        vec3 tangent = informed == POINT_ON_CURVE ? curve_tangent(w, h, point, index, ends[!end])
                       : point->valence == 6      ? regular_tangent(w, h, point, edge->slots[end])
                                                  : irregular_tangent(w, h, point, edge->slots[end], ends[end]);
        bulge = vec3_add(bulge, vec3_sub(tangent, vec3_sub(ends[!end], ends[end])));
        estimates++;
    }
    return vec3_add_scaled(vec3_scale(vec3_add(ends[0], ends[1]), 0.5f), bulge, estimates == 2 ? 0.125f : 0.25f);
}

vec3 lifting_update(const wavelet *w, const hierarchy *h, uint32_t index) {
    const hierarchy_point *point = &h->points.items[index];
    vec3 sum = {0, 0, 0};
    if (point->kind == POINT_CORNER) return sum;
    for (uint32_t i = 0; i < point->valence; i++) {
        const hierarchy_edge *edge = &h->edges.items[h->spokes.items[point->ring + i].edge];
        if (edge->midpoint != NO_INDEX && (point->kind == POINT_SMOOTH || edge_is_sharp(edge)))
            sum = vec3_add(sum, w->offsets.items[h->points.items[edge->midpoint].vertex]);
    }
    return vec3_scale(sum, point->kind == POINT_SMOOTH ? SURFACE_UPDATE / (float)point->valence : CURVE_UPDATE);
}
