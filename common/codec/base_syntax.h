/* The base mesh's syntax, for both directions. docs/format-base.md describes it. */
#pragma once

#include "common/base/failure.h"
#include "common/codec/base_forecast.h"

/* What lies beyond a gate. */
typedef struct {
    bool is_boundary;
    uint32_t apex; /* the gate that starts at the face's third vertex, or NO_INDEX for a new vertex */
    vec3 position; /* of a new vertex */
} base_move;

/* The encoder's knowledge of the mesh. Each face that it announces is the next one that the front gets. */
typedef struct base_guide base_guide;
struct base_guide {
    uint32_t grid;
    bool has_boundaries, has_creases;
    bool (*seed)(base_guide *guide, vec3 corners[3]); /* false when no part is left */
    base_move (*move)(base_guide *guide, const base_front *front, uint32_t gate);
    bool (*is_crease)(const base_guide *guide, uint32_t gate);
};

/* `guide` is NULL when decoding. `order`, unless NULL, gets for each face of `out` its number in coding order. */
bool base_code(range_coder *coder, base_guide *guide, base_network *network, uint32_t max_faces, base_mesh *out,
               uint32_t *order, failure *why);

/* base_encode from any weights, which it leaves as it has taught them: the step that trains the prior. */
bool base_encode_with(base_network *network, range_coder *coder, base_mesh *base, uint32_t *corner_sources,
                      failure *why);
