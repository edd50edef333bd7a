/* Each range is cut at the median of its principal axis in position and normal together. Then the cut is shortened by
 * threshold dynamics (Merriman, Bence and Osher): blur the two sides into each other, and take the median again. */
#include "common/codec/base_regions.h"

#include <string.h>

enum {
    TRAITS = 6,
    AXIS_SAMPLES = 128, /* faces that choose a range's axis, at least */
    AXIS_ROUNDS = 4,
    KEY_BITS = 12,
    CUT_ROUNDS = 2, /* more of these two shorten the cuts, and cost time */
    BLURS = 6,
    MOST_BLURRED_FACES = 1 << 15, /* in a larger base, faces are too small for ragged cuts to matter */
};

/* A unit of normal counts as this many of the range's radii. More makes patches flatter and less round. */
static const float FACING_WEIGHT = 0.8f;

typedef struct {
    const front_gate *gates;
    float (*traits)[TRAITS]; /* for each face: its centre, then its normal */
    uint32_t *places;        /* for each face, where it stands in `order` */
    uint32_t *order, *spare; /* these and the next two: for each place */
    float *keys, *blurred;
    unsigned cut_rounds;
} sorter;

static void describe_face(const base_front *front, uint32_t face, float traits[TRAITS]) {
    vec3 centre = {0}, normal = {0};
    for (uint32_t k = 0; k < 3; k++) {
        const front_vertex *v = gate_end(front, 3 * face + k);
        centre = vec3_add(centre, v->position);
        normal = vec3_add(normal, vec3_unit(v->normal));
    }
    normal = vec3_unit(normal);
    for (int i = 0; i < 3; i++) traits[i] = vec3_component(centre, i), traits[3 + i] = vec3_component(normal, i);
}

static float dot(const float a[TRAITS], const float b[TRAITS]) {
    float sum = 0;
    for (int i = 0; i < TRAITS; i++) sum += a[i] * b[i];
    return sum;
}

/* Centres the samples, and scales their positions to a radius of 1 / FACING_WEIGHT. Returns that scale. */
static float standardise(float (*samples)[TRAITS], uint32_t count) {
    float squares = 0;
    for (int i = 0; i < TRAITS; i++) {
        float sum = 0;
        for (uint32_t n = 0; n < count; n++) sum += samples[n][i];
        for (uint32_t n = 0; n < count; n++) {
            samples[n][i] -= sum / (float)count;
            if (i < 3) squares += samples[n][i] * samples[n][i];
        }
    }
    float scale = 1 / (FACING_WEIGHT * sqrtf(squares / (float)count + 1));
    for (uint32_t n = 0; n < count; n++)
        for (int i = 0; i < 3; i++) samples[n][i] *= scale;
    return scale;
}

/* Power iteration, from the farthest sample. */
static void project_on_principal_axis(sorter *s, uint32_t first, uint32_t end) {
    float samples[2 * AXIS_SAMPLES][TRAITS], axis[TRAITS] = {0};
    uint32_t count = 0, stride = (end - first) / (2 * AXIS_SAMPLES) + 1;
    for (uint32_t at = first; at < end; at += stride) memcpy(samples[count++], s->traits[s->order[at]], sizeof axis);
    float scale = standardise(samples, count);
    for (uint32_t n = 0; n < count; n++)
        if (dot(samples[n], samples[n]) > dot(axis, axis)) memcpy(axis, samples[n], sizeof axis);
    for (int round = 0; round < AXIS_ROUNDS; round++) {
        float next[TRAITS] = {0};
        for (uint32_t n = 0; n < count; n++) {
            float along = dot(samples[n], axis) / (float)count;
            for (int i = 0; i < TRAITS; i++) next[i] += samples[n][i] * along;
        }
        memcpy(axis, next, sizeof axis);
    }
    for (int i = 0; i < 3; i++) axis[i] *= scale;
    for (uint32_t at = first; at < end; at++) s->keys[at] = dot(s->traits[s->order[at]], axis);
}

/* Moves the half with the lower keys to the front. Ties, and each half, keep their order. */
static void partition(sorter *s, uint32_t first, uint32_t end) {
    float *keys = s->keys, low = keys[first], high = low;
    for (uint32_t at = first; at < end; at++) {
        low = keys[at] < low ? keys[at] : low;
        high = keys[at] > high ? keys[at] : high;
    }
    uint32_t half = (end - first) / 2, below = 0;
    high += 0x1p-20f * (high < 0 ? -high : high) + 0x1p-60f;
    for (int bit = 0; bit < KEY_BITS && below < half; bit++) {
        float trial = (low + high) / 2;
        uint32_t count = 0;
        for (uint32_t at = first; at < end; at++) count += keys[at] < trial;
        if (count > half)
            high = trial;
        else
            low = trial, below = count;
    }
    uint32_t ties = half - below, ends[2] = {first + half, first};
    for (uint32_t at = first; at < end; at++) {
        bool is_tie = keys[at] >= low && keys[at] < high && ties;
        ties -= is_tie;
        s->spare[ends[keys[at] < low || is_tie]++] = s->order[at];
    }
    for (uint32_t at = first; at < end; at++) s->places[s->order[at] = s->spare[at]] = at;
}

static void blur_sides(sorter *s, uint32_t first, uint32_t end) {
    for (uint32_t at = first; at < end; at++) s->keys[at] = at < (first + end) / 2 ? -1 : 1;
    for (int blur = 0; blur < BLURS; blur++) {
        for (uint32_t at = first; at < end; at++) {
            float sum = s->keys[at];
            for (uint32_t k = 0; k < 3; k++) {
                uint32_t across = s->gates[3 * s->order[at] + k].across;
                uint32_t other = across == NO_INDEX ? at : s->places[across / 3];
                sum += s->keys[other - first < end - first ? other : at];
            }
            s->blurred[at] = sum / 4;
        }
        memcpy(&s->keys[first], &s->blurred[first], (end - first) * sizeof *s->keys);
    }
}

static void sort_range(sorter *s, uint32_t first, uint32_t end) {
    if (end - first < 3) return;
    project_on_principal_axis(s, first, end);
    partition(s, first, end);
    for (unsigned round = 0; round < s->cut_rounds; round++) {
        blur_sides(s, first, end);
        partition(s, first, end);
    }
    sort_range(s, first, (first + end) / 2);
    sort_range(s, (first + end) / 2, end);
}

uint32_t *base_region_order(const base_front *front) {
    uint32_t count = (uint32_t)(front->gates.count / 3);
    sorter s = {.gates = front->gates.items,
                .traits = calloc(count, sizeof *s.traits),
                .places = calloc(count, sizeof *s.places),
                .order = calloc(count, sizeof *s.order),
                .spare = calloc(count, sizeof *s.spare),
                .keys = calloc(count, sizeof *s.keys),
                .blurred = calloc(count, sizeof *s.blurred),
                .cut_rounds = count <= MOST_BLURRED_FACES ? CUT_ROUNDS : 0};
    if (s.traits && s.places && s.order && s.spare && s.keys && s.blurred) {
        for (uint32_t face = 0; face < count; face++) describe_face(front, s.order[face] = face, s.traits[face]);
        sort_range(&s, 0, count);
    } else {
        free(s.order);
        s.order = NULL;
    }
    free(s.traits);
    free(s.places);
    free(s.spare);
    free(s.keys);
    free(s.blurred);
    return s.order;
}
