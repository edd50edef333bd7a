/* Spreads a value for each face of one uniform level over the vertices of an adaptive mesh. */
#pragma once

#include "common/mesh/hierarchy.h"

/* `faces` is in depth-first order. Writes the first `count` vertices; false without memory. */
bool overlay_spread(const hierarchy *h, unsigned level, const uint8_t *faces, uint8_t *vertices, uint32_t count);
