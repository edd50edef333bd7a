/* Keeps the materials that faces use, and decodes their textures. */
#pragma once

#include "common/io/parse/draft.h"

/* Fills the materials and textures of `out`, and renumbers the draft's faces to match. Plain white counts as none. */
bool gather_materials(draft *d, mesh *out);
