#include "common/measure/distance.h"

#include "common/system/memory.h"
#include "common/system/parallel.h"

enum { SAMPLES_PER_TASK = 4096 };

/* Steps of the R2 sequence (the plastic number's inverse powers), which spreads points evenly over a square. */
static const double STEP_U = 0.7548776662466927, STEP_V = 0.5698402909980532;

typedef struct {
    double squares, worst;
} tally;

typedef struct {
    const surface *from, *to;
    const double *area_through; /* for each face, its area and that of those before it */
    double area_per_sample;
    tally *tallies;
} sampling;

static double *accumulate_areas(const surface *s) {
    double *through = allocate(s->source->face_count, sizeof *through), sum = 0;
    for (uint32_t f = 0; f < s->source->face_count; f++) through[f] = sum += vec3_length(surface_area_normal(s, f));
    return through;
}

static uint32_t face_at_area(const sampling *job, uint32_t first, double area) {
    uint32_t last = job->from->source->face_count - 1;
    if (job->area_through[first] > area) return first;
    while (first < last) {
        uint32_t middle = first + (last - first) / 2;
        if (job->area_through[middle] > area)
            last = middle;
        else
            first = middle + 1;
    }
    return first;
}

static surface_point spread_over_face(uint32_t face, size_t sample) {
    double u = 0.5 + (double)sample * STEP_U, v = 0.5 + (double)sample * STEP_V;
    u -= (double)(size_t)u, v -= (double)(size_t)v;
    if (u + v > 1) u = 1 - u, v = 1 - v;
    return (surface_point){face, (float)u, (float)v};
}

static void measure_samples(void *context, size_t begin, size_t end) {
    const sampling *job = context;
    tally sum = {0};
    uint32_t face = 0, hint = NO_INDEX;
    for (size_t i = begin; i < end; i++) {
        face = face_at_area(job, face, ((double)i + 0.5) * job->area_per_sample);
        vec3 point = surface_blend(job->from->source, job->from->positions, spread_over_face(face, i));
        surface_match match = surface_closest(job->to, point, hint);
        hint = match.at.face;
        sum.squares += (double)match.distance * match.distance;
        if (match.distance > sum.worst) sum.worst = match.distance;
    }
    job->tallies[begin / SAMPLES_PER_TASK] = sum;
}

/* In the frame's units. */
static distances directed_distances(const surface *from, const surface *to, size_t samples) {
    uint32_t faces = from->source->face_count;
    double *area_through = accumulate_areas(from), area = faces ? area_through[faces - 1] : 0;
    size_t tasks = (samples + SAMPLES_PER_TASK - 1) / SAMPLES_PER_TASK;
    surface indexed = *to;
    if (!to->scene) surface_build_tree(&indexed, true);
    sampling job = {from, &indexed, area_through, area / (double)samples, allocate(tasks, sizeof(tally))};
    if (area > 0 && isfinite(area))
        parallel_for(samples, SAMPLES_PER_TASK, measure_samples, &job);
    else
        job.tallies[0] = (tally){INFINITY, INFINITY};
    tally all = {0};
    for (size_t t = 0; t < tasks; t++) {
        all.squares += job.tallies[t].squares;
        all.worst = fmax(all.worst, job.tallies[t].worst);
    }
    if (!to->scene) surface_drop_tree(&indexed);
    free(job.tallies);
    free(area_through);
    return (distances){sqrt(all.squares / (double)samples), all.worst};
}

distances distances_between(const surface *original, const surface *other, size_t samples) {
    double unit = 1e-4 * surface_unit_frame(original->source).scale / original->frame.scale;
    distances there = directed_distances(original, other, samples), back = directed_distances(other, original, samples);
    return (distances){fmax(there.rms, back.rms) / unit, fmax(there.hausdorff, back.hausdorff) / unit};
}
