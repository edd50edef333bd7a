/* Sorts a base mesh's faces so that every half, quarter, eighth and so on is a compact patch that faces one way. Both
 * ends do it, so the order costs no bytes. */
#pragma once

#include "common/codec/base_front.h"

/* The finished front's faces in region order, or NULL without memory. The caller frees it. */
uint32_t *base_region_order(const base_front *front);
