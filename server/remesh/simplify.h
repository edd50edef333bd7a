/* Quadric simplification that favours what subdivision needs: well-shaped triangles and valences near six. */
#pragma once

#include "server/remesh/locator.h"

typedef struct simplifier simplifier;

/* `emphasis` may be NULL, or multiply the error round each vertex. `original` may be NULL, or find points of `source`:
 * small meshes then keep the gaps between limbs open. */
simplifier *simplifier_create(const shell *source, const float *emphasis, const locator *original);
void simplifier_free(simplifier *s);

/* Collapses edges until `faces` are left, or none costs less than `cost`, the mean squared distance times the root of
 * the area that a collapse brings. Returns how many faces are left. It may be called again to go further. */
uint32_t simplifier_reduce(simplifier *s, uint32_t faces, float cost);

shell simplifier_extract(const simplifier *s);
