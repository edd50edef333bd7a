/* Turns the client's latest wish into an order of increments, and into an overlay when it asks for one. */
#include "server/session/state.h"

/* The least time between one session's jobs: the work that a flood of cameras costs, against the delay to the last. */
static const double JOB_INTERVAL = 0.03;

struct session_job {
    offer *source;
    wish asked;
    bool with_colour, plans, records;
    uint8_t *ranks;
    const recording *replay;
    reply overlay;
};

static bool is_serving(const session *s) { return s->stage == STAGE_GREETING || s->stage == STAGE_STREAMING; }

static bool can_replay(const session *s) {
    return !wish_follows_camera(&s->latest) && feed_can_replay(&s->increments, s->latest.order);
}

static void announce_plan(session *s, const wish *followed) {
    s->has_plan = true;
    s->plan_leads = followed->leads;
    s->owes_sharp = !followed->leads;
    s->owes_view = !followed->is_first;
    s->planned_serial = followed->serial;
    s->view_start = s->link.sent;
}

void session_plan_cheaply(session *s) {
    if (!is_serving(s) || !s->wants_plan || s->job_is_out) return;
    if (!s->record.completed) {
        feed *f = &s->increments;
        const recording *replay = can_replay(s) ? offer_recording(f->source, s->latest.order, f->with_colour) : NULL;
        if (!replay) return;
        f->replay = replay;
    }
    s->wants_plan = false;
    announce_plan(s, &s->latest);
}

/* An overlay waits for the last one to leave, so a client that does not read cannot make the server draw them. */
static bool can_draw_overlay(const session *s) { return s->wants_overlay && !s->overlay.body; }

double session_job_time(const session *s) {
    if (!is_serving(s) || s->job_is_out) return INFINITY;
    if (s->wants_plan || can_draw_overlay(s)) return s->next_job_time;
    /* Once the camera stops, a plan that led it gives way to one for the true view. */
    return s->plan_leads ? fmax(s->next_job_time, forecast_expiry(&s->motion)) : INFINITY;
}

session_need session_needs(const session *s, double now) {
    if (s->stage == STAGE_WAITING) return s->opening->kind == REQUEST_LIST ? NEED_CATALOGUE : NEED_MODEL;
    return now >= session_job_time(s) ? NEED_JOB : NEED_NOTHING;
}

static void job_free(session_job *job) {
    free(job->ranks);
    free((void *)job->overlay.body);
    free(job);
}

session_job *session_start_job(session *s, double now) {
    session_job *job = malloc(sizeof *job);
    if (!job) {
        session_refuse_for_memory(s);
        return NULL;
    }
    *job = (session_job){.source = s->increments.source,
                         .asked = s->latest,
                         .with_colour = s->increments.with_colour,
                         .plans = s->wants_plan || s->plan_leads,
                         .records = can_replay(s) && !s->has_plan};
    if (can_draw_overlay(s)) {
        job->overlay.kind = REPLY_OVERLAY;
        s->wants_overlay = false;
    } else if (wish_follows_camera(&job->asked)) {
        const double *centre = planner_placement(offer_planner(job->source))->origin;
        job->asked.leads = forecast_lead(&s->motion, &job->asked.view, centre, s->link.round_trip, now);
    }
    s->wants_plan = false;
    s->job_is_out = true;
    s->next_job_time = now + JOB_INTERVAL;
    return job;
}

static void draw_overlay(planner *plans, const camera *view, reply *overlay) {
    overlay->value = planner_proxy_level(plans);
    overlay->size = planner_proxy_faces(plans);
    uint8_t *saliency = malloc(overlay->size);
    if (saliency) planner_saliency(plans, view, saliency);
    overlay->body = saliency;
}

void session_job_run(session_job *job) {
    planner *plans = offer_planner(job->source);
    const camera *view = wish_follows_camera(&job->asked) ? &job->asked.view : NULL;
    if (job->plans && job->records) {
        job->replay = offer_record(job->source, job->asked.order, job->with_colour);
    } else if (job->plans) {
        job->ranks = malloc(model_summarise(offer_model(job->source))->segments + 1);
        if (job->ranks) planner_rank(plans, job->asked.order, view, job->ranks);
    }
    if (job->overlay.kind == REPLY_OVERLAY) draw_overlay(plans, view, &job->overlay);
}

static bool adopt_results(session *s, session_job *job) {
    if (job->overlay.kind == REPLY_OVERLAY) {
        s->overlay = job->overlay;
        job->overlay.body = NULL;
        if (!s->overlay.body) return false;
    }
    if (!job->plans) return true;
    if (job->replay) {
        s->increments.replay = job->replay;
    } else if (!job->ranks || !feed_set_ranks(&s->increments, job->ranks)) {
        return false;
    }
    announce_plan(s, &job->asked);
    return true;
}

void session_finish_job(session *s, session_job *job) {
    if (s && is_serving(s)) {
        s->job_is_out = false;
        if (!adopt_results(s, job)) session_refuse_for_memory(s);
        session_plan_cheaply(s);
    }
    job_free(job);
}
