#include "tools/simulator/setting.h"

#include "common/system/memory.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_key(const char *key, const char *const known[], failure *why) {
    char list[300] = "";
    for (; *known; known++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", *list ? ", " : "", *known);
    return FAIL(why, "there is no key \"%.60s\". Use one of: %s", key, list);
}

bool setting_check_keys(const cJSON *object, const char *const known[], failure *why) {
    for (const cJSON *member = object->child; member; member = member->next) {
        size_t i = 0;
        while (known[i] && strcasecmp(known[i], member->string)) i++;
        if (!known[i]) return refuse_key(member->string, known, why);
        if (cJSON_GetObjectItem(object, known[i]) != member)
            return FAIL(why, "the key \"%s\" is there twice. Remove one", known[i]);
    }
    return true;
}

void setting_add_defaults(cJSON *object, const char *defaults) {
    cJSON *all = cJSON_Parse(defaults);
    must_fit(all);
    for (const cJSON *member = all->child; member; member = member->next)
        if (!cJSON_HasObjectItem(object, member->string))
            must_fit(cJSON_AddItemToObject(object, member->string, cJSON_Duplicate(member, true)));
    cJSON_Delete(all);
}

bool parse_number(const char *text, double *value, failure *why) {
    char *end;
    *value = strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    if (*unit == '%') *value /= 100, unit++;
    return (end > text && !*unit) || FAIL(why, "'%s' is not a number", text);
}

bool parse_whole_number(const char *text, double *value, failure *why) {
    return (parse_number(text, value, why) && *value == floor(*value)) || FAIL(why, "'%s' is not a whole number", text);
}

bool setting_convert(const cJSON *value, const char *key, const quantity_kind *kind, double *out, failure *why) {
    char number[32];
    if (!cJSON_IsNumber(value) && !cJSON_IsString(value)) return FAIL(why, "\"%s\" must be %s", key, kind->range);
    snprintf(number, sizeof number, "%.15g", value->valuedouble);
    const char *text = cJSON_IsString(value) ? value->valuestring : number;
    failure cause;
    if (!kind->parse(text, out, &cause)) return FAIL(why, "\"%s\": %s", key, cause.message);
    return (*out >= kind->least && *out <= kind->most) ||
           FAIL(why, "\"%s\" is %s, but must be %s", key, text, kind->range);
}

bool setting_quantity(const cJSON *object, const char *key, const quantity_kind *kind, double *out, failure *why) {
    const cJSON *value = cJSON_GetObjectItem(object, key);
    return !value || setting_convert(value, key, kind, out, why);
}

bool setting_text(const cJSON *object, const char *key, const char **out, failure *why) {
    const cJSON *value = cJSON_GetObjectItem(object, key);
    if (value && !cJSON_IsString(value)) return FAIL(why, "\"%s\" must be text in quotes", key);
    if (value) *out = value->valuestring;
    return true;
}

cJSON *setting_list(cJSON *object, const char *key) {
    cJSON *value = cJSON_GetObjectItem(object, key);
    if (cJSON_IsArray(value)) return value;
    cJSON *list = cJSON_CreateArray();
    must_fit(cJSON_AddItemToArray(list, cJSON_Duplicate(value, true)) && cJSON_ReplaceItemInObject(object, key, list));
    return list;
}

char *setting_file(const cJSON *object, const char *key, const char *base, failure *why) {
    const char *name = "", *slash = strrchr(base, '/');
    if (!setting_text(object, key, &name, why)) return NULL;
    if (!*name) return failure_set(why, "\"%s\" must name a file", key), NULL;
    char *path;
    must_fit(asprintf(&path, "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - base) : 0, base, name) >= 0);
    struct stat status;
    int cause = access(path, R_OK) || stat(path, &status) ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
    if (!cause) return path;
    failure_set(why, "%s: %s. Paths are relative to the experiment file", path, strerror(cause));
    free(path);
    return NULL;
}
