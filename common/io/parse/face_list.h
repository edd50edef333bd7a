/* Faces as a reader meets them. A polygon is held as a fan of triangles until the positions are known. */
#pragma once

#include "common/base/array.h"
#include "common/mesh/mesh.h"

typedef struct {
    uint32_t corners[3];
} triangle;

typedef struct {
    float u, v;
} uv;

typedef struct {
    uv corners[3];
} triangle_uvs;

typedef struct {
    uint32_t first_triangle, corner_count;
} fan;

typedef ARRAY(rgb) colour_array;
typedef ARRAY(uv) uv_array;

/* A zeroed list is empty. `uvs`, `colours` and `materials` stop at the last triangle that has one. */
typedef struct {
    ARRAY(triangle) triangles;
    ARRAY(triangle_uvs) uvs;
    colour_array colours;
    index_array materials;
    ARRAY(fan) fans; /* of more than three corners */
} face_list;

void face_list_free(face_list *list);

/* `uvs` may be NULL. Fewer than three corners add nothing. */
void face_list_add_polygon(face_list *list, const uint32_t *corners, const uv *uvs, size_t count);

/* Leaves out the triangles that repeat a vertex, which only join strips. */
void face_list_add_strip(face_list *list, const uint32_t *corners, size_t count);

/* Each sets the triangles from `first` to before `end`. Earlier ones that have none get white, or no material. */
void face_list_set_colour(face_list *list, size_t first, size_t end, rgb colour);
void face_list_set_material(face_list *list, size_t first, size_t end, uint32_t material_index);

void face_list_append(face_list *list, const face_list *tail);

/* Lengthens each attribute that any triangle has to all of them. */
void face_list_complete(face_list *list);

/* Lengthens the array to at least `count` with white. */
void colours_extend(colour_array *colours, size_t count);

/* Text formats write colours from 0 to 1 or from 0 to 255, and only the whole file tells which. Zeroed, it is none. */
typedef struct {
    rgb as_unit, as_byte;
    bool is_given, needs_bytes;
} written_colour;

written_colour colour_as_written(const double channels[3]);
void colours_settle(colour_array *colours, const written_colour *written, size_t count);
