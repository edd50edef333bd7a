#include "server/remesh/remesh.h"

#include "common/system/memory.h"
#include "server/remesh/creases.h"
#include "server/remesh/simplify.h"

/* Simplification stops at this cost. A larger base costs bytes before the first picture, and saves them later. */
static const float BASE_COST = 4e-6f;
/* Where the fit failed, the next base counts errors this many times more, as far as this distance from the fault. */
static const float FAULT_EMPHASIS = 100;
static const float FAULT_REACH = 0.008f;
/* A small mesh whose fit stalls above this is ragged all over, and a few more base faces would not help. */
static const float RAGGED_RMS = 2e-4f;

enum {
    /* The coarse levels are fitted to a copy of at most this many faces. */
    WORKING_FACES = 100000,
    /* A mesh or a part with no more faces than these shows its facets, and they cost less to send than to imitate. */
    VERBATIM_MESH_FACES = 1000,
    VERBATIM_PART_FACES = 12,
    /* How many retreats add base faces, before parts are kept verbatim. */
    EMPHASES = 3,
    /* Emphasis adds at most this many faces to the base. */
    MAX_EXTRA_FACES = 2000,
    /* A mesh whose base would keep more than one face in so many stays verbatim. */
    MIN_REDUCTION = 6,
    SMALL_MESH_FACES = 50000,
    /* Refinement gives up at this many triangles, plus so many for each of the input's. */
    SPARE_TRIANGLES = 800000,
    TRIANGLES_PER_FACE = 4,
};

struct remesher {
    remesh_options options;
    float input_edge;
    float *emphasis;     /* for each vertex of the working surface, once a fit has failed */
    uint32_t plain_base; /* the faces of the base without it */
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

static shell simplified(const shell *source, const locator *original, const float *emphasis, uint32_t max_faces,
                        float cost) {
    simplifier *s = simplifier_create(source, emphasis, original);
    simplifier_reduce(s, 0, cost);
    simplifier_reduce(s, max_faces, INFINITY);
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
    free(r->emphasis);
    r->goal = r->working = NULL;
    r->emphasis = NULL;
    if (!rest.face_count) {
        shell_free(&rest);
        return;
    }
    creases_find(&rest);
    if (rest.face_count > WORKING_FACES * 3 / 2)
        r->working = target_create(simplified(&rest, NULL, NULL, WORKING_FACES, 0));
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
    *r = (remesher){.options = options, .input_edge = mean_edge_length(&whole)};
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
    free(r->emphasis);
    free(r);
}

float remesher_input_edge(const remesher *r) { return r->input_edge; }

static const target *working_target(const remesher *r) {
    return r->working && r->options.base_faces < WORKING_FACES ? r->working : r->goal;
}

static bool has_fixed_layout(const remesher *r) { return r->options.base_faces || r->options.levels; }

static void emphasise_faults(remesher *r) {
    const shell *working = &working_target(r)->surface;
    if (!r->emphasis) {
        r->emphasis = allocate(working->vertex_count, sizeof *r->emphasis);
        for (uint32_t vertex = 0; vertex < working->vertex_count; vertex++) r->emphasis[vertex] = 1;
    }
    locator faults = locator_create(&r->fit.faults);
    for (uint32_t vertex = 0; vertex < working->vertex_count; vertex++)
        if (locator_find_within(&faults, working->positions[vertex], FAULT_REACH).face != NO_INDEX)
            r->emphasis[vertex] *= FAULT_EMPHASIS;
    locator_free(&faults);
}

/* Keeps the parts near the fit's faults as they are, or else all parts. */
static void keep_verbatim(remesher *r, bool all) {
    index_array blamed = {0};
    location found = {0};
    for (uint32_t face = 0; face < r->fit.faults.face_count; face++) {
        found =
            locator_find(&r->goal->faces, &(locator_query){.point = shell_centroid(&r->fit.faults, face)}, found.face);
        must_fit(ARRAY_PUSH(&blamed, found.face));
    }
    bool *flags = flag_parts(&r->goal->surface, all ? UINT32_MAX : 0, &blamed);
    shell whole = {0};
    shell_append(&whole, &r->goal->surface);
    divide(r, whole, flags);
    free(flags);
    free(blamed.items);
}

static shell make_base(remesher *r) {
    const shell *working = &working_target(r)->surface;
    if (r->options.base_faces)
        return simplified(working, &working_target(r)->faces, r->emphasis, r->options.base_faces, 0);
    shell coarse = simplified(working, &working_target(r)->faces, r->emphasis,
                              r->emphasis ? r->plain_base + MAX_EXTRA_FACES : UINT32_MAX, BASE_COST);
    if (!r->emphasis) r->plain_base = coarse.face_count;
    return coarse;
}

static bool is_worth_remeshing(const remesher *r) {
    uint32_t faces = r->goal->surface.face_count;
    return has_fixed_layout(r) || faces > SMALL_MESH_FACES || faces > MIN_REDUCTION * r->plain_base;
}

bool remesher_begin(remesher *r, failure *why) {
    fitting_free(&r->fit);
    shell coarse = r->goal ? make_base(r) : (shell){0};
    if (r->goal && !is_worth_remeshing(r)) {
        shell_free(&coarse);
        keep_verbatim(r, true);
    }
    bool ok = semi_regular_init(&r->fit.mesh, &coarse, &r->verbatim, why);
    shell_free(&coarse);
    if (!ok || !r->goal) return ok && semi_regular_quantise(&r->fit.mesh, why);
    r->fit.max_level = r->options.levels ? r->options.levels : HIERARCHY_MAX_LEVEL;
    r->fit.max_triangles =
        SPARE_TRIANGLES + r->verbatim.face_count + (size_t)TRIANGLES_PER_FACE * r->goal->surface.face_count;
    return fit_parametrise(&r->fit, working_target(r), why);
}

fit_error remesher_refine(remesher *r, fit_error limit, float max_rms) {
    if (r->goal) fit_refine(&r->fit, r->goal, limit, max_rms);
    return r->fit.error;
}

bool remesher_can_retreat(const remesher *r) { return r->goal && !has_fixed_layout(r); }

void remesher_retreat(remesher *r) {
    bool has_faults = r->fit.faults.face_count;
    if (r->goal->surface.face_count <= SMALL_MESH_FACES && r->fit.error.rms > RAGGED_RMS && r->retreats < EMPHASES)
        r->retreats = EMPHASES;
    if (r->retreats < EMPHASES && has_faults)
        emphasise_faults(r);
    else
        keep_verbatim(r, r->retreats > EMPHASES || !has_faults);
    r->retreats++;
}

semi_regular *remesher_mesh(remesher *r) { return &r->fit.mesh; }

double remesher_verbatim_share(const remesher *r) {
    if (!r->goal) return 1;
    double kept = shell_area(&r->verbatim);
    return kept / (kept + shell_area(&r->goal->surface));
}
