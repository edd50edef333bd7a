#include "common/system/parallel.h"
#include "server/net/state.h"

/* A client whose last job was this recent is restless. */
static const double RESTLESS_SECONDS = 1;

/* One job in this many goes to the restless while the calm are waiting too, so that they never starve. */
enum { RESTLESS_SHARE = 4 };

typedef struct plan_task {
    uv_work_t work;
    server *owner;
    connection *client; /* NULL once it has gone */
    snapshot *served;
    session_job *job;
    double submit_time;
    unsigned line;
    bool running;
    TAILQ_ENTRY(plan_task) link;
} plan_task;

void planning_init(planning *p) {
    for (unsigned line = 0; line < LINE_COUNT; line++) TAILQ_INIT(&p->lines[line]);
    p->workers = parallel_threads();
}

static void task_free(plan_task *task) {
    session_finish_job(task->client ? task->client->talk : NULL, task->job);
    snapshot_release(task->served);
    free(task);
}

static void run_in_worker(uv_work_t *work) {
    const plan_task *task = work->data;
    unsigned threads = parallel_limit_threads(1);
    session_job_run(task->job);
    parallel_limit_threads(threads);
}

static void start_tasks(server *s);

static void on_done(uv_work_t *work, int status) {
    (void)status;
    plan_task *task = work->data;
    server *s = task->owner;
    connection *c = task->client;
    metrics_count_plan(&s->counts, server_now() - task->submit_time);
    s->plans.running--;
    start_tasks(s);
    task_free(task);
    if (!c) return;
    c->task = NULL;
    connection_wake(c);
}

static void start_tasks(server *s) {
    planning *p = &s->plans;
    while (p->running < p->workers) {
        plan_task *calm = TAILQ_FIRST(&p->lines[LINE_CALM]), *restless = TAILQ_FIRST(&p->lines[LINE_RESTLESS]);
        plan_task *task = !calm || (restless && p->started % RESTLESS_SHARE == 0) ? restless : calm;
        if (!task) return;
        TAILQ_REMOVE(&p->lines[task->line], task, link);
        task->running = true;
        p->running++;
        p->started++;
        uv_queue_work(&s->loop, &task->work, run_in_worker, on_done);
    }
}

void planning_submit(connection *c, double now) {
    session_job *job = session_start_job(c->talk, now);
    if (!job) return;
    plan_task *task = malloc(sizeof *task);
    if (!task) {
        session_finish_job(c->talk, job); /* a job that has not run counts as one that ran out of memory */
        return;
    }
    *task = (plan_task){.work.data = task, .owner = c->owner, .client = c, .served = c->served, .job = job};
    task->submit_time = now;
    task->line = now - c->last_plan_time < RESTLESS_SECONDS ? LINE_RESTLESS : LINE_CALM;
    snapshot_hold(c->served);
    c->task = task;
    c->last_plan_time = now;
    TAILQ_INSERT_TAIL(&c->owner->plans.lines[task->line], task, link);
    start_tasks(c->owner);
}

void planning_abandon(connection *c) {
    plan_task *task = c->task;
    if (!task) return;
    task->client = NULL;
    if (task->running) return;
    TAILQ_REMOVE(&c->owner->plans.lines[task->line], task, link);
    task_free(task);
}
