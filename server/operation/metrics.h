/* Counts for monitoring. They name no model and no client, so they need no token. */
#pragma once

#include "proto/reply.h"

#include <stdio.h>

enum { PLAN_BUCKETS = 10 };

typedef struct {
    uint64_t connections, models, models_loaded;
    uint64_t connections_total, completed_total, resumed_total, cameras_total;
    uint64_t sent_bytes_total, received_bytes_total, model_failures_total, log_dropped_total;
    uint64_t refusals[REFUSAL_COUNT];
    uint64_t plans[PLAN_BUCKETS];
    double plan_seconds;
} metrics;

const char *refusal_name(refusal cause);

/* `seconds` runs from wanting a plan to having it, queueing included. */
void metrics_count_plan(metrics *m, double seconds);

/* In Prometheus's text format. */
void metrics_print(const metrics *m, FILE *out);
