#include "common/codec/segment_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed) { return XXH64(bytes ? bytes : "", size, seed); }
