/* Runs the salmesh command to its end, as a user would. */
#pragma once

#include <stdbool.h>

/* The texts last until the next run. */
typedef struct {
    int status;
    const char *output, *errors;
} outcome;

/* `arguments` starts with the program and ends with NULL. */
outcome run_program(const char *const *arguments);

#define RUN_SALMESH(...) run_program((const char *[]){SALMESH_COMMAND, __VA_ARGS__, NULL})

/* Whether it failed with this status and one line that has `cause` in it. If not, it prints what happened. */
bool failed_with(outcome result, int status, const char *cause);

/* Writes text to a file in the scratch folder, and gives its path. */
__attribute__((format(printf, 2, 3))) const char *scratch_text(const char *name, const char *format, ...);
