/* What the catalogue's files share: catalogue.c follows the paths and answers, loading.c packs and loads, and
 * listing.c describes. */
#pragma once

#include "server/catalogue/catalogue.h"
#include "server/catalogue/packer.h"

struct snapshot {
    model *packed;
    offer *source;
    size_t holders; /* its entry, while it is the current version, and its clients */
    metrics *counts;
};

/* One version of a file. */
typedef struct {
    model_file file;
    uint64_t serial;
    char *packed_path; /* the file itself or its cached model; NULL for a mesh that is not packed yet */
    bool freshly_packed, wanted, has_summary;
    model_summary summary;
    snapshot *loaded;
    char *fault; /* why it cannot be served */
    uint64_t fault_time, use_time;
} entry;

typedef struct {
    uv_work_t work;
    bool running, with_offer;
    uint64_t serial, start_time;
    char *path;
    model *packed;
    offer *source;
    model_summary summary;
    bool succeeded;
    failure why;
} load_task;

struct catalogue {
    uv_loop_t *loop;
    const server_settings *settings;
    event_log *log;
    metrics *counts;
    bool stopping;

    ARRAY(entry) entries; /* sorted by name */
    uint64_t next_serial;
    char *listing; /* NULL when out of date */
    LIST_HEAD(, catalogue_waiter) waiters;

    uv_timer_t scan_timer;
    uv_work_t scan_work;
    scan scanning, scanned;
    uint64_t scans_started, scans_finished;
    bool wants_scan;

    load_task load;
    packer meshes;
    uint64_t packing_serial;
};

/* Starts the most urgent packing and loading, if none is under way, and unloads what is past the limit. */
void catalogue_work(catalogue *c);

/* Lets every waiter ask again, and then works. */
void catalogue_changed(catalogue *c);

/* NULL without memory. */
char *catalogue_describe(const catalogue *c);
