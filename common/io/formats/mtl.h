/* The material files of an OBJ file. */
#pragma once

#include "common/io/parse/draft.h"

typedef struct {
    char *name;
    uint32_t index;   /* among the draft's materials */
    uv scale, offset; /* of its texture's coordinates, with v upward */
} named_material;

/* A zeroed one is empty. */
typedef ARRAY(named_material) material_library;

/* Adds the materials of the files that an mtllib statement names. An absent file goes in the draft's report. */
bool mtl_load(material_library *library, draft *d, text names);

/* Sort the library once it is whole. Finding gives NULL for an unknown name. */
void mtl_sort(material_library *library);
const named_material *mtl_find(const material_library *library, text name);
void mtl_free(material_library *library);
