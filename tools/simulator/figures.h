/* A report's plots and pictures. Each is saved as a file of its own, for papers, and embedded in the page. */
#pragma once

#include "tools/simulator/study.h"

typedef struct {
    FILE *html;
    const char *folder; /* for the files */
    const study *results;
    size_t scene;
} page;

/* Each measure over bytes and over time, with a curve for each policy. */
bool figures_write_plots(const page *out, failure *why);

/* A row for each policy and a column for each byte count, beside the original. */
bool figures_write_pictures(const page *out, failure *why);
