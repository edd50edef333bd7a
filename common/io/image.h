/* Decodes PNG and JPEG. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/failure.h"
#include "common/mesh/mesh.h"

/* Drops the alpha channel, and sets `*transparent` if it hid anything. Free `out->pixels` either way. */
bool image_decode(byte_reader file, uint32_t max_pixels, image *out, bool *transparent, failure *why);
