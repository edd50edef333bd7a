/* The lifted butterfly wavelet on an adaptive hierarchy.
 *
 * Each vertex has one detail of three components. For shape they lie in a local frame: x along the normal, y and z in
 * the tangent plane. A base vertex's detail is its offset from the base mesh's position. For colour there is no
 * frame, and a base vertex's detail is its value. */
#pragma once

#include "common/mesh/hierarchy.h"

typedef enum { CHANNEL_SHAPE, CHANNEL_COLOUR, CHANNEL_COUNT } channel;

/* A zeroed one is an empty shape channel. */
typedef struct {
    channel kind;
    ARRAY(vec3) details; /* for each vertex */
    ARRAY(vec3) values;  /* for each point: the scaling coefficients of its level */
    ARRAY(vec3) offsets; /* for each vertex: the detail out of its frame */
} wavelet;

void wavelet_free(wavelet *w);

/* Sizes the arrays to the hierarchy; new details are zero. Analysis and synthesis begin with it. */
bool wavelet_extend(wavelet *w, const hierarchy *h);

/* From a value for each vertex to `details`. */
bool wavelet_analyse(wavelet *w, const hierarchy *h, const vec3 *vertex_values);

/* From `details` to `values`. */
bool wavelet_synthesise(wavelet *w, const hierarchy *h);

/* A vertex's value after synthesis or analysis. */
static inline vec3 wavelet_value(const wavelet *w, const hierarchy *h, uint32_t vertex) {
    return w->values.items[h->vertices.items[vertex]];
}
