/* The base mesh's own coder: connectivity, quantised positions and creases. */
#pragma once

#include "common/base/failure.h"
#include "common/codec/range_coder.h"
#include "common/mesh/base_mesh.h"

/* Encodes `base`, then rewrites it into exactly what base_decode will give. Faces end in region order: halving a range
 * of faces [first, end) at (first + end) / 2, again and again from the whole, gives compact patches that face one way.
 * `corner_sources`, unless NULL, gets for each new face the old 3 * face + corner of its corner 0. */
bool base_encode(range_coder *coder, base_mesh *base, uint32_t *corner_sources, failure *why);

/* Refuses more than `max_faces`. Damaged bytes give an error or some other mesh, which hierarchy_init then checks. */
bool base_decode(range_coder *coder, uint32_t max_faces, base_mesh *out, failure *why);
