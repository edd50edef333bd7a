/* Lends the viewer's files to the server, which may not depend on the client's folder. */
#pragma once

#include "client/web/assets.h"
#include "server/net/server.h"

static inline bool find_viewer_file(const char *path, web_file *file) {
    const web_asset *asset = web_asset_find(path);
    if (asset) *file = (web_file){asset->content_type, asset->gzipped, asset->size};
    return asset;
}
