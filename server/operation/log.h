/* The log: a JSON object a line. A reader that falls behind loses lines; it never stalls the server. */
#pragma once

#include <stdint.h>

typedef struct {
    int descriptor; /* negative for no log */
    uint64_t dropped;
} event_log;

/* With no text, it is the number. */
typedef struct {
    const char *key, *text;
    double number;
} log_field;

/* LOG_EVENT(log, "info", "loaded", {"model", .text = name}, {"seconds", .number = 0.2}) */
#define LOG_EVENT(log, level, event, ...) log_write(log, level, event, (const log_field[]){__VA_ARGS__, {0}})

void log_write(event_log *log, const char *level, const char *event, const log_field *fields);
