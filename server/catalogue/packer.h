/* Packs ordinary meshes into the cache, one at a time, by running `salmesh pack`. In a process of its own, a mesh that
 * crashes a reader or exhausts memory takes nothing with it, and stopping need not wait for it. */
#pragma once

#include "server/catalogue/scan.h"

#include <uv.h>

/* `why` is NULL on success. */
typedef void packer_done(void *context, const failure *why);

typedef struct {
    uv_loop_t *loop;
    const char *command; /* the salmesh program, or NULL if there is none */
    char *folder;
    uint64_t command_stamp;
    packer_done *done;
    void *context;

    uv_process_t process;
    uv_pipe_t errors;
    unsigned open_handles;
    bool running;
    char *output;
    char chunk[256];
    failure line; /* the last that it wrote to standard error */
    size_t line_length;
    bool line_ended;
    int64_t exit_status;
    int signal;
} packer;

/* `folder` may be NULL, for the user's cache folder. */
void packer_init(packer *p, uv_loop_t *loop, const char *command, const char *folder);
void packer_free(packer *p);

/* Where this version of a mesh is cached, or would be. The caller frees it. */
char *packer_output_path(const packer *p, const model_file *file);

/* Calls `done` later, from the loop. */
void packer_start(packer *p, const model_file *file, packer_done *done, void *context);
void packer_cancel(packer *p);

static inline bool packer_is_busy(const packer *p) { return p->open_handles; }
