/* Hashes of segments. Each is seeded by its parent's and its place, and a set's hash is the sum of its members', so
 * it does not depend on the order of arrival. The head is the parent of each channel's root. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

static inline uint64_t child_seed(uint64_t parent_hash, unsigned child) { return parent_hash + child + 1; }
