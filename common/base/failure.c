#include "common/base/failure.h"

#include <stdarg.h>
#include <stdio.h>

void failure_set(failure *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->message, sizeof why->message, format, arguments);
    va_end(arguments);
    /* Names from files and peers must not break the line or steer a terminal. */
    for (char *c = why->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
}

void failure_prefix(failure *why, const char *context) {
    failure cause = *why;
    failure_set(why, "%s: %s", context, cause.message);
}
