#include "common/codec/reconstruction.h"

#include "common/codec/colour_space.h"

/* Whole synthesis is several times faster for each point, so it takes over once this share of them is new, or this
 * many regions wait. */
enum { NEW_POINT_SHARE = 8, MAX_STALE_REGIONS = 256 };

void reconstruction_free(reconstruction *r) {
    wavelet_free(&r->transform);
    wavelet_changes_free(&r->changes);
    free(r->stale.items);
}

void reconstruction_note(reconstruction *r, region area) {
    r->all_stale = r->all_stale || r->stale.count == MAX_STALE_REGIONS || !ARRAY_PUSH(&r->stale, area);
}

static vec3 point_detail(const channel_coder *c, uint32_t index) {
    const hierarchy *h = c->h;
    if (index < h->base_vertices)
        return slot_detail(c, index, step_at(c, h->faces.items[hierarchy_vertex_owner(h, index)].place, 0));
    const hierarchy_point *point = &h->points.items[index];
    if (point->level > c->settings.levels) return (vec3){0, 0, 0};
    return slot_detail(c, h->base_vertices + point->source,
                       step_at(c, h->edges.items[point->source].place, point->level));
}

static void dequantise_from(reconstruction *r, const channel_coder *c, size_t first_point) {
    for (uint32_t p = (uint32_t)first_point; p < c->h->points.count; p++)
        if (c->h->points.items[p].is_midpoint || p < c->h->base_vertices)
            r->transform.details.items[c->h->points.items[p].vertex] = point_detail(c, p);
}

typedef struct {
    reconstruction *r;
    const channel_coder *c;
    bool fits;
} refresh;

static void refresh_slot(void *context, slot where) {
    refresh *job = context;
    const hierarchy *h = job->c->h;
    uint32_t point = slot_point(h, where.index);
    if (point == NO_INDEX) return;
    vec3 detail = point_detail(job->c, point),
         *stored = &job->r->transform.details.items[h->points.items[point].vertex];
    if (detail.x != stored->x || detail.y != stored->y || detail.z != stored->z)
        job->fits &= wavelet_note_edit(&job->r->changes, h, point);
    *stored = detail;
}

bool reconstruction_update(reconstruction *r, const channel_coder *c) {
    const hierarchy *h = c->h;
    size_t stale = r->stale.count;
    r->transform.kind = c->kind;
    r->all_moved = r->all_stale || (h->points.count - r->changes.known_points) * NEW_POINT_SHARE > h->points.count;
    r->all_stale = true;
    r->stale.count = 0;
    if (!wavelet_extend(&r->transform, h)) return false;
    dequantise_from(r, c, r->all_moved ? 0 : r->changes.known_points);
    if (r->all_moved) {
        if (!wavelet_synthesise(&r->transform, h)) return false;
        r->changes.known_points = h->points.count;
    } else {
        refresh job = {r, c, ARRAY_EXTEND(&r->changes.marks, h->points.count)};
        for (size_t i = 0; i < stale && job.fits; i++) visit_slots(c, r->stale.items[i], refresh_slot, &job);
        if (!job.fits || !wavelet_update(&r->transform, h, &r->changes)) return false;
    }
    r->all_stale = false;
    return true;
}

rgb reconstruction_colour(const reconstruction *colour, rgb mean, const hierarchy *h, uint32_t vertex) {
    return colour_to_bytes(vec3_add(colour_from_bytes(mean), wavelet_value(&colour->transform, h, vertex)));
}

bool reconstruction_mesh(const reconstruction *shape, const reconstruction *colour, rgb mean_colour, const hierarchy *h,
                         unsigned level, mesh *out) {
    uint32_t *vertices;
    *out = (mesh){0};
    bool fits = hierarchy_triangulate(h, level, out, &vertices) &&
                (out->positions = malloc(out->vertex_count * sizeof(vec3))) &&
                (!colour || (out->vertex_colours = malloc(out->vertex_count * sizeof(rgb))));
    for (uint32_t v = 0; fits && v < out->vertex_count; v++) {
        out->positions[v] = wavelet_value(&shape->transform, h, vertices[v]);
        if (colour) out->vertex_colours[v] = reconstruction_colour(colour, mean_colour, h, vertices[v]);
    }
    free(vertices);
    return fits;
}
