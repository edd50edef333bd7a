/* All that a region may still code, as flat lists, so that a pass walks no tree. Children share them out. */
#pragma once

#include "common/base/array.h"

/* A slot is a base vertex or a pair of edges. This one stands for none, and its sums stay zero. */
enum { NO_SLOT = 0 };

/* What a slot expects from its neighbours, in the units of the details. */
typedef struct {
    float activity; /* the size of its detail */
    float lean;     /* the signed value of the first component */
    float side;     /* the size of the other components */
    uint32_t place; /* its owner's */
} slot_state;

/* What every entry of the lists knows of itself. */
typedef struct {
    float per_step;
    uint8_t depth;  /* 0 for a base vertex, else 1 + the level of the edges */
    uint8_t kind;   /* a slot_kind or a group_kind */
    uint8_t slope;  /* the step against the size of the faces, in half octaves */
    uint8_t tested; /* 1 + the last plane in which it was, or 0 */
} traits;

/* Base vertices, edges of the base, curves, and edges at irregular vertices each behave in their own way. */
typedef enum {
    SLOT_SMOOTH_VERTEX,
    SLOT_SHARP_VERTEX,
    SLOT_SHARP_EDGE,
    SLOT_BASE_EDGE,
    SLOT_FIRST_HALF, /* an edge of level 1; the next kind is that level's inner edge */
    SLOT_DEEPER_HALF = SLOT_FIRST_HALF + 2,
} slot_kind;

/* A slot whose detail is still zero. */
typedef struct {
    traits is;
    uint32_t slot;
    uint32_t source; /* the base vertex, or the owning edge */
} single;

/* A *leaf* is a face's own edges with all below them, and its kind is the number of those edges. A *brood* is all
 * below a split face, and an *unborn* brood the same where the face need not be split yet. */
typedef enum { GROUP_CENTRE, GROUP_BROOD = 4, GROUP_UNBORN } group_kind;

/* Slots whose details are all still zero, and which are asked about at once. */
typedef struct {
    traits is;
    uint32_t slots[3]; /* the sum of their activities is the context */
    uint32_t face;
} group;

typedef struct {
    int32_t of[3];
} quantised;

/* A slot whose detail is significant. */
typedef struct {
    single at;
    uint32_t vertex;
    float step;
    quantised known; /* the signs and the bits so far */
} coefficient;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(single) singles;
    ARRAY(group) groups;
    ARRAY(coefficient) coefficients;
} candidates;

void candidates_free(candidates *lists);
