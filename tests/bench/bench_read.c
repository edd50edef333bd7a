/* Times mesh_read beside assimp's importer with no post-processing. Each figure is the best of three.
 * Usage: bench_read MESH... */
#include "common/io/read.h"

#include <assimp/cimport.h>
#include <time.h>

typedef struct {
    double wall, cpu;
} timing;

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool read_with_salmesh(const char *path) {
    mesh m;
    bool valid = mesh_read(path, NULL, &m, NULL, &(failure){""});
    mesh_free(&m);
    return valid;
}

static bool read_with_assimp(const char *path) {
    const struct aiScene *scene = aiImportFile(path, 0);
    aiReleaseImport(scene);
    return scene != NULL;
}

/* Infinite if the read fails. */
static timing time_reader(bool read(const char *), const char *path) {
    timing best = {INFINITY, INFINITY};
    for (int round = 0; round < 3; round++) {
        timing start = {seconds(CLOCK_MONOTONIC), seconds(CLOCK_PROCESS_CPUTIME_ID)};
        if (!read(path)) break;
        best.wall = fmin(best.wall, seconds(CLOCK_MONOTONIC) - start.wall);
        best.cpu = fmin(best.cpu, seconds(CLOCK_PROCESS_CPUTIME_ID) - start.cpu);
    }
    return best;
}

int main(int argc, char **argv) {
    puts("| File | salmesh, wall (s) | CPU (s) | assimp, wall (s) | CPU (s) |\n|---|---|---|---|---|");
    for (int i = 1; i < argc; i++) {
        timing ours = time_reader(read_with_salmesh, argv[i]), theirs = time_reader(read_with_assimp, argv[i]);
        printf("| %s | %.2f | %.2f | %.2f | %.2f |\n", argv[i], ours.wall, ours.cpu, theirs.wall, theirs.cpu);
    }
    return 0;
}
