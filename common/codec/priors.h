/* What both ends know before the first byte: a logistic model of each decision, and how a detail bears on its
 * neighbours. tools/train writes the numbers. */
#pragma once

#include "common/mesh/wavelet.h"

typedef enum {
    DECIDE_FIRST,     /* does any component of a detail that is still zero reach the threshold? */
    DECIDE_MORE,      /* does a further component? */
    DECIDE_COMPONENT, /* does this one? */
    DECIDE_SIGN,
    DECIDE_REFINEMENT,
    DECIDE_LEAF, /* does any untested edge of this unopened face, or any below it? */
    DECISION_COUNT
} decision;

/* A decision's log-odds are the sum of one weight for each feature, in 1/256 of a bit. */
enum { MAX_FEATURES = 10, FEATURE_VALUES = 16, LOG_ODDS_UNIT = 256 };
static const uint8_t FEATURE_COUNTS[DECISION_COUNT] = {9, 8, 10, 3, 3, 8};

/* Where an edge lies, seen from the edge whose detail has just become significant. */
typedef enum {
    BESIDE,         /* in one of its faces */
    OBLIQUE,        /* at one of its ends, a face further round */
    IN_LINE,        /* beyond one of its ends */
    PARALLEL,       /* at the far corner of one of its faces */
    HALF,           /* a level down: one of its halves */
    SPOKE,          /* a level down: another edge at its midpoint */
    RIM_PARALLEL,   /* a level down: round its midpoint, and parallel to it */
    RIM_OBLIQUE,    /* a level down: round its midpoint */
    WHOLE,          /* a level up: the edge of which it is a half */
    FLANK,          /* a level up: an edge whose midpoint it touches */
    BASE_SPOKE,     /* seen from a base vertex: an edge at it */
    BASE_NEIGHBOUR, /* seen from a base vertex: the next one */
    RELATION_COUNT
} relation;

typedef struct {
    int16_t weights[DECISION_COUNT][MAX_FEATURES][FEATURE_VALUES];
    int16_t activity[RELATION_COUNT]; /* the share of a detail's size that a neighbour expects, in 1/256 */
    int16_t lean[RELATION_COUNT];     /* the same for its signed value */
} priors;

extern const priors TRAINED_PRIORS[CHANNEL_COUNT];
