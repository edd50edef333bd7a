#include "tests/support/scratch.h"

#include "common/system/memory.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

static char *root;
static ARRAY(char *) paths;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_scratch(void) {
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (paths.count) free(paths.items[--paths.count]);
    free(paths.items);
    free(root);
}

const char *scratch_path(const char *name) {
    if (!root) {
        const char *parent = getenv("TMPDIR");
        must_fit(asprintf(&root, "%s/salmesh-XXXXXX", parent ? parent : "/tmp") > 0 && mkdtemp(root));
        atexit(remove_scratch);
    }
    char *path;
    must_fit(asprintf(&path, "%s/%s", root, name) > 0 && ARRAY_PUSH(&paths, path));
    return path;
}

const char *scratch_folder(const char *name) {
    const char *path = scratch_path(name);
    mkdir(path, S_IRWXU);
    return path;
}
