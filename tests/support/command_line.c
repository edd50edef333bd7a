#include "tests/support/command_line.h"

#include "common/system/file.h"
#include "common/system/memory.h"
#include "tests/support/scratch.h"
#include "tests/support/server_process.h"

#include <stdarg.h>
#include <string.h>

/* Closes the file. */
static const char *read_back(FILE *captured, char **text) {
    size_t capacity = 0;
    free(*text);
    *text = NULL;
    bool has_text = !fseek(captured, 0, SEEK_SET) && getdelim(text, &capacity, '\0', captured) > 0;
    fclose(captured);
    return has_text ? *text : "";
}

outcome run_program(const char *const *arguments) {
    static char *output_text, *error_text;
    FILE *output = tmpfile(), *errors = tmpfile();
    must_fit(output && errors);
    int status = process_end(process_start(arguments, fileno(output), fileno(errors)), 0);
    return (outcome){status, read_back(output, &output_text), read_back(errors, &error_text)};
}

bool failed_with(outcome result, int status, const char *cause) {
    /* On a slow machine, lines of progress may come first. */
    const char *message = strstr(result.errors, "salmesh: "), *line_end = message ? strchr(message, '\n') : NULL;
    if (result.status == status && line_end && !line_end[1] && strstr(message, cause)) return true;
    fprintf(stderr, "expected status %d and '%s', but got %d and: %s\n", status, cause, result.status, result.errors);
    return false;
}

const char *scratch_text(const char *name, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    must_fit(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    failure why;
    const char *path = scratch_path(name);
    if (!file_write(path, text, strlen(text), &why)) abort();
    free(text);
    return path;
}
