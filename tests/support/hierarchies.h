/* Hierarchies for tests. */
#pragma once

#include "common/mesh/hierarchy.h"

/* Quantises a manifold that fits within +-2 at half its size, and frees it. */
base_mesh base_from_shape(mesh shape, uint32_t grid);

/* Splits random faces above `deepest`. */
void split_at_random(hierarchy *h, unsigned splits, unsigned deepest, uint64_t *seed);

/* The number of edges with a face on one side only. Fails the test if a directed edge occurs twice. */
size_t count_open_edges(const mesh *m);

void assert_same_mesh(const mesh *a, const mesh *b);
