/* Ways to combine and damage generated meshes. Each keeps only positions and faces. */
#pragma once

#include "common/mesh/mesh.h"

/* A copy of the arrays. */
mesh mesh_from_arrays(const vec3 *positions, uint32_t vertex_count, const uint32_t *corners, uint32_t face_count);

/* Adds `part`, scaled and then moved, to `whole`, and frees it. */
void mesh_add_part(mesh *whole, mesh part, float scale, vec3 offset);

void mesh_add_face(mesh *m, uint32_t a, uint32_t b, uint32_t c);
void mesh_remove_face(mesh *m, uint32_t face);
void mesh_flip_face(mesh *m, uint32_t face);

/* Gives every face its own three vertices. */
void mesh_unweld(mesh *m);

/* A Moebius strip of 2 * length faces. */
mesh shape_moebius(uint32_t length);

/* A few parts with holes, fins, pinches, and flipped, duplicate and degenerate faces. */
mesh shape_random_wreck(uint64_t seed);

double mesh_area(const mesh *m);
