#include "tools/simulator/run.h"

#include "common/measure/picture.h"
#include "common/system/memory.h"
#include "tools/simulator/statistics.h"
#include "tools/simulator/transfer.h"

/* Bytes grow by this factor from one sample to the next: four samples to a doubling. */
static const double BYTE_STEP = 1.189207115002721;

/* Under a camera that stands still, a tick of the clock is sampled only if the bytes have grown by this factor. */
static const double NOTICEABLE_GROWTH = 1.05;

/* The bytes that a quality takes are found to within this factor, or to the increment. */
static const double QUALITY_PRECISION = 1.03;

enum {
    SAMPLES_PER_DISTANCE = DISTANCE_SAMPLES / 10,
    PICTURE_SIDE = 320,
};

/* The client's mesh at some number of bytes. */
typedef struct {
    uint64_t bytes;
    mesh shape;
    surface placed;
    vec3 *normals;
    distances apart;
} snapshot;

typedef struct {
    const run_settings *settings;
    run *result;
    transfer *stream;
    rest_array rests;
    size_t ticks, rests_begun, pictures_taken;
    const camera *sampled_view, *pictured_view;
    snapshot held;
    const camera *expected_view;
    sight expected;
} observer;

static bool measures_any(const experiment *plan, measure first, measure last) {
    for (measure kind = first; kind <= last; kind++)
        if (plan->measures[kind]) return true;
    return false;
}

static void snapshot_free(snapshot *held) {
    free(held->normals);
    surface_free(&held->placed);
    mesh_free(&held->shape);
    *held = (snapshot){0};
}

static bool update_snapshot(observer *o, failure *why) {
    snapshot *held = &o->held;
    uint64_t bytes = transfer_status(o->stream).held_bytes;
    if (held->bytes == bytes) return true;
    snapshot_free(held);
    if (!transfer_extract(o->stream, &held->shape, why)) return false;
    const surface *original = reference_surface(o->settings->studied->truth);
    held->bytes = bytes;
    held->placed = surface_create(&held->shape, &original->frame);
    held->normals = render_vertex_normals(&held->placed);
    held->apart = (distances){NAN, NAN};
    return true;
}

static const camera *current_view(const observer *o) {
    return camera_track_at(o->settings->cameras, transfer_now(o->stream));
}

static bool same_view(const camera *a, const camera *b) { return a && b ? camera_equal(a, b) : a == b; }

static void measure_view(observer *o, const camera *view, double values[MEASURE_COUNT]) {
    const subject *studied = o->settings->studied;
    if (!same_view(o->expected_view, view)) {
        sight_free(&o->expected);
        o->expected = sight_render(reference_surface(studied->truth), reference_normals(studied->truth), view);
        o->expected_view = view;
    }
    sight seen = sight_render(&o->held.placed, o->held.normals, view);
    values[MEASURE_PSNR] = normal_psnr(sight_normal_error(&o->expected, &seen, NULL));
    values[MEASURE_COLOUR_PSNR] = sight_colour_psnr(&o->expected, &seen);
    if (o->settings->plan->measures[MEASURE_SALIENT_PSNR]) {
        float *weights = subject_pixel_saliency(studied, view, &o->expected, &o->held.placed, &seen);
        values[MEASURE_SALIENT_PSNR] = normal_psnr(sight_normal_error(&o->expected, &seen, weights));
        free(weights);
    }
    sight_free(&seen);
}

static bool take_sample(observer *o, failure *why) {
    const experiment *plan = o->settings->plan;
    const camera *view = current_view(o);
    salmesh_status status = transfer_status(o->stream);
    sample next = {transfer_now(o->stream), (double)status.bytes, (double)status.triangles, {0}, false};
    double values[MEASURE_COUNT] = {transfer_estimated_rms(o->stream), NAN, NAN, NAN, NAN, NAN};
    if (measures_any(plan, MEASURE_RMS, MEASURE_COLOUR_PSNR) && !update_snapshot(o, why)) return false;
    if (measures_any(plan, MEASURE_RMS, MEASURE_HAUSDORFF) && isnan(o->held.apart.rms))
        o->held.apart =
            distances_between(reference_surface(o->settings->studied->truth), &o->held.placed, SAMPLES_PER_DISTANCE);
    values[MEASURE_RMS] = o->held.apart.rms, values[MEASURE_HAUSDORFF] = o->held.apart.hausdorff;
    if (view && measures_any(plan, MEASURE_PSNR, MEASURE_COLOUR_PSNR)) measure_view(o, view, values);
    for (measure kind = 0; kind < MEASURE_COUNT; kind++) next.values[kind] = plan->measures[kind] ? values[kind] : NAN;
    next.view_moved = o->result->samples.count && !same_view(o->sampled_view, view);
    o->sampled_view = view;
    must_fit(ARRAY_PUSH(&o->result->samples, next));
    return true;
}

static image small_picture(const mesh *m, const camera *view) {
    camera small = *view;
    double scale = PICTURE_SIDE / fmax(view->width, view->height);
    small.width = (uint32_t)ceil(view->width * scale), small.height = (uint32_t)ceil(view->height * scale);
    return picture_render(m, &small);
}

/* Policies reach a byte count at slightly different times. So that their pictures compare, all use the camera of the
 * earliest time at which the link could have brought it. */
static const camera *picture_view(const observer *o, double bytes) {
    const link_model *down = &o->settings->link->down;
    const camera_track *cameras = o->settings->cameras;
    const camera *view = camera_track_at(cameras, down->round_trip + trace_time_to_carry(down->rate, bytes));
    return view ? view : &cameras->items[0].view;
}

static bool take_picture(observer *o, failure *why) {
    size_t index = o->pictures_taken++;
    if (!transfer_status(o->stream).triangles) return true;
    if (!update_snapshot(o, why)) return false;
    double values[MEASURE_COUNT];
    o->pictured_view = picture_view(o, o->settings->plan->pictures[index]);
    measure_view(o, o->pictured_view, values);
    o->result->pictures[index] = small_picture(&o->held.shape, o->pictured_view);
    o->result->picture_psnr[index] = values[MEASURE_PSNR];
    return true;
}

/* When to look next */

static double next_rest_start(const observer *o) {
    return o->rests_begun < o->rests.count ? o->rests.items[o->rests_begun].start : INFINITY;
}

static double next_tick(const observer *o) {
    return fmin((double)(o->ticks + 1) * o->settings->plan->interval, o->settings->plan->seconds);
}

static double next_picture_bytes(const observer *o) {
    const experiment *plan = o->settings->plan;
    return o->pictures_taken < plan->picture_count ? plan->pictures[o->pictures_taken] : INFINITY;
}

/* Every run uses the same marks, so that policies can be compared at equal bytes. */
static double next_byte_mark(const observer *o) {
    salmesh_status status = transfer_status(o->stream);
    if (!status.triangles) return (double)status.bytes + 1;
    double step = floor(log((double)status.bytes + 0.5) / log(BYTE_STEP)) + 1;
    return fmin(round(pow(BYTE_STEP, step)), next_picture_bytes(o));
}

static bool is_worth_a_sample(const observer *o, double byte_mark) {
    salmesh_status status = transfer_status(o->stream);
    const sample_array *samples = &o->result->samples;
    if (!status.triangles || !samples->count) return status.triangles;
    double bytes = (double)status.bytes, before = samples->items[samples->count - 1].bytes;
    return bytes >= fmin(byte_mark, before * NOTICEABLE_GROWTH) || !same_view(o->sampled_view, current_view(o)) ||
           (bytes > before && status.state == SALMESH_COMPLETE) ||
           transfer_now(o->stream) >= o->settings->plan->seconds;
}

static bool observe_to_the_end(observer *o, failure *why) {
    for (double end = o->settings->plan->seconds, now = 0; now < end;) {
        double byte_mark = next_byte_mark(o);
        uint64_t bytes = (uint64_t)ceil(byte_mark);
        if (!transfer_run(o->stream, fmin(next_tick(o), next_rest_start(o)), bytes, why)) return false;
        now = transfer_now(o->stream);
        if (now >= next_tick(o)) o->ticks++;
        if (now >= next_rest_start(o)) o->rests_begun++;
        if (is_worth_a_sample(o, byte_mark) && !take_sample(o, why)) return false;
        while ((double)transfer_status(o->stream).bytes >= next_picture_bytes(o))
            if (!take_picture(o, why)) return false;
        progress_report(&o->settings->listener, "simulating", now / end);
    }
    return true;
}

static void sum_up(const observer *o) {
    const experiment *plan = o->settings->plan;
    run *result = o->result;
    salmesh_status status = transfer_status(o->stream);
    result->bytes = (double)status.bytes;
    result->complete_seconds = status.state == SALMESH_COMPLETE ? transfer_last_arrival(o->stream) : NAN;
    result->mean_psnr = mean_over_time(&result->samples, MEASURE_PSNR);
    result->turns = o->rests.count;
    const rest_array *rests = run_has_measure(result, MEASURE_PSNR) ? &o->rests : &(rest_array){0};
    for (size_t i = 0; i < plan->quality_count; i++)
        measure_recovery(&result->qualities[i], &result->samples, rests, plan->qualities[i]);
    if (o->pictured_view && o->settings->policy == plan->policies.items[plan->baseline])
        result->original_picture = small_picture(&o->settings->studied->original, o->pictured_view);
}

/* Goes through the increments between two samples, up to the first that gives the quality. */
static bool find_increment(observer *o, const sample *before, const sample *after, double quality, quality_figures *out,
                           failure *why) {
    if (!transfer_run(o->stream, INFINITY, (uint64_t)before->bytes, why)) return false;
    salmesh_status status = transfer_status(o->stream);
    for (double measured = before->bytes; (double)status.bytes < after->bytes;) {
        uint64_t held = status.held_bytes;
        if (!transfer_run(o->stream, INFINITY, status.bytes + 1, why)) return false;
        status = transfer_status(o->stream);
        if (status.held_bytes == held) continue;
        out->seconds = transfer_now(o->stream), out->bytes = (double)status.bytes;
        if (out->bytes < measured * QUALITY_PRECISION) continue;
        double values[MEASURE_COUNT];
        if (!update_snapshot(o, why)) return false;
        measure_view(o, current_view(o), values);
        if (values[MEASURE_PSNR] >= quality) break;
        measured = out->bytes;
    }
    return true;
}

static bool restart(observer *o, failure *why) {
    const run_settings *settings = o->settings;
    transfer_settings wiring = {.source = settings->studied->source,
                                .policy = settings->policy,
                                .down = &settings->link->down,
                                .up = &settings->link->up,
                                .cameras = settings->cameras,
                                .seed = settings->plan->seed};
    transfer_free(o->stream);
    o->stream = transfer_start(&wiring, why);
    return o->stream;
}

/* Quality comes in steps, which the samples are too far apart to show. A run repeats exactly, so it is played again. */
static bool time_qualities(observer *o, failure *why) {
    const experiment *plan = o->settings->plan;
    const sample_array *samples = &o->result->samples;
    for (size_t i = 0; i < plan->quality_count; i++) {
        quality_figures *figures = &o->result->qualities[i];
        const sample *first = first_with_quality(samples, plan->qualities[i], 0, INFINITY);
        figures->seconds = first ? first->seconds : NAN, figures->bytes = first ? first->bytes : NAN;
        if (!first || first == samples->items || first->view_moved) continue;
        if ((double)transfer_status(o->stream).bytes > first[-1].bytes && !restart(o, why)) return false;
        if (!find_increment(o, first - 1, first, plan->qualities[i], figures, why)) return false;
    }
    return true;
}

bool run_simulate(run *out, const run_settings *settings, failure *why) {
    observer o = {.settings = settings, .result = out, .rests = find_rests(settings->cameras, settings->plan->seconds)};
    bool ok = restart(&o, why) && observe_to_the_end(&o, why);
    if (ok) sum_up(&o);
    ok = ok && time_qualities(&o, why);
    sight_free(&o.expected);
    snapshot_free(&o.held);
    free(o.rests.items);
    transfer_free(o.stream);
    return ok;
}

void run_free(run *r) {
    for (int i = 0; i < MAX_PICTURES; i++) free(r->pictures[i].pixels);
    free(r->original_picture.pixels);
    free(r->samples.items);
}

bool run_has_measure(const run *r, measure kind) {
    return r->samples.count && !isnan(r->samples.items[r->samples.count - 1].values[kind]);
}

bool run_view_moves(const run *r) {
    for (size_t i = 0; i < r->samples.count; i++)
        if (r->samples.items[i].view_moved) return true;
    return false;
}
