/* Quadric simplification that favours what subdivision needs: well-shaped triangles and valences near six. */
#pragma once

#include "server/remesh/shell.h"

typedef struct simplifier simplifier;

simplifier *simplifier_create(const shell *source);
void simplifier_free(simplifier *s);

/* Collapses edges until `faces` are left, or none costs less than `cost`, the mean squared distance times the root of the area that a
 * collapse brings. Returns how many faces are left. It may be called again to go further. */
uint32_t simplifier_reduce(simplifier *s, uint32_t faces, float cost);

shell simplifier_extract(const simplifier *s);
