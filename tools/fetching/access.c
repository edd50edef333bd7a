#include "tools/fetching/access.h"

#include "common/system/file.h"

#include <stdlib.h>
#include <string.h>

static bool first_token(const char *text, const char *source, char token[REQUEST_MAX_NAME + 1], failure *why) {
    static const char blank[] = " \t\r\n", byte_order_mark[] = "\xEF\xBB\xBF";
    if (!strncmp(text, byte_order_mark, 3)) text += 3;
    for (text += strspn(text, blank); *text == '#'; text += strspn(text, blank)) text += strcspn(text, "\r\n");
    size_t length = strcspn(text, blank);
    if (length > REQUEST_MAX_NAME) return FAIL(why, "%s: the token is longer than %d bytes", source, REQUEST_MAX_NAME);
    memcpy(token, text, length);
    token[length] = '\0';
    return true;
}

bool access_token(const char *path, char token[REQUEST_MAX_NAME + 1], failure *why) {
    const char *variable = getenv("SALMESH_TOKEN");
    if (!path) return first_token(variable ? variable : "", "SALMESH_TOKEN", token, why);
    byte_buffer text = {0};
    bool found = file_read(path, &text, why) && first_token((const char *)text.items, path, token, why) &&
                 (*token || FAIL(why, "%s: the file holds no token", path));
    free(text.items);
    return found;
}
