#include "common/io/gltf/primitive.h"

#include "common/io/colour.h"
#include "common/io/gltf/accessor.h"
#include "common/io/gltf/draco.h"
#include "common/io/gltf/material.h"
#include "common/io/parse/scalar.h"

typedef struct {
    const gltf_document *doc;
    const gltf_item *source;
    piece *out;

    /* Of the current primitive. The vertices stay for the next, which often shares them. */
    const cJSON *attributes, *draco_attributes;
    draco_mesh *draco;
    texture_mapping mapping;
    size_t first_vertex, vertex_count;
    number_rows uvs;
    index_array corners;
} mesh_builder;

/* Leaves the rows absent if the attribute is. */
static bool read_attribute(const mesh_builder *b, const char *name, size_t width, number_rows *rows) {
    const cJSON *reference = json_member(b->attributes, name);
    *rows = (number_rows){0};
    if (!reference) return true;
    if (!json_member(b->draco_attributes, name)) return gltf_read_accessor(b->doc, reference, width, rows);
    const gltf_item *accessor = gltf_find(b->doc, GLTF_ACCESSORS, reference);
    if (!accessor) return false;
    rows->count = draco_point_count(b->draco);
    rows->values = allocate(rows->count, width * sizeof *rows->values);
    if (!draco_copy_attribute(b->draco, (uint32_t)json_size(b->draco_attributes, name, 0), width, rows->values))
        return gltf_fail(b->doc, b->source, "its Draco data lacks an attribute");
    gltf_normalise(accessor->json, width, rows);
    return true;
}

static bool read_for_each_vertex(const mesh_builder *b, const char *name, size_t width, number_rows *rows) {
    return read_attribute(b, name, width, rows) && (!rows->values || rows->count >= b->vertex_count ||
                                                    gltf_fail(b->doc, b->source, "an attribute lacks some vertices"));
}

static bool read_positions(mesh_builder *b) {
    position_array *positions = &b->out->positions;
    number_rows rows;
    bool valid = read_attribute(b, "POSITION", 3, &rows);
    b->first_vertex = positions->count;
    b->vertex_count = rows.count;
    for (size_t v = 0; valid && v < rows.count; v++) {
        const double *at = rows.values + 3 * v;
        must_fit(ARRAY_PUSH(positions, (position){{at[0], at[1], at[2]}}));
    }
    free(rows.values);
    return valid;
}

static bool read_colours(const mesh_builder *b) {
    if (b->doc->d->options.without_colour) return true;
    number_rows rows;
    bool valid = read_for_each_vertex(b, "COLOR_0", 3, &rows);
    if (valid && rows.values) {
        colours_extend(&b->out->colours, b->first_vertex + b->vertex_count);
        for (size_t v = 0; v < b->vertex_count; v++)
            b->out->colours.items[b->first_vertex + v] = rgb_from_linear(rows.values + 3 * v);
    }
    free(rows.values);
    return valid;
}

static bool decompress(mesh_builder *b, const cJSON *compression) {
    draco_free(b->draco);
    b->draco = NULL;
    b->draco_attributes = json_member(compression, "attributes");
    if (!compression) return true;
    gltf_item *view = gltf_find(b->doc, GLTF_VIEWS, json_member(compression, "bufferView"));
    byte_reader bytes;
    if (!view || !gltf_view_bytes(b->doc, view, &bytes)) return false;
    b->draco = draco_decode(bytes.next, bytes_left(&bytes));
    return b->draco ? draft_check_limit(b->doc->d, (double)draco_point_count(b->draco), "vertices")
                    : gltf_fail(b->doc, b->source, "its Draco data is damaged");
}

static bool read_vertices(mesh_builder *b, const cJSON *primitive) {
    const cJSON *attributes = json_member(primitive, "attributes");
    const cJSON *compression = gltf_extension(primitive, "KHR_draco_mesh_compression");
    texture_mapping previous = b->mapping;
    if (!gltf_use_material(b->doc, json_member(primitive, "material"), &b->mapping)) return false;
    bool are_shared = !compression && !b->draco && cJSON_Compare(attributes, b->attributes, true);
    b->attributes = attributes;
    if (!are_shared && !(decompress(b, compression) && read_positions(b) && read_colours(b))) return false;
    if (are_shared && !strcmp(previous.attribute, b->mapping.attribute)) return true;
    free(b->uvs.values);
    b->uvs = (number_rows){0};
    return !*b->mapping.attribute || read_for_each_vertex(b, b->mapping.attribute, 2, &b->uvs);
}

static bool read_corners(mesh_builder *b, const cJSON *primitive) {
    const cJSON *reference = json_member(primitive, "indices");
    number_rows indices = {NULL, b->vertex_count};
    bool valid = true;
    if (b->draco) {
        indices.count = 3 * draco_face_count(b->draco);
        indices.values = allocate(indices.count, sizeof *indices.values);
        draco_copy_indices(b->draco, indices.values);
    } else if (reference) {
        valid = gltf_read_accessor(b->doc, reference, 1, &indices);
    }
    b->corners.count = 0;
    for (size_t i = 0; valid && i < indices.count; i++) {
        double index = indices.values ? indices.values[i] : (double)i;
        valid = is_index(index, b->vertex_count) ||
                FAIL(b->doc->d->why, "mesh %zu uses vertex %.15g, but its primitive has %zu vertices. Export it again.",
                     b->source->index, index, b->vertex_count);
        if (valid) must_fit(ARRAY_PUSH(&b->corners, (uint32_t)(b->first_vertex + (size_t)index)));
    }
    free(indices.values);
    return valid;
}

static void map_texture(const mesh_builder *b, size_t first) {
    face_list *faces = &b->out->faces;
    const double *across = b->mapping.matrix[0], *down = b->mapping.matrix[1];
    must_fit(ARRAY_EXTEND(&faces->uvs, faces->triangles.count));
    for (size_t f = first; f < faces->triangles.count; f++) {
        for (int k = 0; k < 3; k++) {
            const double *at = b->uvs.values + 2 * (faces->triangles.items[f].corners[k] - b->first_vertex);
            faces->uvs.items[f].corners[k] = (uv){(float)(across[0] * at[0] + across[1] * at[1] + across[2]),
                                                  (float)(down[0] * at[0] + down[1] * at[1] + down[2])};
        }
    }
}

static void add_triangles(const mesh_builder *b, uint64_t mode) {
    face_list *faces = &b->out->faces;
    const uint32_t *corner = b->corners.items;
    size_t first = faces->triangles.count, count = b->corners.count;
    if (mode == GLTF_TRIANGLE_STRIP) face_list_add_strip(faces, corner, count);
    for (size_t k = 2; mode == GLTF_TRIANGLES && k < count; k += 3)
        face_list_add_polygon(faces, corner + k - 2, NULL, 3);
    for (size_t k = 2; mode == GLTF_TRIANGLE_FAN && k < count; k++)
        face_list_add_polygon(faces, (uint32_t[]){corner[0], corner[k - 1], corner[k]}, NULL, 3);
    if (b->uvs.values) map_texture(b, first);
    if (b->mapping.material_index != NO_INDEX)
        face_list_set_material(faces, first, faces->triangles.count, b->mapping.material_index);
}

static bool read_primitive(mesh_builder *b, const cJSON *primitive) {
    uint64_t mode = json_size(primitive, "mode", GLTF_TRIANGLES);
    b->doc->d->report.has_animation |= json_member(primitive, "targets") != NULL;
    if (mode > GLTF_TRIANGLE_FAN) return gltf_fail(b->doc, b->source, "a primitive has an unknown mode");
    if (!read_vertices(b, primitive)) return false;
    if (mode >= GLTF_TRIANGLES && b->vertex_count) {
        if (!read_corners(b, primitive)) return false;
        add_triangles(b, b->draco ? GLTF_TRIANGLES : mode);
    }
    return draft_check_room(b->doc->d, b->out, 1);
}

bool gltf_read_mesh(const gltf_document *doc, const gltf_item *source, piece *out) {
    *out = (piece){0};
    mesh_builder b = {.doc = doc, .source = source, .out = out};
    bool valid = true;
    const cJSON *primitive;
    cJSON_ArrayForEach(primitive, json_member(source->json, "primitives")) valid =
        valid && read_primitive(&b, primitive);
    draco_free(b.draco);
    free(b.uvs.values);
    free(b.corners.items);
    return valid;
}
