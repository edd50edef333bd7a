/* All the runs of an experiment. */
#pragma once

#include "tools/simulator/run.h"

/* A *scene* is one model, link and camera. Its runs, one for each policy, stand together. */
typedef struct {
    const experiment *plan;
    run *runs;
    uint64_t *content_hashes; /* for each model */
    size_t run_count, scene_count;
} study;

/* Uses all cores, and gives the same results with any number of them. Free the study either way. */
bool study_run(study *out, const experiment *plan, const progress *listener, failure *why);
void study_free(study *results);

static inline const run *study_scene(const study *results, size_t scene) {
    return results->runs + scene * results->plan->policies.count;
}
