/* Where a model stands in the original's coordinates: original = origin + scale * model space.
 * In model space the box is centred near zero and its diagonal is between 0.88 and 1. */
#pragma once

#include "common/codec/range_coder.h"
#include "common/mesh/mesh.h"

typedef struct {
    double origin[3], scale;
} placement;

/* Rounds to values that take few bytes to send. */
placement placement_fit(const double low[3], const double high[3]);

/* Encodes a result of placement_fit, or decodes one. False when it is out of range. */
bool placement_code(range_coder *coder, placement *p);

/* Moves a mesh from model space to the original's coordinates. */
void placement_restore(const placement *p, mesh *m);

static inline vec3 placement_to_model(const placement *p, const double original[3]) {
    return (vec3){(float)((original[0] - p->origin[0]) / p->scale), (float)((original[1] - p->origin[1]) / p->scale),
                  (float)((original[2] - p->origin[2]) / p->scale)};
}
