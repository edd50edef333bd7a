/* Quantities as people type them, in any letter case, with or without a space before the unit. None is negative.
 * A message quotes the text and lists the units; add the option's name with failure_prefix. */
#pragma once

#include "common/base/failure.h"

/* 256kbit, 1.5Mbit/s, 64kbps, 32kB/s (a capital B is bytes), or bare bits a second. Gives BYTES a second. */
bool parse_rate(const char *text, double *bytes_per_second, failure *why);

/* 150ms, 2.5s, 1min, 2h, or bare seconds. */
bool parse_duration(const char *text, double *seconds, failure *why);

/* 2000, 2kB, 1.5MB, 64KiB, 1GiB. */
bool parse_size(const char *text, double *bytes, failure *why);
