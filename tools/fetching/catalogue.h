/* Asks a server which models it has. */
#pragma once

#include "client/transport/address.h"

#include <cJSON.h>

/* Blocks. Gives the object of REPLY_CATALOGUE, for cJSON_Delete; its "models" is an array. `ca_file` may be NULL. */
cJSON *catalogue_download(const server_address *address, const char *token, const char *ca_file, failure *why);

static inline const cJSON *catalogue_field(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}
