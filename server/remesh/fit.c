/* The fit comes down through the quantiser's steps as the stream will: at each, it splits the faces whose error is
 * worth a detail of that size, and then solves for all the details. */
#include "server/remesh/fit.h"

#include "common/system/memory.h"
#include "server/remesh/remap.h"
#include "server/remesh/solver.h"

#include <string.h>

/* Steps are in distance times root of area. The first and last bracket the rates at which pictures become good. */
static const float FIRST_STEP = 1.6e-4f;
static const float QUANTISING_STEP = 3e-5f;
static const float SETTLING_STEP = 4e-6f;
static const float REMAP_STEP = 5e-5f;
static const float MIN_AREA = 0.05f;
static const float COARSE_DRAG = 0.01f;
static const float FINE_DRAG = 0.1f;
static const float REMAP = 7;
static const float FAR = 8;
static const float MAX_FINE_STAGES = 10;
static const float MIN_GAIN = 0.92f;
static const float STEP_RATIO = 0.5f;
/* A face splits when its squared error exceeds this many squared steps. */
static const float SPLIT_ERROR = 0.1f;
/* What bits weigh against error. More makes the details sparser, and leaves more error to later stages. */
static const float NORMAL_PRICE = 0.6f;
static const float TANGENT_PRICE = 0.15f;
static const float FINE_NORMAL_PRICE = 0;
static const float FINE_TANGENT_PRICE = 0.1f;
static const float COARSE_NORMAL_LENGTH = 0;
static const float FINE_NORMAL_LENGTH = 0.5f;
static const float COARSE_ROUNDS = 5;
static const float COARSE_ITERATIONS = 8;
static const float FINE_ROUNDS = 2;
static const float FINE_ITERATIONS = 5;
static const float SAMPLES_PER_FACE = 3;
static const float MAX_COARSE_TRIANGLES = 60000;
/* One split leaves about this share of a face's squared error. */
static const float SPLIT_RESIDUE = 0.2f;
/* Refinement aims this far under its limit, so that it seldom needs one more stage for the last few percent. */
static const float AIM = 0.93f;

enum { ERROR_CLASSES = 512, CLASSES_PER_OCTAVE = 4 };

/* What stays the same while the hierarchy does. */
typedef struct {
    uint32_t *leaves;
    misfit errors;
} stage;

static stage stage_begin(const fitting *f, const target *goal, size_t min_samples) {
    stage s;
    target *fit = target_create(semi_regular_triangulate(&f->mesh, &s.leaves));
    size_t samples = (size_t)(SAMPLES_PER_FACE * (float)fit->surface.face_count);
    s.errors = misfit_create(fit, goal, samples > min_samples ? samples : min_samples, f->error.rms * f->error.rms);
    return s;
}

static void stage_end(stage *s) {
    target_free(s->errors.fit);
    misfit_free(&s->errors);
    free(s->leaves);
}

static void measure(fitting *f, stage *s, float normal_length, float drag) {
    misfit_update(&s->errors, normal_length, drag);
    f->error = (fit_error){(float)misfit_rms(&s->errors), sqrtf(s->errors.worst),
                           (float)sqrt(s->errors.normal_error / s->errors.area)};
    f->folds = s->errors.folds;
}

static void solve(fitting *f, stage *s, unsigned rounds, const solver_settings *settings) {
    basis b = basis_create(&f->mesh.levels);
    for (unsigned round = 0; round < rounds; round++) {
        measure(f, s, settings->normal_length, settings->sliding_drag);
        if (round == rounds / 2 && f->step < REMAP_STEP &&
            remap_faults(&s->errors, fmaxf(REMAP * f->error.rms, 12e-4f))) {
            must_fit(wavelet_analyse(&f->mesh.shape, &f->mesh.levels, s->errors.fit->surface.positions));
            target_refit(s->errors.fit);
            measure(f, s, settings->normal_length, settings->sliding_drag);
        }
        solver_step(&f->mesh, &b, &s->errors, settings);
        target_refit(s->errors.fit);
    }
    basis_free(&b);
    measure(f, s, 0, 0);
    /*TRACE*/
}

typedef struct {
    float error;         /* a leaf splits when its squared error is larger */
    float distance;      /* or when it is further than this from the goal somewhere */
    float normal_length; /* as for misfit_update */
} split_rule;

typedef struct {
    uint32_t face;
    float area, error, normal_error, worst;
} leaf_error;

/* Sums over the triangles of the leaf at `*triangle`, and moves past them. */
static leaf_error next_leaf(const stage *s, uint32_t *triangle) {
    const shell *fit = &s->errors.fit->surface;
    leaf_error leaf = {.face = s->leaves[*triangle]};
    for (; *triangle < fit->face_count && s->leaves[*triangle] == leaf.face; ++*triangle) {
        const face_misfit *part = &s->errors.faces[*triangle];
        leaf.area += shell_face_area(fit, *triangle);
        leaf.error += part->errors[0] > part->errors[1] ? part->errors[0] : part->errors[1];
        leaf.normal_error += part->normal_error;
        if (part->worst > leaf.worst) leaf.worst = part->worst;
    }
    return leaf;
}

static float leaf_score(const leaf_error *leaf, float normal_length) {
    return leaf->error + normal_length * normal_length * leaf->normal_error;
}

/* Returns whether any face split. A face much smaller than its distance needs to move, not to split. */
static bool split_leaves(fitting *f, const stage *s, split_rule rule) {
    hierarchy *h = &f->mesh.levels;
    size_t before = h->triangles;
    for (uint32_t triangle = 0; triangle < s->errors.fit->surface.face_count && h->triangles < f->max_triangles;) {
        leaf_error leaf = next_leaf(s, &triangle);
        unsigned level = h->faces.items[leaf.face].level;
        if (level >= f->max_level || level >= h->max_level || leaf.area < MIN_AREA * leaf.worst) continue;
        if (leaf_score(&leaf, rule.normal_length) > rule.error || leaf.worst > rule.distance * rule.distance)
            must_fit(hierarchy_split(h, leaf.face));
    }
    must_fit(wavelet_synthesise(&f->mesh.shape, h));
    return h->triangles > before;
}

static void split_base(fitting *f) {
    hierarchy *h = &f->mesh.levels;
    for (uint32_t face = 0; face < h->base_faces && f->max_level && h->max_level; face++)
        if (!f->mesh.verbatim[face]) must_fit(hierarchy_split(h, face));
    must_fit(wavelet_synthesise(&f->mesh.shape, h));
}

bool fit_parametrise(fitting *f, const target *goal, failure *why) {
    bool quantised = false;
    f->error.rms = 3e-3f;
    split_base(f);
    for (f->step = FIRST_STEP;; f->step *= STEP_RATIO) {
        stage s = stage_begin(f, goal, 8000);
        solve(f, &s, (unsigned)COARSE_ROUNDS,
              &(solver_settings){.step = f->step,
                                 .normal_price = NORMAL_PRICE,
                                 .tangent_price = TANGENT_PRICE,
                                 .sliding_drag = COARSE_DRAG,
                                 .normal_length = COARSE_NORMAL_LENGTH * f->error.rms,
                                 .iterations = (unsigned)COARSE_ITERATIONS});
        float next_step = f->step * STEP_RATIO;
        bool last = next_step < SETTLING_STEP || (float)f->mesh.levels.triangles > MAX_COARSE_TRIANGLES / 2;
        split_leaves(f, &s, (split_rule){SPLIT_ERROR * next_step * next_step, FAR * f->error.rms, 0});
        stage_end(&s);
        if (!quantised && (last || next_step < QUANTISING_STEP) && !(quantised = semi_regular_quantise(&f->mesh, why)))
            return false;
        if (last) break;
    }
    must_fit(ARRAY_EXTEND(&f->settled, f->mesh.shape.details.count));
    memcpy(f->settled.items, f->mesh.shape.details.items, f->settled.count * sizeof(vec3));
    return true;
}

static float class_floor(unsigned class) { return exp2f(-(float)(class + 1) / CLASSES_PER_OCTAVE); }

/* The highest threshold at which splitting is likely to bring both errors within the limit. */
static float choose_threshold(const fitting *f, const stage *s, fit_error limit, float normal_length) {
    double errors[ERROR_CLASSES] = {0}, normal_errors[ERROR_CLASSES] = {0}, error = 0, normal_error = 0;
    for (uint32_t triangle = 0; triangle < s->errors.fit->surface.face_count;) {
        leaf_error leaf = next_leaf(s, &triangle);
        float depth = -CLASSES_PER_OCTAVE * log2f(leaf_score(&leaf, normal_length) + 1e-37f);
        unsigned class = depth > 0 ? (unsigned)depth : 0;
        errors[class] += leaf.error, error += leaf.error;
        normal_errors[class] += leaf.normal_error, normal_error += leaf.normal_error;
    }
    double wanted = error * pow(AIM * limit.rms / f->error.rms, 2);
    double normal_wanted = normal_error * pow(AIM * limit.normal_rms / f->error.normal_rms, 2);
    double removable = error * (1 - SPLIT_RESIDUE) * 0.9, removed = 0;
    for (unsigned class = 0; class < ERROR_CLASSES; class ++) {
        if (!(error > wanted || normal_error > normal_wanted) || removed > removable) return 1.19f * class_floor(class);
        removed += errors[class] * (1 - SPLIT_RESIDUE);
        error -= errors[class] * (1 - SPLIT_RESIDUE);
        normal_error -= normal_errors[class] / 2;
    }
    return 0;
}

static void collect_faults(fitting *f, const stage *s, float distance) {
    const shell *fit = &s->errors.fit->surface;
    index_array faces = {0};
    for (uint32_t face = 0; face < fit->face_count; face++)
        if (s->errors.faces[face].worst > distance * distance) must_fit(ARRAY_PUSH(&faces, face));
    shell_free(&f->faults);
    if (faces.count) f->faults = shell_select(fit, faces.items, (uint32_t)faces.count);
    free(faces.items);
}

static float normal_length_for(fit_error limit) { return FINE_NORMAL_LENGTH * limit.rms / limit.normal_rms; }

static stage solve_finely(fitting *f, const target *goal, fit_error limit) {
    stage s = stage_begin(f, goal, 50000);
    f->step = fmaxf(f->step * STEP_RATIO, limit.rms / sqrtf((float)f->mesh.levels.vertices.count));
    solve(f, &s, (unsigned)FINE_ROUNDS,
          &(solver_settings){.step = f->step,
                             .normal_price = FINE_NORMAL_PRICE,
                             .tangent_price = FINE_TANGENT_PRICE,
                             .sliding_drag = FINE_DRAG,
                             .normal_length = normal_length_for(limit),
                             .settled = f->settled.items,
                             .settled_count = f->settled.count,
                             .iterations = (unsigned)FINE_ITERATIONS});
    return s;
}

static void split_toward(fitting *f, const stage *s, fit_error limit) {
    float normal_length = normal_length_for(limit);
    split_leaves(f, s,
                 (split_rule){choose_threshold(f, s, limit, normal_length), 0.6f * limit.hausdorff, normal_length});
}

static bool is_gaining(float error, float previous, float limit) {
    return error > limit && error < MIN_GAIN * previous;
}

void fit_refine(fitting *f, const target *goal, fit_error limit) {
    fit_error previous = {INFINITY, INFINITY, INFINITY};
    for (unsigned stages = 1;; stages++) {
        stage s = solve_finely(f, goal, limit);
        bool goes_on =
            stages < MAX_FINE_STAGES && (is_gaining(f->error.rms, previous.rms, limit.rms) ||
                                         is_gaining(f->error.hausdorff, previous.hausdorff, limit.hausdorff) ||
                                         is_gaining(f->error.normal_rms, previous.normal_rms, limit.normal_rms));
        previous = f->error;
        if (goes_on)
            split_toward(f, &s, limit);
        else
            collect_faults(f, &s, limit.hausdorff);
        stage_end(&s);
        if (!goes_on) return;
    }
}

void fitting_free(fitting *f) {
    semi_regular_free(&f->mesh);
    free(f->settled.items);
    shell_free(&f->faults);
    *f = (fitting){0};
}
