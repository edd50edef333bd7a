/* Conversions to and from the 8-bit sRGB that meshes hold (IEC 61966-2-1). */
#pragma once

#include "common/mesh/mesh.h"

#define WHITE ((rgb){255, 255, 255})

/* Clamps; NaN gives 0. */
static inline uint8_t byte_from_unit(double value) {
    return value >= 1 ? 255 : value > 0 ? (uint8_t)(255 * value + 0.5) : 0;
}

/* From three channels that run from 0 to `full`. */
static inline rgb rgb_from_range(const double channels[3], double full) {
    return (rgb){byte_from_unit(channels[0] / full), byte_from_unit(channels[1] / full),
                 byte_from_unit(channels[2] / full)};
}

/* By more than an overshoot. */
static inline bool exceeds_unit_range(const double channels[3]) {
    return channels[0] >= 2 || channels[1] >= 2 || channels[2] >= 2;
}

static inline rgb rgb_from_linear(const double light[3]) {
    double encoded[3];
    for (int k = 0; k < 3; k++)
        encoded[k] = light[k] <= 0.0031308 ? 12.92 * light[k] : 1.055 * pow(light[k], 1 / 2.4) - 0.055;
    return rgb_from_range(encoded, 1);
}

static inline double linear_from_srgb(uint8_t channel) {
    double encoded = channel / 255.0;
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}
