/* A link's rate over time: fixed, or recorded. */
#pragma once

#include "common/base/array.h"
#include "common/base/failure.h"

typedef struct {
    double start, rate; /* seconds, and bytes a second from then until the next step */
    double carried;     /* bytes before `start` */
} rate_step;

/* The first step starts at 0. Free `steps.items`. */
typedef struct {
    ARRAY(rate_step) steps;
    double period; /* after which it repeats; 0 when the last step holds for ever */
} rate_trace;

rate_trace trace_fixed(double bytes_per_second);

/* Mahimahi's format (a line for each 1500 bytes, with its time in milliseconds; it repeats), or a CSV of time and rate
 * (the last rate holds). `text` ends with a NUL and is overwritten. Free the trace either way. */
bool trace_parse(rate_trace *trace, char *text, size_t size, failure *why);
bool trace_read(rate_trace *trace, const char *path, failure *why);

/* The bytes that the link can carry from time 0 to `seconds`. */
double trace_carried(const rate_trace *trace, double seconds);

/* The first time at which trace_carried reaches `bytes`, or INFINITY. */
double trace_time_to_carry(const rate_trace *trace, double bytes);
