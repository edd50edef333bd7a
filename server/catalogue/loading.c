/* Takes entries from a file on disk to a snapshot in memory. One model loads and one mesh packs at a time, which leaves
 * the other worker threads to cameras. */
#include "common/system/memory.h"
#include "server/catalogue/entries.h"

offer *snapshot_offer(const snapshot *s) { return s->source; }

void snapshot_hold(snapshot *s) { s->holders++; }

void snapshot_release(snapshot *s) {
    if (!s || --s->holders) return;
    s->counts->models_loaded--;
    offer_free(s->source);
    model_free(s->packed);
    free(s);
}

/* NULL if its file has changed or gone since. */
static entry *entry_with_serial(catalogue *c, uint64_t serial) {
    for (size_t i = 0; i < c->entries.count; i++)
        if (c->entries.items[i].serial == serial) return &c->entries.items[i];
    return NULL;
}

static void mark_broken(catalogue *c, entry *e, const failure *why) {
    setting_set(&e->fault, why->message);
    e->fault_time = uv_now(c->loop);
    e->wanted = e->has_summary = false;
    c->counts->model_failures_total++;
    LOG_EVENT(c->log, "error", "model_failed", {"model", .text = e->file.name}, {"reason", .text = why->message});
}

static void load_in_worker(uv_work_t *work) {
    load_task *task = &((catalogue *)work->data)->load;
    task->packed = model_load(task->path, &task->why);
    task->source = task->packed && task->with_offer ? offer_create(task->packed, &task->why) : NULL;
    task->succeeded = task->with_offer ? task->source != NULL : task->packed != NULL;
    if (task->succeeded) task->summary = *model_summarise(task->packed);
    if (task->source) return;
    model_free(task->packed);
    task->packed = NULL;
}

static void adopt_load(catalogue *c, entry *e, load_task *task) {
    if (!task->succeeded && !e->file.is_packed && !e->freshly_packed) {
        /* A damaged or missing cache file is no fault of the mesh. */
        free(e->packed_path);
        e->packed_path = NULL;
        e->has_summary = false;
        return;
    }
    e->freshly_packed = false;
    if (!task->succeeded) {
        mark_broken(c, e, &task->why);
        return;
    }
    e->summary = task->summary;
    e->has_summary = true;
    if (!task->source) return;
    e->loaded = allocate(1, sizeof *e->loaded);
    *e->loaded = (snapshot){task->packed, task->source, 1, c->counts};
    e->wanted = false;
    task->packed = NULL;
    task->source = NULL;
    c->counts->models_loaded++;
    LOG_EVENT(c->log, "info", "model_loaded", {"model", .text = e->file.name},
              {"seconds", .number = (double)(uv_now(c->loop) - task->start_time) / 1000});
}

static void on_loaded(uv_work_t *work, int status) {
    (void)status;
    catalogue *c = work->data;
    entry *e = entry_with_serial(c, c->load.serial);
    if (e) adopt_load(c, e, &c->load);
    offer_free(c->load.source);
    model_free(c->load.packed);
    free(c->load.path);
    c->load = (load_task){0};
    catalogue_changed(c);
}

static void start_load(catalogue *c, const entry *e, bool with_offer) {
    c->load = (load_task){
        .work.data = c, .running = true, .with_offer = with_offer, .serial = e->serial, .start_time = uv_now(c->loop)};
    setting_set(&c->load.path, e->packed_path);
    uv_queue_work(c->loop, &c->load.work, load_in_worker, on_loaded);
}

static void on_packed(void *context, const failure *why) {
    catalogue *c = context;
    entry *e = c->stopping ? NULL : entry_with_serial(c, c->packing_serial);
    if (e && why) mark_broken(c, e, why);
    if (e && !why) {
        setting_set(&e->packed_path, c->meshes.output);
        e->freshly_packed = true;
    }
    catalogue_changed(c);
}

static void start_wanted_pack(catalogue *c) {
    for (size_t i = 0; i < c->entries.count && !packer_is_busy(&c->meshes); i++) {
        entry *e = &c->entries.items[i];
        if (!e->wanted || e->packed_path) continue;
        c->packing_serial = e->serial;
        LOG_EVENT(c->log, "info", "packing", {"model", .text = e->file.name});
        packer_start(&c->meshes, &e->file, on_packed, c);
    }
}

static bool is_idle(const entry *e) { return e->loaded && e->loaded->holders == 1; }

/* Unloads the idle models that were asked for longest ago. */
static void unload_surplus(catalogue *c) {
    for (;;) {
        entry *oldest = NULL;
        size_t idle = 0;
        for (size_t i = 0; i < c->entries.count; i++) {
            entry *e = &c->entries.items[i];
            idle += is_idle(e);
            if (is_idle(e) && (!oldest || e->use_time < oldest->use_time)) oldest = e;
        }
        if (!oldest || (double)idle <= c->settings->max_idle_models) return;
        snapshot_release(oldest->loaded);
        oldest->loaded = NULL;
    }
}

/* Clients come first, then the listing. Spare time goes to loading models that no one has asked for yet. */
static void start_urgent_load(catalogue *c, bool has_room) {
    enum { NONE, AHEAD, SUMMARY, WANTED } most = NONE;
    const entry *chosen = NULL;
    for (size_t i = 0; i < c->entries.count; i++) {
        const entry *e = &c->entries.items[i];
        if (!e->packed_path || e->loaded || e->fault) continue;
        unsigned urgency = e->wanted ? WANTED : !e->has_summary ? SUMMARY : has_room && !e->use_time ? AHEAD : NONE;
        if (urgency <= most) continue;
        most = urgency;
        chosen = e;
    }
    if (chosen) start_load(c, chosen, most != SUMMARY);
}

void catalogue_work(catalogue *c) {
    if (c->stopping) return;
    if (packer_is_busy(&c->meshes) && !entry_with_serial(c, c->packing_serial)) packer_cancel(&c->meshes);
    unload_surplus(c);
    if (!c->load.running) start_urgent_load(c, (double)c->counts->models_loaded < c->settings->max_idle_models);
    start_wanted_pack(c);
}
