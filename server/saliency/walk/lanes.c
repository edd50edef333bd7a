#include "server/saliency/walk/lanes.h"

VECTOR_KERNEL static double dot(const float *a, const float *b, size_t size) {
    float_lanes sum = {0};
    for (size_t i = 0; i < size; i += LANES) sum += LANES_AT(a + i) * LANES_AT(b + i);
    return lanes_sum(&sum);
}

double lanes_dot(const float *a, const float *b, size_t size) { return dot(a, b, size); }
