/* Figures that sum up a run's samples. */
#pragma once

#include "tools/simulator/run.h"

/* The rests of a second or more that follow a move and start before `seconds`. Free the items. */
rest_array find_rests(const camera_track *cameras, double seconds);

/* The first sample in the span of time whose PSNR reaches `quality`, or NULL. */
const sample *first_with_quality(const sample_array *samples, double quality, double start, double end);

/* Fills `recovery_seconds` and `recoveries`. */
void measure_recovery(quality_figures *out, const sample_array *samples, const rest_array *rests, double quality);

double mean_over_time(const sample_array *samples, measure kind);

/* Bjontegaard's rate difference (VCEG-M33), on curves of straight pieces: the mean ratio of bytes at equal quality,
 * over the qualities that both reach, as a percentage change. NAN if they share none, or for a view's measure if it
 * moved. */
double bjontegaard_rate(const sample_array *tested, const sample_array *baseline, measure kind);
