/* The binary number types of mesh files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef enum {
    SCALAR_INT8,
    SCALAR_UINT8,
    SCALAR_INT16,
    SCALAR_UINT16,
    SCALAR_INT32,
    SCALAR_UINT32,
    SCALAR_INT64,
    SCALAR_UINT64,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
    SCALAR_NONE,
} scalar_type;

static inline size_t scalar_size(scalar_type type) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 0};
    return sizes[type];
}

/* The value that stands for 1 in a normalised number. */
static inline double scalar_unit(scalar_type type) {
    static const double units[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, INT32_MAX, UINT32_MAX};
    return type <= SCALAR_UINT32 ? units[type] : 1;
}

static inline double scalar_load(const uint8_t *bytes, scalar_type type, bool big_endian) {
    uint8_t swapped[8] = {0};
    if (big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) {
        for (size_t i = 0, size = scalar_size(type); i < size; i++) swapped[i] = bytes[size - 1 - i];
        bytes = swapped;
    }
#define LOAD(c_type) ((double)*(c_type *)memcpy(&(c_type){0}, bytes, sizeof(c_type)))
    // clang-format off
    switch (type) {
    case SCALAR_INT8: return LOAD(int8_t);
    case SCALAR_UINT8: return LOAD(uint8_t);
    case SCALAR_INT16: return LOAD(int16_t);
    case SCALAR_UINT16: return LOAD(uint16_t);
    case SCALAR_INT32: return LOAD(int32_t);
    case SCALAR_UINT32: return LOAD(uint32_t);
    case SCALAR_INT64: return LOAD(int64_t);
    case SCALAR_UINT64: return LOAD(uint64_t);
    case SCALAR_FLOAT: return LOAD(float);
    case SCALAR_DOUBLE: return LOAD(double);
    default: return 0;
    }
    // clang-format on
#undef LOAD
}

/* Whether `value` is a whole number from 0 to below `count`, which is at most 2^32. */
static inline bool is_index(double value, size_t count) {
    return value >= 0 && value < (double)count && value == (double)(uint32_t)value;
}
