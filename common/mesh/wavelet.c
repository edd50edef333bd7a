/* Whole analysis and synthesis. */
#include "common/mesh/lifting.h"

void wavelet_free(wavelet *w) {
    free(w->details.items);
    free(w->values.items);
    free(w->offsets.items);
    *w = (wavelet){.kind = w->kind};
}

bool wavelet_extend(wavelet *w, const hierarchy *h) {
    return ARRAY_EXTEND(&w->details, h->vertices.count) && ARRAY_EXTEND(&w->offsets, h->vertices.count) &&
           ARRAY_EXTEND(&w->values, h->points.count);
}

/* Edges are halved in no order, so each would otherwise wait for memory. */
static inline uint32_t fetch_ahead(const hierarchy *h, const index_array *edges, size_t i) {
    enum { AHEAD = 8 };
    if (i + 2 * (size_t)AHEAD < edges->count) {
        const hierarchy_edge *soon = &h->edges.items[edges->items[i + AHEAD]];
        __builtin_prefetch(&h->edges.items[edges->items[i + 2 * (size_t)AHEAD]]);
        __builtin_prefetch(&h->points.items[soon->midpoint]);
        __builtin_prefetch(&h->points.items[soon->ends[0]]);
        __builtin_prefetch(&h->points.items[soon->ends[1]]);
    }
    return edges->items[i];
}

static void analyse_level(wavelet *w, const hierarchy *h, unsigned level) {
    const index_array *halved = &h->halved[level], *repeated = &h->repeated[level];
    for (size_t i = 0; i < halved->count; i++) {
        uint32_t midpoint = h->edges.items[fetch_ahead(h, halved, i)].midpoint;
        w->offsets.items[h->points.items[midpoint].vertex] =
            vec3_sub(w->values.items[midpoint], predict_midpoint(w, h, halved->items[i]));
    }
    for (size_t i = 0; i < repeated->count; i++) {
        uint32_t point = repeated->items[i];
        w->values.items[point] = vec3_add(w->values.items[h->points.items[point].finer], lifting_update(w, h, point));
    }
    for (size_t i = 0; i < halved->count; i++) {
        uint32_t vertex = hierarchy_midpoint_vertex(h, halved->items[i]);
        vec3 offset = w->offsets.items[vertex];
        w->details.items[vertex] =
            w->kind == CHANNEL_SHAPE ? into_frame(edge_frame(w, h, halved->items[i]), offset) : offset;
    }
}

bool wavelet_analyse(wavelet *w, const hierarchy *h, const vec3 *vertex_values) {
    if (!wavelet_extend(w, h)) return false;
    for (size_t v = 0; v < h->vertices.count; v++) w->values.items[h->vertices.items[v]] = vertex_values[v];
    for (unsigned level = h->levels; level--;) analyse_level(w, h, level);
    for (uint32_t v = 0; v < h->base_vertices; v++) {
        vec3 value = w->values.items[v];
        w->details.items[v] =
            w->kind == CHANNEL_SHAPE ? into_frame(base_frame(h, v), vec3_sub(value, h->anchors[v])) : value;
    }
    return true;
}

static void synthesise_level(wavelet *w, const hierarchy *h, unsigned level) {
    const index_array *halved = &h->halved[level], *repeated = &h->repeated[level];
    for (size_t i = 0; i < halved->count; i++) synthesise_offset(w, h, fetch_ahead(h, halved, i));
    for (size_t i = 0; i < repeated->count; i++)
        w->values.items[h->points.items[repeated->items[i]].finer] = synthesise_repeat(w, h, repeated->items[i]);
    for (size_t i = 0; i < halved->count; i++) {
        uint32_t edge = fetch_ahead(h, halved, i);
        w->values.items[h->edges.items[edge].midpoint] = synthesise_midpoint(w, h, edge);
    }
}

bool wavelet_synthesise(wavelet *w, const hierarchy *h) {
    if (!wavelet_extend(w, h)) return false;
    for (uint32_t v = 0; v < h->base_vertices; v++) w->values.items[v] = synthesise_base(w, h, v);
    for (unsigned level = 0; level < h->levels; level++) synthesise_level(w, h, level);
    return true;
}

bool wavelet_mesh(const wavelet *shape, const hierarchy *h, unsigned level, mesh *out) {
    uint32_t *vertices;
    *out = (mesh){0};
    if (hierarchy_triangulate(h, level, out, &vertices)) out->positions = malloc(out->vertex_count * sizeof(vec3));
    for (uint32_t v = 0; out->positions && v < out->vertex_count; v++)
        out->positions[v] = wavelet_value(shape, h, vertices[v]);
    free(vertices);
    return out->positions;
}
