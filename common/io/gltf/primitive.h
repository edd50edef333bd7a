/* The triangles of a glTF mesh. */
#pragma once

#include "common/io/gltf/document.h"
#include "common/io/parse/scene.h"

/* Free the piece either way. */
bool gltf_read_mesh(const gltf_document *doc, const gltf_item *source, piece *out);
