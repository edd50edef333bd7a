/* Lists of numbers in an option, such as 0.02,0.05. */
#pragma once

#include <stddef.h>

/* Returns how many there are: 0 unless `text` is from 1 to `capacity` finite numbers with commas between them. */
size_t parse_number_list(const char *text, double *numbers, size_t capacity);
