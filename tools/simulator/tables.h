/* A study's results for other programs: samples.csv, runs.csv and summary.json. */
#pragma once

#include "tools/simulator/study.h"

bool tables_write(const study *results, const char *folder, failure *why);
