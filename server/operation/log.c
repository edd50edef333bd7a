#include "server/operation/log.h"

#include <cJSON.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void add_time(cJSON *line) {
    struct timespec now;
    struct tm parts;
    char text[40];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(text + length, sizeof text - length, ".%03dZ", (int)(now.tv_nsec / 1000000));
    cJSON_AddStringToObject(line, "time", text);
}

/* A pipe that polls as writable takes PIPE_BUF bytes whole and without blocking. */
static void write_line(event_log *log, cJSON *line) {
    char text[PIPE_BUF];
    struct pollfd reader = {log->descriptor, POLLOUT, 0};
    if (cJSON_PrintPreallocated(line, text, sizeof text - 8, false) && poll(&reader, 1, 0) == 1 &&
        reader.revents == POLLOUT) {
        size_t length = strlen(text);
        text[length++] = '\n';
        if (write(log->descriptor, text, length) == (ssize_t)length) return;
    }
    log->dropped++;
}

void log_write(event_log *log, const char *level, const char *event, const log_field *fields) {
    if (log->descriptor < 0) return;
    cJSON *line = cJSON_CreateObject();
    add_time(line);
    cJSON_AddStringToObject(line, "level", level);
    cJSON_AddStringToObject(line, "event", event);
    for (; fields->key; fields++) {
        if (fields->text) {
            cJSON_AddStringToObject(line, fields->key, fields->text);
        } else {
            cJSON_AddNumberToObject(line, fields->key, round(fields->number * 1000) / 1000);
        }
    }
    write_line(log, line);
    cJSON_Delete(line);
}
