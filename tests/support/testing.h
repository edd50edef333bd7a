/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka does not declare that a failed assertion ends the test, so the analyser would follow it on. */
#ifdef __clang_analyzer__
#undef assert_true
#define assert_true(condition) ((condition) ? (void)0 : __builtin_abort())
#endif
