/* A study's results for people. */
#pragma once

#include "tools/simulator/study.h"

#define REPORT_FILE "report.html"

/* One page that needs no other file, and its plots and pictures again in the subfolder "figures". */
bool report_write(const study *results, const char *folder, failure *why);
