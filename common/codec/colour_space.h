/* Luma and two chromas of sRGB values from 0 to 1. The axes are orthonormal, so errors keep their size. */
#pragma once

#include "common/mesh/mesh.h"

static const vec3 LUMA_AXIS = {0.57735027f, 0.57735027f, 0.57735027f}, ORANGE_AXIS = {0.70710678f, 0, -0.70710678f},
                  GREEN_AXIS = {-0.40824829f, 0.81649658f, -0.40824829f};

static inline vec3 colour_from_rgb(vec3 c) {
    return (vec3){vec3_dot(c, LUMA_AXIS), vec3_dot(c, ORANGE_AXIS), vec3_dot(c, GREEN_AXIS)};
}

static inline uint8_t colour_byte(float value) {
    return value > 0 ? value < 1 ? (uint8_t)(255 * value + 0.5f) : 255 : 0;
}

static inline rgb colour_to_bytes(vec3 colour) {
    vec3 c =
        vec3_add_scaled(vec3_add_scaled(vec3_scale(LUMA_AXIS, colour.x), ORANGE_AXIS, colour.y), GREEN_AXIS, colour.z);
    return (rgb){colour_byte(c.x), colour_byte(c.y), colour_byte(c.z)};
}

static inline vec3 colour_from_bytes(rgb c) { return colour_from_rgb(vec3_scale((vec3){c.r, c.g, c.b}, 1 / 255.0f)); }
