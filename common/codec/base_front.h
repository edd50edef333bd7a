/* A base mesh that grows face by face, and the loops of gates round what has grown so far.
 *
 * Gate 3 f + k lies along edge k of face f and runs against it, so the face that is still to come has the gate's
 * direction. Holes are regions that never fill: their gates stay in the loops. */
#pragma once

#include "common/base/array.h"
#include "common/mesh/base_mesh.h"
#include "common/mesh/mesh.h"

enum { FRONT_URGENCIES = 64 };

typedef enum { GATE_OPEN, GATE_BOUNDARY, GATE_CLOSED } gate_state;

typedef struct {
    uint32_t to;
    uint32_t previous, next;
    uint32_t across; /* once closed, the gate on the other side of its edge */
    float opening;   /* the angle that is still empty at its start, in half turns */
    uint8_t state, urgency;
    bool is_crease;
} front_gate;

typedef struct {
    vec3 position;         /* in cells; whole numbers */
    vec3 normal;           /* the sum of its faces' unit normals, each times its angle here */
    float angles, lengths; /* sums over its faces: the angle here, and the mean of the two edges */
    uint32_t faces;
    uint8_t creases, boundaries; /* edges known to be such, counted up to 2 */
} front_vertex;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(front_vertex) vertices;
    ARRAY(front_gate) gates;
    index_array queues[FRONT_URGENCIES];
    bool out_of_memory;
} base_front;

void front_free(base_front *front);

/* Makes room for one more face and its vertices. */
bool front_reserve(base_front *front);

uint32_t front_add_vertex(base_front *front, vec3 position);

/* Starts a part with the face of the last three vertices. */
void front_seed(base_front *front);

/* Puts a face on `gate`, whose ends become its corners 0 and 1. Its apex is the start of gate `apex`, or the last
 * vertex for NO_INDEX. Closes the gates that it covers. */
void front_attach(base_front *front, uint32_t gate, uint32_t apex);

/* The open gate with the narrowest opening, or NO_INDEX. The caller must close it or make it a boundary. */
uint32_t front_take(base_front *front);

static inline uint32_t next_in_face(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
static inline uint32_t previous_in_face(uint32_t corner) { return corner % 3 ? corner - 1 : corner + 2; }

static inline front_vertex *gate_end(const base_front *front, uint32_t gate) {
    return &front->vertices.items[front->gates.items[gate].to];
}
static inline front_vertex *gate_start(const base_front *front, uint32_t gate) {
    return gate_end(front, next_in_face(gate));
}
/* The third vertex of the gate's own face. */
static inline front_vertex *gate_behind(const base_front *front, uint32_t gate) {
    return gate_end(front, previous_in_face(gate));
}

vec3 gate_normal(const base_front *front, uint32_t gate);

/* Close to the angle between two vectors, in half turns. */
float half_turns_between(vec3 a, vec3 b);

/* Also turns NaN into `low`. */
static inline float clamped(float value, float low, float high) {
    return value > low ? value < high ? value : high : low;
}
