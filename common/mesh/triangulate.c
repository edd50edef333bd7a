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
        middle[k] = hierarchy_midpoint_vertex(h, face_edge(face, k));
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

typedef struct {
    const hierarchy *h;
    unsigned level;
    uint32_t (*next)[3]; /* the next triangle to write */
    uint32_t *numbers;   /* for each vertex of the hierarchy: its number in the mesh, or NO_INDEX */
    uint32_t *sources;   /* the reverse */
    uint32_t vertex_count;
} triangulation;

/* Vertices are numbered as they are met, so that those of a triangle lie close together in memory. */
static inline uint32_t number_vertex(triangulation *t, uint32_t vertex) {
    uint32_t count = t->vertex_count, known = t->numbers[vertex], number = known < count ? known : count;
    t->sources[count] = vertex;
    t->vertex_count = count + (known == NO_INDEX);
    return t->numbers[vertex] = number;
}

static void add_hung_leaf(triangulation *t, uint32_t face) {
    for (unsigned count = hierarchy_leaf_triangles(t->h, face, t->next); count--; t->next++)
        for (unsigned k = 0; k < 3; k++) (*t->next)[k] = number_vertex(t, (*t->next)[k]);
}

static void add_family(triangulation *t, uint32_t first_child, const uint32_t corners[3]) {
    const hierarchy_family *family = family_of(t->h, first_child);
    uint32_t a = number_vertex(t, family->vertices[3]), b = number_vertex(t, family->vertices[4]),
             c = number_vertex(t, family->vertices[5]);
    const uint32_t faces[4][3] = {{corners[0], a, c}, {a, corners[1], b}, {c, b, corners[2]}, {a, b, c}};
    if (!family->halved || family->level == t->level) {
        for (unsigned k = 0; k < 4; k++) set_triangle(t->next[k], faces[k][0], faces[k][1], faces[k][2]);
        t->next += 4;
        return;
    }
    for (unsigned k = 0; k < 4; k++) {
        if (family->children[k] != NO_INDEX)
            add_family(t, family->children[k], faces[k]);
        else if (family->halved >> 4 * k & 7)
            add_hung_leaf(t, first_child + k);
        else
            set_triangle(*t->next++, faces[k][0], faces[k][1], faces[k][2]);
    }
}

static void add_root(triangulation *t, uint32_t face) {
    const hierarchy_root *root = &t->h->roots[face];
    uint32_t corners[3];
    for (unsigned k = 0; k < 3; k++) corners[k] = number_vertex(t, root->corners[k]);
    if (!root->halved || !t->level)
        set_triangle(*t->next++, corners[0], corners[1], corners[2]);
    else if (root->children == NO_INDEX)
        add_hung_leaf(t, face);
    else
        add_family(t, root->children, corners);
}

bool hierarchy_triangulate(const hierarchy *h, unsigned level, mesh *out, uint32_t **vertices) {
    size_t count = h->vertices.count;
    out->faces = allocate_block(h->triangles + 3, sizeof *out->faces);
    *vertices = allocate_block(count + 1, sizeof **vertices);
    triangulation t = {h, level, out->faces, allocate_block(count, sizeof *t.numbers), *vertices, 0};
    bool fits = t.numbers && t.sources && t.next;
    if (fits) memset(t.numbers, 0xff, count * sizeof *t.numbers);
    for (uint32_t face = 0; fits && face < h->base_faces; face++) add_root(&t, face);
    out->face_count = fits ? (uint32_t)(t.next - out->faces) : 0;
    out->vertex_count = t.vertex_count;
    free(t.numbers);
    return fits;
}
