/* Reading settings from a JSON object. An absent key is added with its default, so afterwards the object records every
 * setting that was used. A message names the key. */
#pragma once

#include "common/base/failure.h"

#include <cJSON.h>

/* Refuses a key that repeats or is not among `known`, which ends with NULL. */
bool setting_check_keys(const cJSON *object, const char *const known[], failure *why);

/* Adds the members of `defaults`, a JSON object as text, that `object` lacks. */
void setting_add_defaults(cJSON *object, const char *defaults);

typedef struct {
    bool (*parse)(const char *text, double *value, failure *why);
    double least, most;
    const char *range; /* in words, for the message */
} quantity_kind;

/* For a quantity_kind: a whole number, and a number or a percentage. */
bool parse_whole_number(const char *text, double *value, failure *why);
bool parse_number(const char *text, double *value, failure *why);

/* From a number, or a string with a unit. `key` is for the message. */
bool setting_convert(const cJSON *value, const char *key, const quantity_kind *kind, double *out, failure *why);

/* These two leave `*out` as it is when the key is absent. */
bool setting_quantity(const cJSON *object, const char *key, const quantity_kind *kind, double *out, failure *why);
bool setting_text(const cJSON *object, const char *key, const char **out, failure *why);

/* The list under a key that is present. A lone value becomes a list of one. */
cJSON *setting_list(cJSON *object, const char *key);

/* The file that `key` names, relative to the folder of the file `base`. It must be readable. Free the path. */
char *setting_file(const cJSON *object, const char *key, const char *base, failure *why);
