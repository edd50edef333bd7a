#include "tools/fetching/cache.h"

#include "common/system/file.h"
#include "common/system/folder.h"
#include "common/system/memory.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

bool cache_open(fetch_cache *cache, const char *folder, const salmesh_settings *settings, salmesh_client *client,
                byte_buffer *restored, failure *why) {
    if (!folder_create(folder, why)) return false;
    uint64_t key = XXH64(settings->model, strlen(settings->model), settings->geometry_only);
    must_fit(asprintf(&cache->path, "%s/%016" PRIx64 ".held", folder, key) > 0);
    if (access(cache->path, F_OK)) return true;
    if (!file_read(cache->path, restored, why)) return false;
    /* A damaged or outdated file only costs its bytes again. */
    if (!salmesh_client_restore(client, restored->items, restored->count, NULL)) restored->count = 0;
    cache->stored_bytes = salmesh_client_status(client).held_bytes;
    return true;
}

bool cache_store(fetch_cache *cache, salmesh_client *client, failure *why) {
    salmesh_status status = salmesh_client_status(client);
    /* Under a triangle budget the client holds less than the file does. */
    bool file_is_fuller = status.state == SALMESH_BUDGET_FULL && status.held_bytes == cache->stored_bytes;
    if (!cache->path || status.bytes == cache->stored_after || file_is_fuller) return true;
    size_t size;
    const void *bytes = salmesh_client_save(client, &size);
    cache->stored_after = status.bytes;
    return !bytes || file_write(cache->path, bytes, size, why);
}

void cache_close(fetch_cache *cache) { free(cache->path); }
