#include "server/catalogue/entries.h"

#include <cJSON.h>

static void describe_entry(const entry *e, cJSON *item) {
    cJSON_AddStringToObject(item, "name", e->file.name);
    cJSON_AddBoolToObject(item, "ready", e->has_summary);
    if (!e->has_summary) return;
    cJSON_AddNumberToObject(item, "triangles", (double)e->summary.triangles);
    cJSON_AddNumberToObject(item, "bytes", (double)e->summary.stream_bytes);
    cJSON_AddNumberToObject(item, "rms", round(e->summary.rms * 1000) / 1000);
    cJSON_AddBoolToObject(item, "colour", e->summary.has_colour);
    cJSON_AddItemToObject(item, "bbox_min", cJSON_CreateDoubleArray(e->summary.low, 3));
    cJSON_AddItemToObject(item, "bbox_max", cJSON_CreateDoubleArray(e->summary.high, 3));
}

char *catalogue_describe(const catalogue *c) {
    cJSON *root = cJSON_CreateObject(), *models = cJSON_AddArrayToObject(root, "models");
    for (size_t i = 0; models && i < c->entries.count; i++) {
        if (c->entries.items[i].fault) continue;
        cJSON *item = cJSON_CreateObject();
        cJSON_AddItemToArray(models, item);
        describe_entry(&c->entries.items[i], item);
    }
    char *text = cJSON_PrintUnformatted(root);
    cJSON_Delete(root);
    return text;
}
