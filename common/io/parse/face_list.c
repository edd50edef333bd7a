#include "common/io/parse/face_list.h"

#include "common/io/colour.h"
#include "common/system/memory.h"

#include <string.h>

/* Lengthens an array with `filler`. */
#define FILL(array, length, filler)                                                                                    \
    do {                                                                                                               \
        must_fit(ARRAY_RESERVE((array), (length)));                                                                    \
        while ((array)->count < (length)) (array)->items[(array)->count++] = (filler);                                 \
    } while (0)

/* Copies `tail` to the index `start` of `array`, after filling any gap. */
#define PLACE(array, start, filler, tail)                                                                              \
    do {                                                                                                               \
        if (!(tail)->count) break;                                                                                     \
        FILL((array), (start), (filler));                                                                              \
        must_fit(ARRAY_RESERVE((array), (start) + (tail)->count));                                                     \
        memcpy((array)->items + (start), (tail)->items, (tail)->count * sizeof *(tail)->items);                        \
        (array)->count = (start) + (tail)->count;                                                                      \
    } while (0)

void face_list_free(face_list *list) {
    free(list->triangles.items);
    free(list->uvs.items);
    free(list->colours.items);
    free(list->materials.items);
    free(list->fans.items);
    *list = (face_list){0};
}

void face_list_add_polygon(face_list *list, const uint32_t *corners, const uv *uvs, size_t count) {
    if (count < 3) return;
    size_t first = list->triangles.count;
    if (count > 3) must_fit(ARRAY_PUSH(&list->fans, (fan){(uint32_t)first, (uint32_t)count}));
    for (size_t k = 2; k < count; k++)
        must_fit(ARRAY_PUSH(&list->triangles, (triangle){{corners[0], corners[k - 1], corners[k]}}));
    if (!uvs) return;
    must_fit(ARRAY_EXTEND(&list->uvs, first));
    for (size_t k = 2; k < count; k++) must_fit(ARRAY_PUSH(&list->uvs, (triangle_uvs){{uvs[0], uvs[k - 1], uvs[k]}}));
}

void face_list_add_strip(face_list *list, const uint32_t *corners, size_t count) {
    for (size_t k = 2; k < count; k++) {
        uint32_t a = corners[k - 2 + k % 2], b = corners[k - 1 - k % 2], c = corners[k];
        if (a != b && b != c && c != a) must_fit(ARRAY_PUSH(&list->triangles, (triangle){{a, b, c}}));
    }
}

void colours_extend(colour_array *colours, size_t count) { FILL(colours, count, WHITE); }

void face_list_set_colour(face_list *list, size_t first, size_t end, rgb colour) {
    colours_extend(&list->colours, end);
    for (size_t i = first; i < end; i++) list->colours.items[i] = colour;
}

void face_list_set_material(face_list *list, size_t first, size_t end, uint32_t material_index) {
    FILL(&list->materials, end, NO_INDEX);
    for (size_t i = first; i < end; i++) list->materials.items[i] = material_index;
}

void face_list_append(face_list *list, const face_list *tail) {
    size_t first = list->triangles.count, first_fan = list->fans.count;
    PLACE(&list->triangles, first, (triangle){0}, &tail->triangles);
    PLACE(&list->uvs, first, (triangle_uvs){0}, &tail->uvs);
    PLACE(&list->colours, first, WHITE, &tail->colours);
    PLACE(&list->materials, first, NO_INDEX, &tail->materials);
    PLACE(&list->fans, first_fan, (fan){0}, &tail->fans);
    for (size_t i = first_fan; i < list->fans.count; i++) list->fans.items[i].first_triangle += (uint32_t)first;
}

void face_list_complete(face_list *list) {
    size_t count = list->triangles.count;
    if (list->uvs.count) must_fit(ARRAY_EXTEND(&list->uvs, count));
    if (list->colours.count) colours_extend(&list->colours, count);
    if (list->materials.count) FILL(&list->materials, count, NO_INDEX);
}

written_colour colour_as_written(const double channels[3]) {
    return (written_colour){rgb_from_range(channels, 1), rgb_from_range(channels, UINT8_MAX), true,
                            exceeds_unit_range(channels)};
}

void colours_settle(colour_array *colours, const written_colour *written, size_t count) {
    bool needs_bytes = false;
    for (size_t i = 0; i < count; i++) needs_bytes |= written[i].needs_bytes;
    for (size_t i = 0; i < count; i++) {
        if (!written[i].is_given) continue;
        colours_extend(colours, i + 1);
        colours->items[i] = needs_bytes ? written[i].as_byte : written[i].as_unit;
    }
}
