#include "tests/support/shapes.h"

#include "common/system/memory.h"

static float relief_at(vec3 p) {
    return 0.7f * sinf(5 * p.x + 1) * cosf(4 * p.y) * cosf(3 * p.z) + 0.3f * sinf(17 * p.x * p.y + 11 * p.z);
}

static mesh empty_mesh(uint32_t vertices, uint32_t faces) {
    return (mesh){.positions = allocate(vertices, sizeof(vec3)), .faces = allocate(faces, sizeof(uint32_t[3]))};
}

static void add_face(mesh *m, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *face = m->faces[m->face_count++];
    face[0] = a, face[1] = b, face[2] = c;
}

/* The vertex at a lattice point of the octahedron |x| + |y| + |z| = n, added on first use. */
static uint32_t lattice_vertex(mesh *m, uint32_t *known, int n, int x, int y, int z) {
    uint32_t *slot = &known[((size_t)(x + n) * (2 * n + 1) + (y + n)) * 2 + (z < 0)];
    if (!*slot) {
        m->positions[m->vertex_count] = vec3_unit((vec3){(float)x, (float)y, (float)z});
        *slot = ++m->vertex_count;
    }
    return *slot - 1;
}

mesh shape_bumpy_sphere(unsigned levels, float relief) {
    int n = 1 << levels;
    mesh m = empty_mesh(4 * n * n + 2, 8 * n * n);
    uint32_t *known = allocate((size_t)2 * (2 * n + 1) * (2 * n + 1), sizeof *known);
    for (int octant = 0; octant < 8; octant++) {
        int sx = octant & 1 ? -1 : 1, sy = octant & 2 ? -1 : 1, sz = octant & 4 ? -1 : 1, mirrored = sx * sy * sz < 0;
        for (int i = 0; i < n; i++)
            for (int j = 0; i + j < n; j++) {
                int k = n - i - j;
                uint32_t a = lattice_vertex(&m, known, n, sx * i, sy * j, sz * k);
                uint32_t b[2] = {lattice_vertex(&m, known, n, sx * (i + 1), sy * j, sz * (k - 1)),
                                 lattice_vertex(&m, known, n, sx * i, sy * (j + 1), sz * (k - 1))};
                add_face(&m, a, b[mirrored], b[!mirrored]);
                if (k < 2) continue;
                add_face(&m, lattice_vertex(&m, known, n, sx * (i + 1), sy * (j + 1), sz * (k - 2)), b[!mirrored],
                         b[mirrored]);
            }
    }
    for (uint32_t v = 0; v < m.vertex_count; v++)
        m.positions[v] = vec3_scale(m.positions[v], 1 + relief * relief_at(m.positions[v]));
    free(known);
    return m;
}

static void add_quad(mesh *m, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    add_face(m, a, b, c);
    add_face(m, a, c, d);
}

mesh shape_torus(uint32_t around, uint32_t across) {
    mesh m = empty_mesh(around * across, 2 * around * across);
    for (uint32_t i = 0; i < around; i++)
        for (uint32_t j = 0; j < across; j++) {
            float u = 2 * (float)M_PI * (float)i / (float)around, v = 2 * (float)M_PI * (float)j / (float)across;
            float radius = 1 + 0.4f * cosf(v);
            m.positions[m.vertex_count++] = (vec3){radius * cosf(u), radius * sinf(u), 0.4f * sinf(v)};
            uint32_t next_i = (i + 1) % around, next_j = (j + 1) % across;
            add_quad(&m, i * across + j, next_i * across + j, next_i * across + next_j, i * across + next_j);
        }
    return m;
}

mesh shape_sheet(uint32_t cells, float relief) {
    uint32_t side = cells + 1;
    mesh m = empty_mesh(side * side, 2 * cells * cells);
    for (uint32_t j = 0; j < side; j++)
        for (uint32_t i = 0; i < side; i++) {
            vec3 p = {(float)i / (float)cells, (float)j / (float)cells, 0};
            p.z = relief * relief_at(p);
            uint32_t v = m.vertex_count++;
            m.positions[v] = p;
            if (i < cells && j < cells) add_quad(&m, v, v + 1, v + side + 1, v + side);
        }
    return m;
}

void shape_roughen(mesh *m, float relief) {
    for (vec3 *p = m->positions; p < m->positions + m->vertex_count; p++) {
        vec3 shift = {relief_at((vec3){p->y, p->z, p->x}), relief_at((vec3){p->z, p->x, p->y}), relief_at(*p)};
        *p = vec3_add_scaled(*p, shift, relief);
    }
}
