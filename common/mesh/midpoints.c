/* Lists a hierarchy's midpoints in an order that depends only on which faces are split. */
#include "common/mesh/hierarchy.h"

typedef struct {
    uint32_t *midpoints, *families; /* the next free entry of each list; a family is named by its first child */
} listing;

static void list_base(const hierarchy *h, listing *out) {
    for (uint32_t face = 0; face < h->base_faces; face++) {
        const hierarchy_root *root = &h->roots[face];
        for (unsigned k = 0; k < 3; k++)
            if ((root->halved & root->owned) >> k & 1)
                *out->midpoints++ = hierarchy_midpoint_vertex(h, face_edge(face, k));
        if (root->children != NO_INDEX) *out->families++ = root->children;
    }
}

static inline void list_family(const hierarchy *h, uint32_t first_child, listing *out) {
    const hierarchy_family *family = family_of(h, first_child);
    for (unsigned seats = family->halved & owning_seats(family); seats; seats &= seats - 1)
        *out->midpoints++ = hierarchy_midpoint_vertex(h, 4 * first_child + (unsigned)__builtin_ctz(seats));
    for (unsigned k = 0; k < 4; k++) {
        uint32_t children = *out->families = family->children[k];
        out->families += children != NO_INDEX;
    }
}

bool hierarchy_list_midpoints(const hierarchy *h, midpoint_list *out) {
    uint32_t *queue = malloc((h->families.count + 1) * sizeof *queue);
    *out = (midpoint_list){.vertices = malloc((h->vertices.count - h->base_vertices + 1) * sizeof *out->vertices)};
    bool fits = queue && out->vertices;
    if (fits) {
        listing ends = {out->vertices, queue};
        const uint32_t *next = queue;
        list_base(h, &ends);
        for (unsigned level = 1; level <= h->levels; level++) {
            out->starts[level] = (size_t)(ends.midpoints - out->vertices);
            for (const uint32_t *end = ends.families; level < h->levels && next < end; next++)
                list_family(h, *next, &ends);
        }
    }
    free(queue);
    return fits;
}
