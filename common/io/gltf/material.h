/* The base colour of glTF materials. */
#pragma once

#include "common/io/gltf/document.h"

/* How a primitive with some material finds its texture coordinates. */
typedef struct {
    uint32_t material_index;
    char attribute[32];  /* such as TEXCOORD_0; empty without a texture */
    double matrix[2][3]; /* KHR_texture_transform */
} texture_mapping;

/* Gives the draft a material for each of the file's, as yet without textures. */
void gltf_add_materials(const gltf_document *doc);

/* Gives the material its texture. `reference` may be NULL. */
bool gltf_use_material(const gltf_document *doc, const cJSON *reference, texture_mapping *mapping);
