/* Shares the loop's time, and the cap on the total rate, among the connections that have more to write. */
#pragma once

#include "server/net/connection.h"
#include "server/session/rate_cap.h"

typedef struct {
    TAILQ_HEAD(, connection) line;
    size_t waiting;
    rate_cap total;
    size_t share; /* bytes a turn */
    uv_idle_t next_round;
    uv_timer_t refill;
} turns;

void turns_open(turns *t, uv_loop_t *loop, double total_rate);
void turns_close(turns *t);

/* Gives a turn at once if there is no cap. */
void turns_ask(turns *t, connection *c);

/* Goes to the back of the line. */
void turns_join(turns *t, connection *c);
void turns_leave(turns *t, connection *c);

/* Returns the part of a turn that was not used. */
void turns_refund(turns *t, size_t bytes);
