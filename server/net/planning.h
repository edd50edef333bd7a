/* Runs sessions' jobs on worker threads. Clients that seldom ask go before those that ask all the time. */
#pragma once

#include "server/net/connection.h"

enum { LINE_CALM, LINE_RESTLESS, LINE_COUNT };

typedef struct {
    TAILQ_HEAD(, plan_task) lines[LINE_COUNT];
    unsigned running, workers, started;
} planning;

void planning_init(planning *p);

/* Starts the job that the connection's session needs, and wakes the connection when it is done. */
void planning_submit(connection *c, double now);

void planning_abandon(connection *c);
