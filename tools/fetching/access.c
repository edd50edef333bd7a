#include "tools/fetching/access.h"

#include "server/operation/tokens.h"

#include <string.h>

bool access_token(const char *path, char text[REQUEST_MAX_NAME + 1], failure *why) {
    const char *variable = getenv("SALMESH_TOKEN");
    server_settings source = {0};
    if (path)
        setting_set(&source.tokens_file, path);
    else if (variable && *variable)
        setting_add(&source.tokens, variable);
    token_set found = {0};
    bool loaded = tokens_load(&found, &source, why);
    memcpy(text, (found.count ? found.items[0] : (token){0}).text, REQUEST_MAX_NAME + 1);
    free(found.items);
    server_settings_free(&source);
    return loaded;
}
