/* Follows the served paths, and answers questions about them. It polls, since file events do not cross a network file
 * system; a question that the last scan cannot settle starts another at once. */
#include "common/system/memory.h"
#include "server/catalogue/entries.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum {
    SCAN_INTERVAL_MS = 2000,
    FAULT_LIFE_MS = 10000, /* then a file is tried again on request: the disk may have been full */
    COPYING_SECONDS = 2,   /* a broken model that changed this recently may still be arriving */
};

static void entry_free(entry *e) {
    snapshot_release(e->loaded);
    free(e->file.name);
    free(e->file.path);
    free(e->packed_path);
    free(e->fault);
}

static int compare_with_entry(const void *name, const void *e) { return strcmp(name, ((const entry *)e)->file.name); }

static entry *entry_named(const catalogue *c, const char *name) {
    return c->entries.count ? bsearch(name, c->entries.items, c->entries.count, sizeof(entry), compare_with_entry)
                            : NULL;
}

/* Takes over the file's strings. */
static entry entry_create(catalogue *c, model_file *file) {
    entry e = {.file = *file, .serial = ++c->next_serial};
    *file = (model_file){0};
    if (e.file.is_packed) {
        setting_set(&e.packed_path, e.file.path);
    } else {
        char *cached = packer_output_path(&c->meshes, &e.file);
        if (file_stamp(cached)) setting_set(&e.packed_path, cached);
        free(cached);
    }
    return e;
}

static bool is_same_version(const model_file *a, const model_file *b) {
    return a->stamp == b->stamp && a->companions == b->companions && !strcmp(a->path, b->path);
}

static void merge_scan(catalogue *c, scan *found) {
    entry *merged = allocate(found->files.count, sizeof *merged);
    bool *kept = allocate(c->entries.count, sizeof *kept);
    for (size_t i = 0; i < found->files.count; i++) {
        model_file *file = &found->files.items[i];
        const entry *old = entry_named(c, file->name);
        bool unchanged = old && is_same_version(&old->file, file);
        if (unchanged) kept[old - c->entries.items] = true;
        merged[i] = unchanged ? *old : entry_create(c, file);
    }
    for (size_t i = 0; i < c->entries.count; i++) {
        if (kept[i]) continue;
        LOG_EVENT(c->log, "info", "model_withdrawn", {"model", .text = c->entries.items[i].file.name});
        entry_free(&c->entries.items[i]);
    }
    free(kept);
    free(c->entries.items);
    c->entries.items = merged;
    c->counts->models = c->entries.count = c->entries.capacity = found->files.count;
}

static void log_newly_skipped(catalogue *c) {
    const scan *now = &c->scanning, *before = &c->scanned;
    size_t size = now->skipped.count * sizeof(failure);
    if (now->skipped.count == before->skipped.count &&
        (!size || !memcmp(now->skipped.items, before->skipped.items, size)))
        return;
    for (size_t i = 0; i < now->skipped.count; i++)
        LOG_EVENT(c->log, "warning", "file_skipped", {"reason", .text = now->skipped.items[i].message});
}

static void scan_in_worker(uv_work_t *work) {
    catalogue *c = work->data;
    scan_paths(&c->settings->paths, &c->scanning);
}

static void start_scan(catalogue *c);

static void on_scanned(uv_work_t *work, int status) {
    (void)status;
    catalogue *c = work->data;
    merge_scan(c, &c->scanning);
    log_newly_skipped(c);
    scan_free(&c->scanned);
    c->scanned = c->scanning;
    c->scanning = (scan){0};
    c->scans_finished++;
    if (c->wants_scan) start_scan(c);
    catalogue_changed(c);
}

static void start_scan(catalogue *c) {
    c->wants_scan = c->scans_started > c->scans_finished;
    if (c->wants_scan || c->stopping) return;
    c->scans_started++;
    uv_queue_work(c->loop, &c->scan_work, scan_in_worker, on_scanned);
}

static void on_scan_timer(uv_timer_t *timer) {
    catalogue *c = timer->data;
    if (c->scans_started == c->scans_finished) start_scan(c);
}

catalogue *catalogue_open(uv_loop_t *loop, const server_settings *settings, const char *pack_command, event_log *log,
                          metrics *counts) {
    catalogue *c = allocate(1, sizeof *c);
    *c = (catalogue){.loop = loop, .settings = settings, .log = log, .counts = counts};
    packer_init(&c->meshes, loop, pack_command, settings->cache);
    uv_timer_init(loop, &c->scan_timer);
    c->scan_timer.data = c->scan_work.data = c;
    uv_timer_start(&c->scan_timer, on_scan_timer, 0, SCAN_INTERVAL_MS);
    return c;
}

void catalogue_stop(catalogue *c) {
    c->stopping = true;
    packer_cancel(&c->meshes);
    uv_close((uv_handle_t *)&c->scan_timer, NULL);
}

void catalogue_free(catalogue *c) {
    if (!c) return;
    for (size_t i = 0; i < c->entries.count; i++) entry_free(&c->entries.items[i]);
    free(c->entries.items);
    free(c->listing);
    scan_free(&c->scanned);
    packer_free(&c->meshes);
    free(c);
}

void catalogue_forget(catalogue_waiter *waiter) {
    if (waiter->waiting) LIST_REMOVE(waiter, link);
    waiter->waiting = false;
}

static void keep_waiting(catalogue *c, catalogue_waiter *waiter) {
    if (!waiter->waiting) LIST_INSERT_HEAD(&c->waiters, waiter, link);
    waiter->waiting = true;
}

void catalogue_changed(catalogue *c) {
    free(c->listing);
    c->listing = NULL;
    /* Those that must wait on go back in at the head, behind this walk. */
    for (catalogue_waiter *waiter = LIST_FIRST(&c->waiters), *next; waiter; waiter = next) {
        next = LIST_NEXT(waiter, link);
        catalogue_forget(waiter);
        waiter->retry(waiter->context);
    }
    catalogue_work(c);
}

/* True once a scan has run since the question was first asked. */
static bool has_looked_for(catalogue *c, catalogue_waiter *waiter) {
    if (!waiter->scan) {
        waiter->scan = c->scans_started + 1;
        start_scan(c);
    }
    return c->scans_finished >= waiter->scan;
}

static bool changed_just_now(const char *path) {
    struct stat status;
    return !stat(path, &status) && llabs(time(NULL) - status.st_ctim.tv_sec) < COPYING_SECONDS;
}

static void explain_fault(const entry *e, catalogue_answer *answer) {
    const char *path = e->file.path;
    size_t length = strlen(path);
    bool is_about_file = !strncmp(e->fault, path, length) && !strchr(e->fault + length, '/');
    failure_set(&answer->why, "the server cannot use %s%s", basename(path),
                is_about_file ? e->fault + length : ". Its log says why.");
    answer->refused = true;
    answer->cause = e->file.is_packed && changed_just_now(path) ? REFUSAL_BUSY : REFUSAL_BROKEN_MODEL;
}

catalogue_answer catalogue_find(catalogue *c, const char *name, catalogue_waiter *waiter) {
    catalogue_answer answer = {0};
    entry *e = entry_named(c, name);
    if ((!e || file_stamp(e->file.path) != e->file.stamp) && !has_looked_for(c, waiter)) {
        keep_waiting(c, waiter);
        return answer;
    }
    if (!e) {
        answer = (catalogue_answer){.refused = true, .cause = REFUSAL_UNKNOWN_MODEL};
        failure_set(&answer.why, "there is no model '%s'. 'salmesh list' shows the names.", name);
        return answer;
    }
    e->use_time = uv_now(c->loop);
    if (e->fault && e->use_time - e->fault_time > FAULT_LIFE_MS) {
        free(e->fault);
        e->fault = NULL;
    }
    if (e->fault) {
        explain_fault(e, &answer);
    } else if (e->loaded) {
        answer.found = e->loaded;
        snapshot_hold(answer.found);
    } else {
        keep_waiting(c, waiter);
        bool is_new_wish = !e->wanted;
        e->wanted = true;
        if (is_new_wish) catalogue_work(c);
    }
    return answer;
}

static bool has_all_summaries(const catalogue *c) {
    for (size_t i = 0; i < c->entries.count; i++) {
        const entry *e = &c->entries.items[i];
        if (e->packed_path && !e->has_summary && !e->fault) return false;
    }
    return true;
}

const char *catalogue_list(catalogue *c, catalogue_waiter *waiter) {
    bool ready = has_looked_for(c, waiter) && has_all_summaries(c);
    if (ready && !c->listing) c->listing = catalogue_describe(c);
    if (ready && c->listing) return c->listing;
    keep_waiting(c, waiter);
    return NULL;
}
