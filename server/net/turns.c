#include "server/net/state.h"

/* A turn's length under a cap: shorter is fairer, and longer takes fewer packets. */
static const double TURN_SECONDS = 0.002;

void turns_open(turns *t, uv_loop_t *loop, double total_rate) {
    TAILQ_INIT(&t->line);
    t->total = (rate_cap){total_rate, server_now()};
    t->share =
        total_rate > 0 ? (size_t)fmin(fmax(total_rate * TURN_SECONDS, RATE_CAP_MIN_BURST), WRITE_BYTES) : WRITE_BYTES;
    uv_idle_init(loop, &t->next_round);
    uv_timer_init(loop, &t->refill);
    t->next_round.data = t->refill.data = t;
}

void turns_close(turns *t) {
    uv_close((uv_handle_t *)&t->next_round, NULL);
    uv_close((uv_handle_t *)&t->refill, NULL);
}

static void on_round(uv_idle_t *idle);

static void plan_round(turns *t) {
    if (t->waiting && !uv_is_closing((uv_handle_t *)&t->next_round)) uv_idle_start(&t->next_round, on_round);
}

static void on_refilled(uv_timer_t *timer) { plan_round(timer->data); }

/* Those that rejoin wait for the next round, so the loop reads its sockets in between. */
static void on_round(uv_idle_t *idle) {
    turns *t = idle->data;
    uv_idle_stop(idle);
    for (size_t left = t->waiting; left; left--) {
        double now = server_now();
        if (rate_cap_available(&t->total, now) < t->share) {
            uv_idle_stop(idle);
            uv_timer_start(&t->refill, on_refilled, milliseconds_until(rate_cap_ready_at(&t->total, t->share)), 0);
            return;
        }
        connection *c = TAILQ_FIRST(&t->line);
        turns_leave(t, c);
        rate_cap_spend(&t->total, t->share, now);
        connection_take_turn(c, t->share);
    }
}

void turns_ask(turns *t, connection *c) {
    if (t->total.rate > 0) {
        turns_join(t, c);
    } else {
        connection_take_turn(c, t->share);
    }
}

void turns_join(turns *t, connection *c) {
    c->writer = WRITER_IN_LINE;
    TAILQ_INSERT_TAIL(&t->line, c, line);
    t->waiting++;
    plan_round(t);
}

void turns_leave(turns *t, connection *c) {
    if (c->writer != WRITER_IN_LINE) return;
    c->writer = WRITER_IDLE;
    TAILQ_REMOVE(&t->line, c, line);
    t->waiting--;
}

void turns_refund(turns *t, size_t bytes) {
    if (!(t->total.rate > 0) || !bytes) return;
    t->total.empty_at -= (double)bytes / t->total.rate;
    plan_round(t);
}
