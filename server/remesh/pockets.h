/* Carries the fit into pockets and out along spikes, which closest points alone would leave spanned by a web. */
#pragma once

#include "server/remesh/misfit.h"

/* Moves the vertices of `errors->fit` that span parts of the goal further off than `distance`. Returns whether any
 * moved. `positions` holds the fit's vertices and any that splits have added since. */
bool pockets_enter(const misfit *errors, float distance, vec3 *positions, size_t count);

/* Replaces each part of the fit that has folded, or strays further than `distance`, by a smooth web. */
bool tangles_relax(const misfit *errors, float distance);
