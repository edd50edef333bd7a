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

/* The crack-free mesh down to `level`, with the shape's current values. Free it with mesh_free either way. */
bool wavelet_mesh(const wavelet *shape, const hierarchy *h, unsigned level, mesh *out);

/* What incremental synthesis keeps between calls. A zeroed one knows nothing yet. */
typedef struct {
    index_array edited[HIERARCHY_MAX_LEVEL + 1]; /* by level: points at which a detail has changed */
    size_t known_points;
    ARRAY(uint8_t) marks;
    index_array moved; /* after wavelet_update: the vertices that are new or whose value changed, some of them twice */
} wavelet_changes;

void wavelet_changes_free(wavelet_changes *changes);

/* Notes that the detail of `point`, a midpoint or base point, has changed. */
bool wavelet_note_edit(wavelet_changes *changes, const hierarchy *h, uint32_t point);

/* Gives the same bits as wavelet_synthesise, in time that follows the edits and splits since the last call. */
bool wavelet_update(wavelet *w, const hierarchy *h, wavelet_changes *changes);

/* A vertex's value after synthesis or analysis. */
static inline vec3 wavelet_value(const wavelet *w, const hierarchy *h, uint32_t vertex) {
    return w->values.items[h->vertices.items[vertex]];
}
