/* Small generated meshes. Free each with mesh_free. */
#pragma once

#include "common/mesh/mesh.h"

/* A unit sphere of 8 * 4^levels faces whose radius varies by about `relief`. */
mesh shape_bumpy_sphere(unsigned levels, float relief);

/* A torus of 2 * around * across faces. */
mesh shape_torus(uint32_t around, uint32_t across);

/* An open unit square of 2 * cells^2 faces whose height varies by about `relief`. */
mesh shape_sheet(uint32_t cells, float relief);

/* Moves each vertex by up to about `relief`, smoothly and without symmetry. */
void shape_roughen(mesh *m, float relief);
