/* Model files that differ by number, each long enough to take several seconds on a thin link. */
#pragma once

#include "tests/support/models.h"

static inline byte_buffer sample_model_file(unsigned number) {
    return model_file_from_recipe((model_recipe){.levels = 4, .error = 2e-5f, .has_colour = number % 2}, NULL);
}
