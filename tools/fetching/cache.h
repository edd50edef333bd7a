/* Keeps what a client holds in a folder, from one run to the next. The file follows the model's name and not the
 * server's, because any server with the same model can go on from it. */
#pragma once

#include "common/base/bytes.h"
#include "common/base/failure.h"

#include <salmesh/client.h>

/* A zeroed one keeps nothing. */
typedef struct {
    char *path;
    uint64_t stored_bytes, stored_after; /* the client's held and received bytes when the file was last right */
} fetch_cache;

/* Makes the folder if need be, and restores the client. `restored` gets the bytes, unless none could be used. */
bool cache_open(fetch_cache *cache, const char *folder, const salmesh_settings *settings, salmesh_client *client,
                byte_buffer *restored, failure *why);
bool cache_store(fetch_cache *cache, salmesh_client *client, failure *why);
void cache_close(fetch_cache *cache);
