#include "server/operation/metrics.h"

#include <inttypes.h>
#include <string.h>

static const double plan_bounds[PLAN_BUCKETS - 1] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1};

const char *refusal_name(refusal cause) {
    static const char *const names[REFUSAL_COUNT] = {
        [REFUSAL_PROTOCOL] = "protocol",
        [REFUSAL_TOKEN] = "token",
        [REFUSAL_UNKNOWN_MODEL] = "unknown_model",
        [REFUSAL_BROKEN_MODEL] = "broken_model",
        [REFUSAL_TIMEOUT] = "timeout",
        [REFUSAL_BUSY] = "busy",
        [REFUSAL_STOPPING] = "stopping",
    };
    return names[cause];
}

void metrics_count_plan(metrics *m, double seconds) {
    size_t bucket = 0;
    while (bucket < PLAN_BUCKETS - 1 && seconds > plan_bounds[bucket]) bucket++;
    m->plans[bucket]++;
    m->plan_seconds += seconds;
}

static void describe(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP salmesh_%s %s\n# TYPE salmesh_%s %s\n", name, help, name, type);
}

static void print_value(FILE *out, const char *name, uint64_t value, const char *help) {
    describe(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    fprintf(out, "salmesh_%s %" PRIu64 "\n", name, value);
}

static void print_plans(const metrics *m, FILE *out) {
    describe(out, "plan_seconds", "histogram", "Time from wanting a plan for a camera to having it.");
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < PLAN_BUCKETS - 1; bucket++) {
        count += m->plans[bucket];
        fprintf(out, "salmesh_plan_seconds_bucket{le=\"%g\"} %" PRIu64 "\n", plan_bounds[bucket], count);
    }
    count += m->plans[PLAN_BUCKETS - 1];
    fprintf(out, "salmesh_plan_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n", count);
    fprintf(out, "salmesh_plan_seconds_sum %.6f\nsalmesh_plan_seconds_count %" PRIu64 "\n", m->plan_seconds, count);
}

void metrics_print(const metrics *m, FILE *out) {
#define PRINT(name, help) print_value(out, #name, m->name, help)
    PRINT(connections, "Open stream connections.");
    PRINT(models, "Models on offer.");
    PRINT(models_loaded, "Models in memory, replaced ones that still have clients included.");
    PRINT(connections_total, "Stream connections accepted.");
    PRINT(completed_total, "Closed connections that got their whole model.");
    PRINT(resumed_total, "Closed connections that resumed an earlier one.");
    PRINT(cameras_total, "Cameras received on closed connections.");
    PRINT(sent_bytes_total, "Stream bytes sent.");
    PRINT(received_bytes_total, "Stream bytes received.");
    PRINT(model_failures_total, "Files that could not be packed or loaded.");
    PRINT(log_dropped_total, "Log lines lost to a slow reader.");
#undef PRINT
    describe(out, "refusals_total", "counter", "Connections ended with a refusal.");
    for (int cause = 0; cause < REFUSAL_COUNT; cause++)
        fprintf(out, "salmesh_refusals_total{cause=\"%s\"} %" PRIu64 "\n", refusal_name(cause), m->refusals[cause]);
    print_plans(m, out);
}
