#include "server/remesh/basis.h"

#include "common/mesh/lifting.h"
#include "common/system/memory.h"

/* The update step makes a detail reach this share of what its edge's ends cover. */
static const float UPDATE_SPILL = 0.01f;

static uint32_t ring_vertex(const hierarchy *h, const hierarchy_point *point, unsigned slot) {
    return h->points.items[h->spokes.items[point->ring + slot % point->valence].point].vertex;
}

static void add_term(basis *b, basis_row *row, uint32_t vertex, float weight) {
    must_fit(ARRAY_PUSH(&b->terms, (basis_term){vertex, weight}));
    row->terms++;
}

/* Adds `scale` times the tangent that one end estimates along the edge, less the edge itself. */
static void add_bulge(basis *b, basis_row *row, const hierarchy *h, uint32_t index, unsigned end, float scale,
                      float end_weights[2]) {
    const hierarchy_edge *edge = &h->edges.items[index];
    const hierarchy_point *point = &h->points.items[edge->ends[end]];
    end_weights[end] += scale;
    end_weights[!end] -= scale;
    for (unsigned i = 0; i < point->valence; i++) {
        if (point->kind == POINT_ON_CURVE) {
            uint32_t spoke = h->spokes.items[point->ring + i].edge;
            if (edge_is_sharp(&h->edges.items[spoke]))
                add_term(b, row, ring_vertex(h, point, i), scale * (spoke == index ? 0.5f : -0.5f));
            continue;
        }
        static const float regular[6] = {0, 0.5f, -0.5f, 0, -0.5f, 0.5f};
        float valence = (float)point->valence;
        float weight = point->valence == 6 ? regular[i] : 2 / valence * cosf(2 * (float)M_PI * (float)i / valence);
        if (weight != 0) add_term(b, row, ring_vertex(h, point, edge->slots[end] + i), scale * weight);
    }
}

static float update_weight(const hierarchy_point *point, const hierarchy_edge *edge) {
    if (point->kind == POINT_SMOOTH) return 1 / (float)point->valence;
    return point->kind == POINT_ON_CURVE && edge_is_sharp(edge) ? 0.25f : 0;
}

static basis_row describe_edge(basis *b, const hierarchy *h, uint32_t index) {
    const hierarchy_edge *edge = &h->edges.items[index];
    const hierarchy_point *points[2] = {&h->points.items[edge->ends[0]], &h->points.items[edge->ends[1]]};
    basis_row row = {.vertex = hierarchy_midpoint_vertex(h, index),
                     .ends = {points[0]->vertex, points[1]->vertex},
                     .updates = {update_weight(points[0], edge), update_weight(points[1], edge)}};
    point_kind informed = edge_is_sharp(edge) ? POINT_ON_CURVE : POINT_SMOOTH;
    unsigned estimates = (points[0]->kind == informed) + (points[1]->kind == informed);
    if (estimates == 2 && informed == POINT_SMOOTH && points[0]->valence == 6 && points[1]->valence == 6) {
        for (unsigned end = 0; end < 2; end++) {
            row.wings[end] = ring_vertex(h, points[end], edge->slots[end] + 1);
            row.wings[2 + end] = ring_vertex(h, points[end], edge->slots[end] + 2);
            row.wings[4 + end] = ring_vertex(h, points[end], edge->slots[end] + 4);
        }
        return row;
    }
    float end_weights[2] = {0.5f, 0.5f};
    for (unsigned end = 0; end < 2; end++)
        if (points[end]->kind == informed) add_bulge(b, &row, h, index, end, 0.25f / (float)estimates, end_weights);
    for (unsigned end = 0; end < 2; end++) add_term(b, &row, row.ends[end], end_weights[end]);
    return row;
}

basis basis_create(const hierarchy *h) {
    basis b = {.rows = allocate(h->vertices.count - h->base_vertices, sizeof *b.rows), .levels = h->levels};
    size_t count = 0;
    for (unsigned level = 0; level < h->levels; level++) {
        for (size_t i = 0; i < h->halved[level].count; i++)
            b.rows[count++] = describe_edge(&b, h, h->halved[level].items[i]);
        b.level_starts[level + 1] = count;
    }
    return b;
}

void basis_free(basis *b) {
    free(b->rows);
    free(b->terms.items);
    *b = (basis){0};
}

void basis_synthesise(const basis *b, vec4 *values) {
    const basis_term *term = b->terms.items;
    for (unsigned level = 0; level < b->levels; level++) {
        const basis_row *first = b->rows + b->level_starts[level], *end = b->rows + b->level_starts[level + 1];
        for (const basis_row *row = first; row < end; row++) {
            vec4 offset = values[row->vertex];
            values[row->ends[0]] -= offset * row->updates[0];
            values[row->ends[1]] -= offset * row->updates[1];
        }
        for (const basis_row *row = first; row < end; row++) {
            const uint32_t *wing = row->wings;
            vec4 sum = values[row->vertex];
            if (!row->terms)
                sum += (values[row->ends[0]] + values[row->ends[1]]) * 0.5f +
                       (values[wing[0]] + values[wing[1]]) * 0.125f -
                       ((values[wing[2]] + values[wing[3]]) + (values[wing[4]] + values[wing[5]])) * 0.0625f;
            for (uint32_t i = 0; i < row->terms; i++, term++) sum += values[term->vertex] * term->weight;
            values[row->vertex] = sum;
        }
    }
}

void basis_adjoint(const basis *b, vec4 *values) {
    size_t terms_left = b->terms.count;
    for (unsigned level = b->levels; level--;) {
        const basis_row *first = b->rows + b->level_starts[level], *end = b->rows + b->level_starts[level + 1];
        for (const basis_row *row = end; row > first;) {
            vec4 value = values[(--row)->vertex];
            for (uint32_t i = 0; i < row->terms; i++) {
                const basis_term *term = &b->terms.items[--terms_left];
                values[term->vertex] += value * term->weight;
            }
            if (row->terms) continue;
            for (unsigned k = 0; k < 2; k++) {
                values[row->ends[k]] += value * 0.5f;
                values[row->wings[k]] += value * 0.125f;
                values[row->wings[2 + k]] -= value * 0.0625f;
                values[row->wings[4 + k]] -= value * 0.0625f;
            }
        }
        for (const basis_row *row = first; row < end; row++)
            values[row->vertex] -= values[row->ends[0]] * row->updates[0] + values[row->ends[1]] * row->updates[1];
    }
}

void basis_restrict(const basis *b, vec4 *values) {
    for (unsigned level = b->levels; level--;) {
        const basis_row *first = b->rows + b->level_starts[level], *end = b->rows + b->level_starts[level + 1];
        for (const basis_row *row = first; row < end; row++)
            for (unsigned k = 0; k < 2; k++) values[row->ends[k]] += values[row->vertex] * 0.5f;
        for (const basis_row *row = first; row < end; row++)
            values[row->vertex] += (values[row->ends[0]] + values[row->ends[1]]) * UPDATE_SPILL;
    }
}
