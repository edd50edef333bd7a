/* How long work tells its caller where it stands. */
#pragma once

typedef struct {
    void (*report)(void *context, const char *stage, double fraction); /* may be NULL */
    void *context;
} progress;

/* `fraction` is of the whole job, from 0 to 1. */
static inline void progress_report(const progress *listener, const char *stage, double fraction) {
    if (listener && listener->report) listener->report(listener->context, stage, fraction);
}
