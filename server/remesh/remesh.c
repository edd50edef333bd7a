#include "server/remesh/remesh.h"

#include "common/system/memory.h"
#include "server/remesh/creases.h"
#include "server/remesh/simplify.h"

/* Simplification stops at this cost. A larger base costs bytes before the first picture, and saves them later. */
static const float BASE_COST = 1e-7f;
/* After a failure the cost falls by this factor, which about triples the base. */
static const float RETREAT_COST = 0.03f;

enum {
    /* The coarse levels are fitted to a copy of at most this many faces. */
    WORKING_FACES = 100000,
    /* A mesh or a part with no more faces than these shows its facets, and they cost less to send than to imitate. */
    VERBATIM_MESH_FACES = 1000,
    VERBATIM_PART_FACES = 12,
    /* Refinement gives up at this many triangles, plus so many for each of the input's. */
    SPARE_TRIANGLES = 600000,
    TRIANGLES_PER_FACE = 4,
};

struct remesher {
    remesh_options options;
    float input_edge, base_cost;
    shell verbatim;
    target *goal;    /* the rest of the input; NULL when there is none */
    target *working; /* a simpler copy of a large goal, or NULL */
    fitting fit;
    unsigned retreats;
};

static float mean_edge_length(const shell *s) {
    double sum = 0, count = 0;
    for (uint32_t half = 0; half < 3 * s->face_count; half++)
        if (shell_owns_edge(s, half)) sum += shell_edge_length(s, half), count++;
    return (float)(sum / count);
}

static shell select_flagged(const shell *from, const bool *flags, bool wanted) {
    uint32_t *faces = spatial_order(from), count = 0;
    for (uint32_t i = 0; i < from->face_count; i++)
        if (flags[faces[i]] == wanted) faces[count++] = faces[i];
    shell selected = shell_select(from, faces, count);
    free(faces);
    return selected;
}

static shell simplified(const shell *source, uint32_t faces, float cost) {
    simplifier *s = simplifier_create(source);
    simplifier_reduce(s, faces, cost);
    shell result = simplifier_extract(s);
    simplifier_free(s);
    return result;
}

/* Adds the flagged faces of `whole` to the verbatim ones, and makes the rest the goal. */
static void divide(remesher *r, shell whole, const bool *is_verbatim) {
    shell rest = select_flagged(&whole, is_verbatim, false);
    if (rest.face_count < whole.face_count) {
        shell kept = select_flagged(&whole, is_verbatim, true);
        shell_append(&r->verbatim, &kept);
        shell_free(&kept);
    }
    shell_free(&whole);
    target_free(r->goal);
    target_free(r->working);
    r->goal = r->working = NULL;
    if (!rest.face_count) {
        shell_free(&rest);
        return;
    }
    creases_find(&rest);
    if (rest.face_count > WORKING_FACES * 3 / 2) r->working = target_create(simplified(&rest, WORKING_FACES, INFINITY));
    r->goal = target_create(rest);
}

/* Flags the parts that have at most `small` faces or hold one of the `blamed` ones. */
static bool *flag_parts(const shell *s, uint32_t small, const index_array *blamed) {
    uint32_t *parts = allocate(s->face_count, sizeof *parts);
    uint32_t *sizes = allocate(shell_label_parts(s, parts), sizeof *sizes);
    for (uint32_t face = 0; face < s->face_count; face++) sizes[parts[face]]++;
    for (size_t i = 0; i < blamed->count; i++) sizes[parts[blamed->items[i]]] = 0;
    bool *flags = allocate(s->face_count, sizeof *flags);
    for (uint32_t face = 0; face < s->face_count; face++) flags[face] = sizes[parts[face]] <= small;
    free(parts);
    free(sizes);
    return flags;
}

remesher *remesher_create(manifold *input, remesh_options options) {
    shell whole = {input->vertex_count,      input->face_count, input->positions,
                   (uint32_t *)input->faces, input->opposite,   NULL};
    free(input->source_faces);
    *input = (manifold){0};
    remesher *r = allocate(1, sizeof *r);
    *r = (remesher){.options = options, .input_edge = mean_edge_length(&whole), .base_cost = BASE_COST};
    uint32_t small = whole.face_count <= VERBATIM_MESH_FACES ? VERBATIM_MESH_FACES : VERBATIM_PART_FACES;
    bool *flags = flag_parts(&whole, options.base_faces || options.levels ? 0 : small, &(index_array){0});
    divide(r, whole, flags);
    free(flags);
    return r;
}

void remesher_free(remesher *r) {
    if (!r) return;
    shell_free(&r->verbatim);
    target_free(r->goal);
    target_free(r->working);
    fitting_free(&r->fit);
    free(r);
}

float remesher_input_edge(const remesher *r) { return r->input_edge; }

bool remesher_begin(remesher *r, failure *why) {
    fitting_free(&r->fit);
    if (!r->goal)
        return semi_regular_init(&r->fit.mesh, &(shell){0}, &r->verbatim, why) &&
               semi_regular_quantise(&r->fit.mesh, why);
    const target *working = r->working && r->options.base_faces < WORKING_FACES ? r->working : r->goal;
    r->fit.max_level = r->options.levels ? r->options.levels : HIERARCHY_MAX_LEVEL;
    r->fit.max_triangles =
        SPARE_TRIANGLES + r->verbatim.face_count + (size_t)TRIANGLES_PER_FACE * r->goal->surface.face_count;
    shell coarse =
        simplified(&working->surface, r->options.base_faces, r->options.base_faces ? INFINITY : r->base_cost);
    bool ok = semi_regular_init(&r->fit.mesh, &coarse, &r->verbatim, why) && fit_parametrise(&r->fit, working, why);
    shell_free(&coarse);
    return ok;
}

fit_error remesher_refine(remesher *r, fit_error limit) {
    if (r->goal) fit_refine(&r->fit, r->goal, limit);
    return r->fit.error;
}

bool remesher_retreat(remesher *r) {
    if (!r->goal || r->options.base_faces || r->options.levels) return false;
    if (r->retreats++ == 0) {
        r->base_cost *= RETREAT_COST;
        return true;
    }
    shell whole = {0};
    shell_append(&whole, &r->goal->surface);
    bool *flags =
        flag_parts(&r->goal->surface, r->retreats == 2 && r->fit.blamed.count ? 0 : UINT32_MAX, &r->fit.blamed);
    divide(r, whole, flags);
    free(flags);
    return true;
}

semi_regular *remesher_mesh(remesher *r) { return &r->fit.mesh; }

double remesher_verbatim_share(const remesher *r) {
    if (!r->goal) return 1;
    double kept = shell_area(&r->verbatim);
    return kept / (kept + shell_area(&r->goal->surface));
}
