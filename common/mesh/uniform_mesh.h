/* A semi-regular mesh with every face split to the same level. */
#pragma once

#include "common/mesh/wavelet.h"

/* `finest` has base_faces * 4^levels faces in depth-first order: on every level, face f has the children 4f to 4f + 3,
 * numbered and turned as in a hierarchy. So corner k of a coarse face is corner k of its child k. */
typedef struct {
    mesh finest;
    uint32_t base_faces;
    unsigned levels;
} uniform_mesh;

/* Splits `h` down to `levels`, synthesises `shape` and samples it there. Free with mesh_free(&out->finest). */
bool uniform_mesh_sample(uniform_mesh *out, hierarchy *h, wavelet *shape, unsigned levels);
