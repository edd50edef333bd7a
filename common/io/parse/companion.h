/* Finds the files that a mesh names, as other systems spelled them. */
#pragma once

#include "common/io/read.h"

/* `context` is the mesh's path. It tries the name from the mesh's folder, then ever shorter tails of it, since a name
 * is often a whole path on its author's machine. Backslashes count as slashes, and letter case need not match. */
companion_loader load_beside_mesh;
