/* The one error type. A function that can fail returns false or NULL and fills the caller's `failure`. */
#pragma once

#include <stdbool.h>

typedef struct {
    char message[512]; /* one line, fit to show a user: the file, the place, the cause, the way out */
} failure;

__attribute__((format(printf, 2, 3))) void failure_set(failure *why, const char *format, ...);

/* Puts "context: " before the message. */
void failure_prefix(failure *why, const char *context);

/* Sets the message and is false, for `return FAIL(why, ...)`. */
#define FAIL(...) (failure_set(__VA_ARGS__), false)
