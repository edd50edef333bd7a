/* Growing at the narrowest opening follows Lee, Alliez and Desbrun, "Angle-Analyzer" (2002): the front stays convex,
 * so it seldom runs into itself. */
#include "common/codec/base_front.h"

/* Below this many half turns of faces a vertex's opening is reflex, and above the second it is not, whatever its
 * normal says: on a coarse mesh the normal of a few faces can mislead. */
static const float SURELY_REFLEX = 0.5f, SURELY_CONVEX = 1.4f;

void front_free(base_front *front) {
    free(front->vertices.items);
    free(front->gates.items);
    for (int i = 0; i < FRONT_URGENCIES; i++) free(front->queues[i].items);
}

bool front_reserve(base_front *front) {
    if (!ARRAY_RESERVE(&front->vertices, front->vertices.count + 3) ||
        !ARRAY_RESERVE(&front->gates, front->gates.count + 3))
        front->out_of_memory = true;
    return !front->out_of_memory;
}

uint32_t front_add_vertex(base_front *front, vec3 position) {
    front->vertices.items[front->vertices.count] = (front_vertex){.position = position};
    return (uint32_t)front->vertices.count++;
}

float half_turns_between(vec3 a, vec3 b) {
    float cosine = clamped(vec3_dot(vec3_unit(a), vec3_unit(b)), -1, 1);
    float chord = sqrtf(1 - cosine);
    return chord / (chord + sqrtf(1 + cosine));
}

vec3 gate_normal(const base_front *front, uint32_t gate) {
    return vec3_unit(vec3_area_normal(gate_end(front, gate)->position, gate_start(front, gate)->position,
                                      gate_behind(front, gate)->position));
}

static void measure_opening(base_front *front, uint32_t gate) {
    front_gate *g = &front->gates.items[gate];
    if (g->state == GATE_CLOSED) return;
    const front_vertex *pivot = gate_start(front, gate);
    vec3 ahead = vec3_sub(gate_end(front, gate)->position, pivot->position);
    vec3 back = vec3_sub(gate_start(front, g->previous)->position, pivot->position);
    bool turns_back = vec3_dot(vec3_cross(ahead, back), pivot->normal) < 0;
    float angle = half_turns_between(ahead, back);
    g->opening = pivot->angles < SURELY_REFLEX || (turns_back && pivot->angles < SURELY_CONVEX) ? 2 - angle : angle;
    g->urgency = (uint8_t)(g->opening * (FRONT_URGENCIES - 1) / 2);
    if (!ARRAY_PUSH(&front->queues[g->urgency], gate)) front->out_of_memory = true;
}

uint32_t front_take(base_front *front) {
    for (unsigned urgency = 0; urgency < FRONT_URGENCIES; urgency++)
        for (index_array *queue = &front->queues[urgency]; queue->count;) {
            uint32_t gate = queue->items[--queue->count];
            const front_gate *g = &front->gates.items[gate];
            if (g->state == GATE_OPEN && g->urgency == urgency) return gate;
        }
    return NO_INDEX;
}

/* Returns its first gate. */
static uint32_t add_face(base_front *front, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t first = (uint32_t)front->gates.count, corners[3] = {a, b, c};
    for (int k = 0; k < 3; k++)
        front->gates.items[front->gates.count++] = (front_gate){.to = corners[k], .across = NO_INDEX};
    vec3 normal = gate_normal(front, first);
    for (uint32_t gate = first; gate < first + 3; gate++) {
        front_vertex *v = gate_end(front, gate);
        vec3 ahead = vec3_sub(gate_start(front, gate)->position, v->position);
        vec3 back = vec3_sub(gate_behind(front, gate)->position, v->position);
        float angle = half_turns_between(ahead, back);
        v->normal = vec3_add_scaled(v->normal, normal, angle);
        v->angles += angle;
        v->lengths += (vec3_length(ahead) + vec3_length(back)) / 2;
        v->faces++;
    }
    return first;
}

static void join(front_gate *gates, uint32_t first, uint32_t second) {
    gates[first].next = second;
    gates[second].previous = first;
}

static void close_pair(front_gate *gates, uint32_t one, uint32_t other) {
    gates[one].state = gates[other].state = GATE_CLOSED;
    gates[one].across = other;
    gates[other].across = one;
}

/* Closes two gates in a row that run there and back along one edge. */
static void zip(front_gate *gates, uint32_t there, uint32_t back) {
    join(gates, gates[there].previous, gates[back].next);
    close_pair(gates, there, back);
}

void front_seed(base_front *front) {
    uint32_t vertex = (uint32_t)front->vertices.count - 3, first = add_face(front, vertex, vertex + 1, vertex + 2);
    for (uint32_t gate = first; gate < first + 3; gate++) join(front->gates.items, next_in_face(gate), gate);
    for (uint32_t gate = first; gate < first + 3; gate++) measure_opening(front, gate);
}

void front_attach(base_front *front, uint32_t gate, uint32_t apex) {
    front_gate *gates = front->gates.items;
    uint32_t before = gates[gate].previous, after = gates[gate].next;
    uint32_t tip = apex == NO_INDEX ? (uint32_t)front->vertices.count - 1 : gates[next_in_face(apex)].to;
    uint32_t first = add_face(front, gates[next_in_face(gate)].to, gates[gate].to, tip);
    uint32_t falling = first + 1, rising = first + 2;
    close_pair(gates, gate, first);
    join(gates, before, rising);
    join(gates, falling, after);
    if (apex == NO_INDEX) {
        join(gates, rising, falling);
    } else {
        uint32_t into_apex = gates[apex].previous;
        join(gates, into_apex, falling);
        join(gates, rising, apex);
        if (apex == before) zip(gates, before, rising);
        if (into_apex == after) zip(gates, falling, after);
        measure_opening(front, apex);
    }
    measure_opening(front, rising);
    measure_opening(front, falling);
    measure_opening(front, after);
}
