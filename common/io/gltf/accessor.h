/* glTF's typed arrays. */
#pragma once

#include "common/io/gltf/document.h"

/* `count` rows of as many numbers as were asked for. A zeroed one is absent; free(values) releases it. */
typedef struct {
    double *values;
    size_t count;
} number_rows;

/* Reads the first `width` components of each element. Free the rows either way. */
bool gltf_read_accessor(const gltf_document *doc, const cJSON *reference, size_t width, number_rows *out);

/* Scales whole numbers, from wherever they came, if the accessor says that they are normalised. */
void gltf_normalise(const cJSON *accessor, size_t width, number_rows *rows);
