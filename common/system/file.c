#include "common/system/file.h"

#include "common/system/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_CHUNK = 1 << 16 };

bool file_read(const char *path, byte_buffer *out, failure *why) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) return FAIL(why, "%s: %s", path, strerror(errno));
    struct stat status;
    size_t room = !fstat(fileno(stream), &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : READ_CHUNK;
    int cause = 0;
    for (; !cause && !feof(stream); room = READ_CHUNK) {
        if (!ARRAY_RESERVE(out, out->count + room + 1)) {
            cause = ENOMEM;
            break;
        }
        out->count += fread(out->items + out->count, 1, room, stream);
        out->items[out->count] = 0;
        if (ferror(stream)) cause = errno;
    }
    fclose(stream);
    return !cause || FAIL(why, "%s: %s", path, strerror(cause));
}

static bool cannot_write(output_file *file, failure *why) {
    failure_set(why, "cannot write %s: %s", file->path, strerror(errno));
    output_discard(file);
    return false;
}

bool output_open(output_file *file, const char *path, failure *why) {
    static atomic_uint serial;
    struct stat status;
    bool exists = !stat(path, &status), direct = exists && !S_ISREG(status.st_mode);
    /* Replace the file that a link points to, not the link. */
    *file = (output_file){.path = exists && !direct ? realpath(path, NULL) : NULL};
    if (!file->path) file->path = strdup(path);
    must_fit(file->path);
    if (!direct) must_fit(asprintf(&file->temporary, "%s.%d-%u.part", file->path, getpid(), serial++) > 0);
    file->stream = direct ? fopen(path, "wbe") : fopen(file->temporary, "wbxe");
    if (!file->stream) return cannot_write(file, why);
    return direct || !exists || !fchmod(fileno(file->stream), status.st_mode & 0777) || cannot_write(file, why);
}

bool output_commit(output_file *file, failure *why) {
    bool written = !ferror(file->stream);
    written &= !fclose(file->stream);
    file->stream = NULL;
    if (!written || (file->temporary && rename(file->temporary, file->path))) return cannot_write(file, why);
    free(file->temporary);
    file->temporary = NULL;
    output_discard(file);
    return true;
}

void output_discard(output_file *file) {
    if (file->stream) fclose(file->stream);
    if (file->temporary) unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (output_file){0};
}

bool file_write(const char *path, const void *bytes, size_t size, failure *why) {
    output_file file;
    if (!output_open(&file, path, why)) return false;
    if (size) fwrite(bytes, 1, size, file.stream);
    return output_commit(&file, why);
}

bool path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && !strcasecmp(path + length - tail, extension);
}
