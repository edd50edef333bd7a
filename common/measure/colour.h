/* A mesh's own colour at a point of its surface. */
#pragma once

#include "common/measure/surface.h"

/* Red, green and blue as x, y and z, in sRGB from 0 to 255: the product of the vertex, face and material colours and
 * the bilinear texture sample, of those that the mesh has. White when it has none. */
vec3 mesh_colour_at(const mesh *m, surface_point at);

/* Rounds and clamps. */
rgb rgb_from_vec3(vec3 colour);
