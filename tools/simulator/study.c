#include "tools/simulator/study.h"

#include "common/system/memory.h"
#include "common/system/parallel.h"
#include "tools/simulator/statistics.h"

#include <pthread.h>

/* Of a model's part of the progress bar. */
static const double LOADING_SHARE = 0.25;

/* The runs of one model. */
typedef struct {
    const experiment *plan;
    size_t model_index, run_count;
    subject studied;
    camera_track *tracks; /* for each of the experiment's cameras */
    run *runs;
    const progress *listener;
    pthread_mutex_t lock; /* for the listener and what follows */
    double runs_done;
    failure *why;
    bool failed;
} batch;

static void report_batch(const batch *b, const char *stage, double fraction) {
    progress_report(b->listener, stage, ((double)b->model_index + fraction) / (double)b->plan->models.count);
}

static void report_loading(void *context, const char *stage, double fraction) {
    report_batch(context, stage, LOADING_SHARE * fraction);
}

typedef struct {
    batch *of;
    double fraction;
} run_progress;

static void report_run(void *context, const char *stage, double fraction) {
    run_progress *so_far = context;
    batch *b = so_far->of;
    pthread_mutex_lock(&b->lock);
    b->runs_done += fraction - so_far->fraction;
    so_far->fraction = fraction;
    report_batch(b, stage, LOADING_SHARE + (1 - LOADING_SHARE) * b->runs_done / (double)b->run_count);
    pthread_mutex_unlock(&b->lock);
}

static bool needs_original(const experiment *plan) {
    bool needed = plan->picture_count;
    for (measure kind = MEASURE_RMS; kind < MEASURE_COUNT; kind++) needed |= plan->measures[kind];
    for (size_t i = 0; i < plan->cameras.count; i++) needed |= plan->cameras.items[i].source == CAMERA_FROM_VIEW;
    return needed;
}

static bool load_subject(batch *b, failure *why) {
    const model_entry *entry = &b->plan->models.items[b->model_index];
    if (!subject_load(&b->studied, entry->file, &(progress){report_loading, b}, why)) return false;
    if (needs_original(b->plan) && !subject_load_original(&b->studied, entry->original, why)) return false;
    if (b->plan->measures[MEASURE_SALIENT_PSNR]) subject_map_saliency(&b->studied);
    return true;
}

static camera_track make_track(const batch *b, const camera_entry *entry) {
    const model_summary *summary = model_summarise(b->studied.packed);
    camera_track track = {0};
    if (entry->source == CAMERA_FROM_PATH)
        track = camera_path_track(entry->path, summary->low, summary->high, b->plan->seconds, entry->seed);
    if (entry->source == CAMERA_FROM_VIEW)
        must_fit(ARRAY_PUSH(&track, (timed_camera){0, reference_standard_view(b->studied.truth, entry->view)}));
    for (size_t i = 0; i < entry->recorded.count; i++) must_fit(ARRAY_PUSH(&track, entry->recorded.items[i]));
    for (size_t i = 0; b->plan->width && i < track.count; i++)
        track.items[i].view.width = b->plan->width, track.items[i].view.height = b->plan->height;
    return track;
}

static void simulate_one(void *context, size_t index, size_t end) {
    (void)end;
    batch *b = context;
    const experiment *plan = b->plan;
    size_t scene = index / plan->policies.count, camera_index = scene % plan->cameras.count;
    run_settings settings = {.plan = plan,
                             .studied = &b->studied,
                             .link = &plan->links.items[scene / plan->cameras.count],
                             .cameras = &b->tracks[camera_index],
                             .policy = plan->policies.items[index % plan->policies.count],
                             .listener = {report_run, &(run_progress){b, 0}}};
    run *r = &b->runs[index];
    *r = (run){.model = plan->models.items[b->model_index].name,
               .link = settings.link->name,
               .camera = plan->cameras.items[camera_index].name,
               .policy = settings.policy};
    failure cause;
    if (run_simulate(r, &settings, &cause)) return;
    pthread_mutex_lock(&b->lock);
    b->failed = true;
    failure_set(b->why, "%s over %s, camera %s, policy %s: %s", r->model, r->link, r->camera, r->policy, cause.message);
    pthread_mutex_unlock(&b->lock);
}

static bool simulate_batch(batch *b) {
    size_t cameras = b->plan->cameras.count;
    b->tracks = allocate(cameras, sizeof *b->tracks);
    for (size_t i = 0; i < cameras; i++) b->tracks[i] = make_track(b, &b->plan->cameras.items[i]);
    parallel_for(b->run_count, 1, simulate_one, b);
    for (size_t i = 0; i < cameras; i++) free(b->tracks[i].items);
    free(b->tracks);
    return !b->failed;
}

static void compare_with_baseline(study *results) {
    size_t policies = results->plan->policies.count;
    for (size_t i = 0; i < results->run_count; i++) {
        run *r = &results->runs[i];
        const run *baseline = study_scene(results, i / policies) + results->plan->baseline;
        for (measure kind = 0; kind < MEASURE_COUNT; kind++)
            r->bd_rates[kind] = bjontegaard_rate(&r->samples, &baseline->samples, kind);
    }
}

bool study_run(study *out, const experiment *plan, const progress *listener, failure *why) {
    size_t scenes = plan->links.count * plan->cameras.count, runs = scenes * plan->policies.count;
    *out = (study){.plan = plan, .run_count = plan->models.count * runs, .scene_count = plan->models.count * scenes};
    out->runs = allocate(out->run_count, sizeof *out->runs);
    out->content_hashes = allocate(plan->models.count, sizeof *out->content_hashes);
    for (size_t i = 0; i < plan->models.count; i++) {
        batch b = {.plan = plan,
                   .model_index = i,
                   .run_count = runs,
                   .runs = out->runs + i * runs,
                   .listener = listener,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .why = why};
        bool ok = load_subject(&b, why) && simulate_batch(&b);
        if (ok) out->content_hashes[i] = model_summarise(b.studied.packed)->content_hash;
        subject_free(&b.studied);
        if (!ok) return false;
    }
    compare_with_baseline(out);
    return true;
}

void study_free(study *results) {
    for (size_t i = 0; i < results->run_count; i++) run_free(&results->runs[i]);
    free(results->runs);
    free(results->content_hashes);
}
