/* A model that is ready to stream, with everything that its sessions share. Any thread may use it. */
#pragma once

#include "server/schedule/planner.h"

typedef struct offer offer;

/* Slow: it builds the planner. `m` must outlive the offer, and the offer its sessions and their jobs. */
offer *offer_create(const model *m, failure *why);
void offer_free(offer *o);

const model *offer_model(const offer *o);
planner *offer_planner(const offer *o);
