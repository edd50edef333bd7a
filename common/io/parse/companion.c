#include "common/io/parse/companion.h"

#include "common/system/file.h"
#include "common/system/memory.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* Respells `part`, the last of `path`, as its folder has it. */
static bool match_case(char *path, char *part) {
    if (!access(path, F_OK)) return true;
    char first = *part;
    *part = '\0';
    DIR *folder = opendir(*path ? path : ".");
    *part = first;
    if (!folder) return false;
    const struct dirent *entry = readdir(folder);
    while (entry && strcasecmp(entry->d_name, part) != 0) entry = readdir(folder);
    if (entry) memcpy(part, entry->d_name, strlen(part));
    closedir(folder);
    return entry != NULL;
}

/* Respells the path from `tail` on. Only a regular file will do: a pipe or device might never end. */
static bool find_file(char *path, char *tail) {
    for (char *slash; (slash = strchr(tail, '/')); tail = slash + 1) {
        *slash = '\0';
        bool found = slash == tail || match_case(path, tail);
        *slash = '/';
        if (!found) return false;
    }
    struct stat status;
    return match_case(path, tail) && !stat(path, &status) && S_ISREG(status.st_mode);
}

bool load_beside_mesh(void *context, const char *name, byte_buffer *out, failure *why) {
    const char *mesh_path = context;
    int folder_length = (int)(basename(mesh_path) - mesh_path);
    char path[PATH_MAX];
    for (const char *tail = name; *tail;) {
        int prefix = *tail == '/' ? 0 : folder_length;
        if (snprintf(path, sizeof path, "%.*s%s", prefix, mesh_path, tail) >= (int)sizeof path) break;
        for (char *c = path + prefix; (c = strchr(c, '\\'));) *c = '/';
        if (find_file(path, path + prefix)) return file_read(path, out, why);
        tail += strcspn(tail, "/\\");
        tail += strspn(tail, "/\\");
    }
    return FAIL(why, "no such file. Put it beside the model.");
}
