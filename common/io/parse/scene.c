#include "common/io/parse/scene.h"

transform transform_compose(const transform *outer, const transform *inner) {
    transform product = {{{0}}};
    for (int row = 0; row < 3; row++) {
        product.rows[row][3] = outer->rows[row][3];
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++) product.rows[row][column] += outer->rows[row][k] * inner->rows[k][column];
    }
    return product;
}

transform transform_from_parts(const double translation[3], const double rotation[4], const double scale[3]) {
    const double *q = rotation;
    double norm = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3], twice = norm > 0 ? 2 / norm : 0;
    transform t;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        t.rows[i][i] = scale[i] * (1 - twice * (q[j] * q[j] + q[k] * q[k]));
        t.rows[i][j] = scale[j] * twice * (q[i] * q[j] - q[k] * q[3]);
        t.rows[i][k] = scale[k] * twice * (q[i] * q[k] + q[j] * q[3]);
        t.rows[i][3] = translation[i];
    }
    return t;
}

static bool is_mirroring(const transform *t) {
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        determinant += t->rows[0][i] * (t->rows[1][j] * t->rows[2][k] - t->rows[1][k] * t->rows[2][j]);
    }
    return determinant < 0;
}

static position transform_apply(const transform *t, position p) {
    position moved;
    for (int i = 0; i < 3; i++)
        moved.at[i] = t->rows[i][0] * p.at[0] + t->rows[i][1] * p.at[1] + t->rows[i][2] * p.at[2] + t->rows[i][3];
    return moved;
}

void piece_free(piece *p) {
    free(p->positions.items);
    free(p->colours.items);
    face_list_free(&p->faces);
    *p = (piece){0};
}

bool draft_check_room(const draft *d, const piece *p, size_t copies) {
    return draft_check_limit(d, (double)d->positions.count + (double)copies * (double)p->positions.count, "vertices") &&
           draft_check_limit(d, (double)d->faces.triangles.count + (double)copies * (double)p->faces.triangles.count,
                             "triangles");
}

static void flip_triangle(face_list *faces, size_t face) {
    const uint32_t *corner = faces->triangles.items[face].corners;
    faces->triangles.items[face] = (triangle){{corner[0], corner[2], corner[1]}};
    if (face >= faces->uvs.count) return;
    const uv *mapping = faces->uvs.items[face].corners;
    faces->uvs.items[face] = (triangle_uvs){{mapping[0], mapping[2], mapping[1]}};
}

void draft_place(draft *d, const piece *p, const transform *place) {
    size_t first_vertex = d->positions.count, first_face = d->faces.triangles.count;
    for (size_t v = 0; v < p->positions.count; v++)
        must_fit(ARRAY_PUSH(&d->positions, transform_apply(place, p->positions.items[v])));
    if (p->colours.count) colours_extend(&d->colours, first_vertex);
    for (size_t v = 0; v < p->colours.count; v++) must_fit(ARRAY_PUSH(&d->colours, p->colours.items[v]));
    face_list_append(&d->faces, &p->faces);
    bool mirrored = is_mirroring(place);
    for (size_t f = first_face; f < d->faces.triangles.count; f++) {
        for (int k = 0; k < 3; k++) d->faces.triangles.items[f].corners[k] += (uint32_t)first_vertex;
        if (mirrored) flip_triangle(&d->faces, f);
    }
}
