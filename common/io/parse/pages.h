/* Arrays whose size is known beforehand, and may be large. */
#pragma once

#include "common/system/memory.h"

#include <sys/mman.h>

/* Faulting in small pages would take a third of a large file's time. It is only advice, so a failure is harmless. */
static inline void prefer_huge_pages(void *memory, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise((char *)memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

#define RESERVE_LARGE(array, needed)                                                                                   \
    (must_fit(ARRAY_RESERVE((array), (needed))), prefer_huge_pages((array)->items, (needed) * sizeof *(array)->items))
