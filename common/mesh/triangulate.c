/* From the leaves of a hierarchy to triangles without cracks. */
#include "common/mesh/hierarchy.h"

#include <string.h>

static void set_triangle(uint32_t triangle[3], uint32_t a, uint32_t b, uint32_t c) {
    triangle[0] = a, triangle[1] = b, triangle[2] = c;
}

unsigned hierarchy_leaf_triangles(const hierarchy *h, uint32_t face, uint32_t triangles[4][3]) {
    uint32_t corner[3], middle[3];
    unsigned hanging = 0, with = 0, without = 0;
    for (unsigned k = 0; k < 3; k++) {
        corner[k] = hierarchy_corner_vertex(h, face, k);
        middle[k] = hierarchy_midpoint_vertex(h, h->faces.items[face].edges[k]);
        if (middle[k] == NO_INDEX)
            without = k;
        else
            with = k, hanging++;
    }
    unsigned a = hanging == 1 ? with : without, b = next_corner(a), c = next_corner(b);
    if (hanging == 0) {
        set_triangle(triangles[0], corner[0], corner[1], corner[2]);
    } else if (hanging == 1) {
        set_triangle(triangles[0], corner[a], middle[a], corner[c]);
        set_triangle(triangles[1], middle[a], corner[b], corner[c]);
    } else {
        set_triangle(triangles[0], corner[c], middle[c], middle[b]);
        if (hanging == 2) {
            set_triangle(triangles[1], corner[a], corner[b], middle[b]);
            set_triangle(triangles[2], corner[a], middle[b], middle[c]);
        } else {
            set_triangle(triangles[1], corner[a], middle[a], middle[c]);
            set_triangle(triangles[2], corner[b], middle[b], middle[a]);
            set_triangle(triangles[3], middle[a], middle[b], middle[c]);
        }
    }
    return hanging + 1;
}

static void add_triangles(const hierarchy *h, uint32_t index, unsigned level, mesh *out) {
    const hierarchy_face *face = &h->faces.items[index];
    if (face->level == level || !face->is_hung) {
        for (unsigned k = 0; k < 3; k++) out->faces[out->face_count][k] = hierarchy_corner_vertex(h, index, k);
        out->face_count++;
    } else if (face->children == NO_INDEX) {
        out->face_count += hierarchy_leaf_triangles(h, index, &out->faces[out->face_count]);
    } else {
        for (unsigned k = 0; k < 4; k++) add_triangles(h, face->children + k, level, out);
    }
}

bool hierarchy_triangulate(const hierarchy *h, unsigned level, mesh *out, uint32_t **vertices) {
    uint32_t *numbers = malloc(h->vertices.count * sizeof *numbers),
             *sources = malloc(h->vertices.count * sizeof *sources);
    out->faces = malloc((h->triangles + 3) * sizeof *out->faces);
    out->face_count = out->vertex_count = 0;
    *vertices = sources;
    if (!numbers || !sources || !out->faces) {
        free(numbers);
        return false;
    }
    for (uint32_t face = 0; face < h->base_faces; face++) add_triangles(h, face, level, out);
    memset(numbers, 0xff, h->vertices.count * sizeof *numbers);
    uint32_t count = 0;
    for (size_t face = 0; face < out->face_count; face++)
        for (unsigned k = 0; k < 3; k++) {
            uint32_t vertex = out->faces[face][k];
            if (numbers[vertex] == NO_INDEX) {
                sources[count] = vertex;
                numbers[vertex] = count++;
            }
            out->faces[face][k] = numbers[vertex];
        }
    out->vertex_count = count;
    free(numbers);
    return true;
}
