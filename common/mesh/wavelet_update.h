/* Incremental synthesis: repeats the lifting steps only round what has changed, level by level. */
#pragma once

#include "common/mesh/wavelet.h"

typedef struct {
    vec3 of[6]; /* a family's vertices, on its level */
} family_values;

/* What is kept between calls. A zeroed one knows nothing yet. */
typedef struct {
    index_array edited; /* the caller lists here the vertices whose details have changed */
    index_array moved;  /* after wavelet_update: the vertices that are new or whose value changed */

    ARRAY(vec3) base_values, work;
    ARRAY(family_values) history;
    index_array faces[HIERARCHY_MAX_LEVEL], midpoints; /* to synthesise again */
    ARRAY(bool) face_is_listed;
    ARRAY(uint8_t) vertex_marks;
    size_t known_vertices; /* 0 when the history is not to be trusted */
} wavelet_changes;

void wavelet_changes_free(wavelet_changes *changes);

/* A whole synthesis, after which wavelet_update can follow. */
bool wavelet_restart(wavelet *w, const hierarchy *h, wavelet_changes *changes);

/* Gives the same bits as wavelet_synthesise, in time that follows the edits and splits since the last call. */
bool wavelet_update(wavelet *w, const hierarchy *h, wavelet_changes *changes);
