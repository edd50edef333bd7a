/* From a draft to a mesh. */
#include "common/io/parse/draft.h"
#include "common/io/parse/materials.h"
#include "common/io/parse/polygon.h"

#include <float.h>
#include <string.h>

/* A mesh this many diagonals from zero gets an origin. Floats then err by at most 5e-7 of the diagonal. */
static const double FAR_DIAGONALS = 8;

static bool is_finite(const position *p) { return isfinite(p->at[0]) && isfinite(p->at[1]) && isfinite(p->at[2]); }

/* Makes them wholly NaN, and says whether there are any. */
static bool mark_non_finite_vertices(draft *d) {
    bool found = false;
    for (size_t v = 0; v < d->positions.count; v++) {
        if (is_finite(&d->positions.items[v])) continue;
        d->positions.items[v] = (position){{NAN, NAN, NAN}};
        found = true;
    }
    return found;
}

static void drop_non_finite_faces(draft *d) {
    face_list *list = &d->faces;
    const position *p = d->positions.items;
    size_t kept = 0;
    for (size_t f = 0; f < list->triangles.count; f++) {
        const uint32_t *corner = list->triangles.items[f].corners;
        if (!is_finite(&p[corner[0]]) || !is_finite(&p[corner[1]]) || !is_finite(&p[corner[2]])) continue;
        if (list->uvs.count) list->uvs.items[kept] = list->uvs.items[f];
        if (list->colours.count) list->colours.items[kept] = list->colours.items[f];
        if (list->materials.count) list->materials.items[kept] = list->materials.items[f];
        list->triangles.items[kept++] = list->triangles.items[f];
    }
    d->report.non_finite_faces = (uint32_t)(list->triangles.count - kept);
    list->triangles.count = kept;
}

static bool check_not_empty(const draft *d) {
    if (d->faces.triangles.count) return true;
    if (d->report.non_finite_faces)
        return FAIL(d->why, "no triangles are left: all %u have a vertex that is not finite. Export it again.",
                    d->report.non_finite_faces);
    if (!d->positions.count) return FAIL(d->why, "the file has no triangles and no vertices. Export it again.");
    return d->options.allow_cloud ||
           FAIL(d->why, "the file has %zu vertices but no triangles. Reconstruct a surface from the points first.",
                d->positions.count);
}

/* Vertices that no face uses may lie anywhere, so they do not count. */
static void bound_used_vertices(const draft *d, double low[3], double high[3]) {
    bool *used = allocate(d->positions.count, sizeof *used);
    for (size_t f = 0; f < d->faces.triangles.count; f++)
        for (int k = 0; k < 3; k++) used[d->faces.triangles.items[f].corners[k]] = true;
    position least = {{INFINITY, INFINITY, INFINITY}}, most = {{-INFINITY, -INFINITY, -INFINITY}};
    for (size_t v = 0; v < d->positions.count; v++) {
        if (!used[v] && d->faces.triangles.count) continue;
        for (int axis = 0; axis < 3; axis++) {
            double value = d->positions.items[v].at[axis];
            least.at[axis] = value < least.at[axis] ? value : least.at[axis];
            most.at[axis] = value > most.at[axis] ? value : most.at[axis];
        }
    }
    memcpy(low, least.at, sizeof least.at);
    memcpy(high, most.at, sizeof most.at);
    free(used);
}

static bool choose_origin(const draft *d, double origin[3]) {
    double low[3], high[3];
    bound_used_vertices(d, low, high);
    if (low[0] > high[0]) return FAIL(d->why, "no vertex is finite. Export it again.");
    double diagonal = box_diagonal(low, high);
    if (diagonal > FLT_MAX / (2 * FAR_DIAGONALS) || (diagonal > 0 && diagonal < FLT_MIN / FLT_EPSILON))
        return FAIL(d->why, "the model is %g across, which is outside the range of floats. Change its units.",
                    diagonal);
    for (int axis = 0; axis < 3; axis++) {
        double centre = low[axis] + (high[axis] - low[axis]) / 2;
        origin[axis] = fabs(centre) > FAR_DIAGONALS * diagonal ? centre : 0;
    }
    return true;
}

static void *shrink(void *items, size_t count, size_t size) {
    if (!count) {
        free(items);
        return NULL;
    }
    void *smaller = realloc(items, count * size);
    return smaller ? smaller : items;
}

/* In place, to spare a second array. */
static vec3 *narrow_positions(position *positions, size_t count, const double origin[3]) {
    for (size_t v = 0; v < count; v++) {
        const double *at = positions[v].at;
        vec3 p = {(float)(at[0] - origin[0]), (float)(at[1] - origin[1]), (float)(at[2] - origin[2])};
        if (isinf(p.x) || isinf(p.y) || isinf(p.z)) p = (vec3){NAN, NAN, NAN};
        memcpy((char *)positions + v * sizeof p, &p, sizeof p);
    }
    return shrink(positions, count, sizeof(vec3));
}

static void clear_non_finite_uvs(face_list *list) {
    for (size_t f = 0; f < list->uvs.count; f++)
        for (uv *at = list->uvs.items[f].corners, *end = at + 3; at < end; at++)
            if (!isfinite(at->u) || !isfinite(at->v)) *at = (uv){0, 0};
}

/* Takes the first `length` items out of a draft's array, or gives NULL if it has none. */
#define TAKE(target, array, length)                                                                                    \
    do {                                                                                                               \
        (target) = shrink((array).items, (array).count ? (length) : 0, sizeof *(array).items);                         \
        memset(&(array), 0, sizeof(array));                                                                            \
    } while (0)

static void move_arrays(draft *d, mesh *out) {
    out->vertex_count = (uint32_t)d->positions.count;
    out->face_count = (uint32_t)d->faces.triangles.count;
    out->positions = narrow_positions(d->positions.items, d->positions.count, out->origin);
    memset(&d->positions, 0, sizeof d->positions);
    TAKE(out->faces, d->faces.triangles, out->face_count);
    if (d->options.without_colour) return;
    if (d->colours.count) colours_extend(&d->colours, out->vertex_count);
    TAKE(out->vertex_colours, d->colours, out->vertex_count);
    TAKE(out->face_colours, d->faces.colours, out->face_count);
    if (out->material_count) TAKE(out->face_materials, d->faces.materials, out->face_count);
    if (!out->texture_count) return;
    clear_non_finite_uvs(&d->faces);
    TAKE(out->corner_uvs, d->faces.uvs, out->face_count);
}

bool draft_finish(draft *d, mesh *out) {
    if (!draft_check_limit(d, (double)d->positions.count, "vertices") ||
        !draft_check_limit(d, (double)d->faces.triangles.count, "triangles"))
        return false;
    face_list_complete(&d->faces);
    bool has_non_finite = mark_non_finite_vertices(d);
    if (!triangulate_concave_polygons(d)) return false;
    if (has_non_finite) drop_non_finite_faces(d);
    if (!check_not_empty(d) || !choose_origin(d, out->origin)) return false;
    if (!d->options.without_colour && !gather_materials(d, out)) return false;
    move_arrays(d, out);
    return true;
}
