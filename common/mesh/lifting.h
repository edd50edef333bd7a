/* The steps of the lifted butterfly wavelet for one point or edge, shared by whole and incremental transforms.
 *
 * Prediction is the modified butterfly (Zorin, Schroeder and Sweldens 1996), written as a Hermite rule: each end of an
 * edge estimates the surface's tangent along it. An end on a crease or boundary gives no estimate across the curve. */
#pragma once

#include "common/mesh/wavelet.h"

typedef struct {
    vec3 normal, along, across;
} local_frame;

/* Takes the frame's normal and, as nearly as possible, its first tangent. Degenerate input gives the axes. */
static inline local_frame frame_from(vec3 normal, vec3 along) {
    vec3 across = vec3_cross(normal, along);
    float normal_length = vec3_length(normal), across_length = vec3_length(across);
    if (!(across_length > 1e-18f && normal_length > 1e-18f)) return (local_frame){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    normal = vec3_scale(normal, 1 / normal_length);
    across = vec3_scale(across, 1 / across_length);
    return (local_frame){normal, vec3_cross(across, normal), across};
}

static inline vec3 out_of_frame(local_frame frame, vec3 detail) {
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(frame.normal, detail.x), frame.along, detail.y), frame.across,
                           detail.z);
}

static inline vec3 into_frame(local_frame frame, vec3 offset) {
    return (vec3){vec3_dot(offset, frame.normal), vec3_dot(offset, frame.along), vec3_dot(offset, frame.across)};
}

local_frame base_frame(const hierarchy *h, uint32_t vertex);

/* From the two faces at the edge, on the edge's own level. */
local_frame edge_frame(const wavelet *w, const hierarchy *h, uint32_t index);

/* The midpoint's value without its detail, from the next level's values of the points round the edge. */
vec3 predict_midpoint(const wavelet *w, const hierarchy *h, uint32_t index);

/* What the details round a point add to it, so that each level approximates the next instead of sampling it. */
vec3 lifting_update(const wavelet *w, const hierarchy *h, uint32_t index);

static inline vec3 synthesise_base(const wavelet *w, const hierarchy *h, uint32_t vertex) {
    vec3 detail = w->details.items[vertex];
    return w->kind == CHANNEL_SHAPE ? vec3_add(h->anchors[vertex], out_of_frame(base_frame(h, vertex), detail))
                                    : detail;
}

static inline void synthesise_offset(wavelet *w, const hierarchy *h, uint32_t edge) {
    uint32_t vertex = hierarchy_midpoint_vertex(h, edge);
    vec3 detail = w->details.items[vertex];
    bool framed = w->kind == CHANNEL_SHAPE && (detail.x != 0 || detail.y != 0 || detail.z != 0);
    w->offsets.items[vertex] = framed ? out_of_frame(edge_frame(w, h, edge), detail) : detail;
}

static inline vec3 synthesise_repeat(const wavelet *w, const hierarchy *h, uint32_t point) {
    return vec3_sub(w->values.items[point], lifting_update(w, h, point));
}

static inline vec3 synthesise_midpoint(const wavelet *w, const hierarchy *h, uint32_t edge) {
    return vec3_add(predict_midpoint(w, h, edge), w->offsets.items[hierarchy_midpoint_vertex(h, edge)]);
}
