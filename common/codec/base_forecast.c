#include "common/codec/base_forecast.h"

/* The network's outputs after the three answers: the apex's place in the frame, the logarithms of its three scales,
 * and how a miss along one axis shifts it along the later ones. */
enum { OUT_PLACE = 3, OUT_SCALE = 6, OUT_SHEAR_YX = 9, OUT_SHEAR_ZX, OUT_SHEAR_ZY };

/* No face is free, so a decoder's time is bounded by its input. */
static const float ANSWER_MARGIN = 1.0f / 512;
static const float LEAST_SCALE = 0.125f; /* cells */
static const float USUAL_SCALE = 0.25f;  /* of `unit` */
static const float MEMORY = 1.0f / 16;   /* the newest value's share of a running mean */

/* Close to e^x. */
static float growth(float x) {
    float power = 1 + clamped(x, -12, 12) / 64;
    for (int i = 0; i < 6; i++) power *= power;
    return power;
}

/* Close to the logarithm of a / b, but bounded. */
static float contrast(float a, float b) { return 2 * (a - b) / (a + b); }

static float mean_length(const front_vertex *v) { return v->lengths / (float)v->faces; }

static void choose_frame(base_forecast *forecast, const front_vertex *start, const front_vertex *end) {
    vec3 edge = vec3_sub(end->position, start->position);
    vec3 along = vec3_unit(edge), up = vec3_add(vec3_unit(start->normal), vec3_unit(end->normal));
    if (vec3_dot(along, along) == 0) along = (vec3){1, 0, 0};
    vec3 across = vec3_cross(up, along);
    if (vec3_dot(across, across) < 0x1p-20f)
        across = along.z * along.z < 0.5f ? (vec3){-along.y, along.x, 0} : (vec3){0, -along.z, along.y};
    forecast->frame[0] = along;
    forecast->frame[1] = vec3_unit(across);
    forecast->frame[2] = vec3_cross(along, forecast->frame[1]);
    forecast->origin = vec3_lerp(start->position, end->position, 0.5f);
    forecast->unit = (vec3_length(edge) + mean_length(start) + mean_length(end) + 1) / 3;
}

static float *put_direction(float *inputs, const base_forecast *forecast, vec3 direction) {
    for (int axis = 0; axis < 3; axis++) *inputs++ = vec3_dot(direction, forecast->frame[axis]);
    return inputs;
}

static float *put_place(float *inputs, const base_forecast *forecast, vec3 position) {
    return put_direction(inputs, forecast, vec3_scale(vec3_sub(position, forecast->origin), 1 / forecast->unit));
}

void forecast_gate(base_forecast *forecast, const base_front *front, uint32_t gate) {
    const front_gate *gates = front->gates.items;
    uint32_t before = gates[gate].previous, after = gates[gate].next;
    choose_frame(forecast, gate_start(front, gate), gate_end(front, gate));

    float *in = forecast->network->inputs;
    const uint32_t row[3] = {before, gate, after};
    for (int i = 0; i < 3; i++) {
        const front_vertex *v = gate_start(front, row[i]);
        in = put_place(in, forecast, gate_behind(front, row[i])->position);
        *in++ = 3 * (gates[row[i]].opening - 0.75f);
        *in++ = 3 * (v->angles - 1.25f);
        *in++ = ((float)v->faces - 4) / 2;
        *in++ = 3 * contrast(mean_length(v), forecast->unit);
    }
    in = put_place(in, forecast, gate_start(front, before)->position);
    in = put_place(in, forecast, gate_end(front, after)->position);
    in = put_place(in, forecast, gate_start(front, gates[before].previous)->position);
    in = put_direction(in, forecast, vec3_unit(gate_start(front, gate)->normal));
    *in++ =
        3 * contrast(vec3_distance(gate_start(front, gate)->position, gate_end(front, gate)->position), forecast->unit);
    *in++ = 2 * contrast(forecast->usual_length, forecast->unit);
    *in++ = 2 * contrast(forecast->usual_misses[0], USUAL_SCALE);
    *in++ = 2 * contrast(forecast->usual_misses[1], USUAL_SCALE);
    *in++ = gates[gates[after].next].next == gate ? 2 : 0;
    *in++ = gates[gates[after].next].next == before ? 2 : 0;
    *in = 1;
    network_run(forecast->network);

    forecast->usual_length += (forecast->unit - forecast->usual_length) * MEMORY;
    for (int k = 0; k < NETWORK_OUTPUTS; k++) forecast->pulls[k] = 0;
}

bool forecast_code_answer(base_forecast *forecast, range_coder *coder, apex_question question, bool answer) {
    float odds = growth(2 * forecast->network->outputs[question]), probability = odds / (1 + odds);
    answer = code_likely(coder, probability, ANSWER_MARGIN, answer);
    forecast->pulls[question] = 2 * ((float)answer - probability);
    return answer;
}

static vec3 out_of_frame(const base_forecast *forecast, float x, float y, float z) {
    const vec3 *frame = forecast->frame;
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(frame[0], x), frame[1], y), frame[2], z);
}

vec3 forecast_apex(const base_forecast *forecast) {
    const float *place = &forecast->network->outputs[OUT_PLACE];
    return vec3_add_scaled(forecast->origin, out_of_frame(forecast, place[0], place[1] + 3, place[2]),
                           USUAL_SCALE * forecast->unit);
}

/* The gradient of the t distribution's log likelihood, with the place's part taken in units of the scales. */
static void learn_from_miss(base_forecast *forecast, vec3 miss, const float scales[3], const float shears[3]) {
    float r[3], t[3], surprise = SPREAD_FREEDOM, *pulls = forecast->pulls;
    put_direction(r, forecast, miss);
    r[1] -= shears[0] * r[0];
    r[2] -= shears[1] * r[0] + shears[2] * r[1];
    for (int i = 0; i < 3; i++) {
        t[i] = r[i] / scales[i];
        surprise += t[i] * t[i];
    }
    float trust = (SPREAD_FREEDOM + 3) / surprise;
    for (int i = 0; i < 3; i++) {
        pulls[OUT_PLACE + i] = trust * t[i];
        pulls[OUT_SCALE + i] = (trust * t[i] * t[i] - 1) * (1 - LEAST_SCALE / scales[i]) / 2;
    }
    pulls[OUT_SHEAR_YX] = trust * t[1] * t[0] / 2;
    pulls[OUT_SHEAR_ZX] = trust * t[2] * t[0] / 2;
    pulls[OUT_SHEAR_ZY] = trust * t[2] * t[1] / 2;

    const float misses[2] = {sqrtf((r[0] * r[0] + r[1] * r[1]) / 2), sqrtf(r[2] * r[2])};
    for (int i = 0; i < 2; i++)
        forecast->usual_misses[i] +=
            (clamped(misses[i] / forecast->unit, 0x1p-10f, 1) - forecast->usual_misses[i]) * MEMORY;
}

vec3 forecast_code_apex(base_forecast *forecast, range_coder *coder, int32_t grid, vec3 apex) {
    const float *outputs = forecast->network->outputs;
    float scales[3], shears[3];
    for (int i = 0; i < 3; i++) {
        scales[i] = LEAST_SCALE + USUAL_SCALE * forecast->unit * growth(outputs[OUT_SCALE + i] / 2);
        shears[i] = clamped(outputs[OUT_SHEAR_YX + i] / 2, -2, 2);
    }
    base_spread spread = {forecast_apex(forecast),
                          {vec3_scale(out_of_frame(forecast, 1, shears[0], shears[1]), scales[0]),
                           vec3_scale(out_of_frame(forecast, 0, 1, shears[2]), scales[1]),
                           vec3_scale(forecast->frame[2], scales[2])}};
    apex = spread_code(coder, &spread, grid, apex);
    learn_from_miss(forecast, vec3_sub(apex, spread.centre), scales, shears);
    return apex;
}
