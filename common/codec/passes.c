/* The syntax of a pass: significance, sign and refinement decisions. */
#include "common/codec/pass.h"

#include <string.h>

/* Each plane tests the likely details, then the less likely, refines the known ones, and tests the rest. */
enum { STAGE_LIKELY, STAGE_POSSIBLE, STAGE_REFINE, STAGE_REST };

/* The log-odds, in bits, from which a detail counts as likely or as possible. */
static const float LIKELY = -2.0f;
static const float POSSIBLE = -4.0f;

/* Below these activities, in thresholds, the first two stages pass a slot by without working out its odds. */
static const float LIKELY_ACTIVITY = 0.5f;
static const float POSSIBLE_ACTIVITY = 0.2f;

/* Biases follow the decisions at this rate. More suits unusual models; less suits those like the training set. */
static const float LEARNING_RATE = 10;

/* Sizes against the threshold, in half octaves: 0 is under 1/32, and 15 is 4 or more. */
static inline uint8_t size_class(float ratio) {
    uint32_t bits;
    memcpy(&bits, &ratio, sizeof bits);
    int half_octaves = (int)((bits & INT32_MAX) >> 22) - 2 * (127 - 5) + 1;
    return (uint8_t)(half_octaves < 0 ? 0 : half_octaves > 15 ? 15 : half_octaves);
}

typedef struct {
    decision kind;
    uint8_t features[MAX_FEATURES]; /* unused ones stay 0 */
} question;

static inline int prior_odds(const coding_pass *p, const question *q) {
    int sum = 0;
    for (unsigned i = 0; i < FEATURE_COUNTS[q->kind]; i++) sum += p->c->beliefs->weights[q->kind][i][q->features[i]];
    return sum;
}

static inline bool decide_with(coding_pass *p, const question *q, int odds, unsigned depth, bool bit) {
    const channel_truth *truth = p->c->truth;
    float *bias = &p->segment->bias[q->kind][depth];
    int index = (odds + (int)*bias + 16 * LOG_ODDS_STEPS + 8) / 16;
    int chance = p->c->chances[index < 0 ? 0 : index > 2 * LOG_ODDS_STEPS ? 2 * LOG_ODDS_STEPS : index];
    if (truth && truth->observe) truth->observe(truth->context, q->kind, q->features, p->plane, bit);
    bit = range_code(p->coder, (uint32_t)chance, bit);
    if (q->kind != DECIDE_SIGN && q->kind != DECIDE_REFINEMENT && abs(index - LOG_ODDS_STEPS) < 2 * LOG_ODDS_STEPS)
        *bias += (float)((bit ? CHANCE_ONE : 0) - chance) * (LEARNING_RATE / CHANCE_ONE);
    return bit;
}

static inline bool decide(coding_pass *p, question q, unsigned depth, bool bit) {
    return decide_with(p, &q, prior_odds(p, &q), depth, bit);
}

/* What is already certain: that one of this face's edges or descendants is significant, or one of its siblings'. */
enum { UNANNOUNCED, ANNOUNCED_SIBLINGS, ANNOUNCED_FACE = ANNOUNCED_SIBLINGS + 4 };

/* What a face tells its slots. */
typedef struct {
    float threshold, per_threshold;
    unsigned slope; /* the threshold against the face's size */
    unsigned bend;
    unsigned announced; /* plus the number of other candidates that are still to come */
} surroundings;

static inline surroundings surroundings_at(const coding_pass *p, uint32_t place, unsigned depth, float bend) {
    const depth_scale *scale = scale_at(p->c, place, depth);
    float per_threshold = scale->per_step * p->per_scale;
    return (surroundings){scale->step * p->scale, per_threshold, size_class(scale->slope * p->scale),
                          size_class(bend * per_threshold), UNANNOUNCED};
}

static inline quantised true_detail(const coding_pass *p, slot where) {
    const channel_truth *truth = p->c->truth;
    uint32_t vertex = truth ? true_vertex(truth, where) : NO_INDEX;
    return vertex == NO_INDEX ? (quantised){{0, 0, 0}} : truth->details[vertex];
}

static inline quantised *known_detail(const coding_pass *p, slot where) {
    return &p->c->known.items[p->c->h->points.items[slot_point(p->c->h, where.index)].vertex];
}

/* Base vertices, edges of the base, curves, and edges at irregular vertices each behave in their own way. */
static inline uint8_t slot_class(const hierarchy *h, slot where) {
    if (!where.depth) return h->points.items[where.index].kind != POINT_SMOOTH;
    const hierarchy_edge *edge = &h->edges.items[where.index - h->base_vertices];
    return edge_is_sharp(edge) ? 2 : where.depth == 1 ? 3 : where.depth == 2 ? 4 + edge->is_inner : 6 + edge->is_inner;
}

static bool code_sign(coding_pass *p, slot where, const slot_state *state, const surroundings *at, bool negative) {
    bool expected = state->lean < 0;
    float strength = fabsf(state->lean), activity = state->near + state->coarse + at->threshold / 64;
    question q = {
        DECIDE_SIGN,
        {size_class(strength * at->per_threshold), size_class(2 * strength / activity), slot_class(p->c->h, where)}};
    return decide(p, q, where.depth, negative != expected) != expected;
}

/* Says which components have reached the threshold, given that at least one has, and gives their signs. */
static void code_newcomers(coding_pass *p, slot where, const surroundings *at, const question *asked, quantised truth) {
    channel_coder *c = p->c;
    if (!open_slot(p, where)) return;
    slot_state *state = &c->slots.items[where.index];
    unsigned before = state->significant, found = 0;
    float first = 0, others = 0;
    for (unsigned k = 0; k < 3; k++) {
        if (before >> k & 1) continue;
        bool is_last_chance = !found && (before | ((2u << k) - 1)) == 7;
        uint8_t place = (uint8_t)(k == 0 ? before != 0 : 2 + 4 * (k - 1) + 2 * (found != 0) + (before != 0));
        question q = {DECIDE_COMPONENT, {place}};
        /* The first component and the others answer to the same evidence in opposite ways. */
        memcpy(&q.features[k ? 5 : 1], asked->features, 4);
        q.features[9] = (uint8_t)(asked->features[6] % 8 + 8 * (k != 0));
        if (!is_last_chance && !decide(p, q, k ? where.depth + DEPTHS : where.depth, abs(truth.of[k]) >> p->plane))
            continue;
        bool negative =
            k ? range_code(p->coder, CHANCE_EVEN, truth.of[k] < 0) : code_sign(p, where, state, at, truth.of[k] < 0);
        known_detail(p, where)->of[k] = negative ? -(1 << p->plane) : 1 << p->plane;
        found |= 1u << k;
        if (k)
            others += at->threshold;
        else
            first = negative ? -at->threshold : at->threshold;
    }
    state->significant |= found;
    spread_news(p, where, first, others);
}

static inline float activity_of(const slot_state *state) { return state->near + state->coarse + state->side; }

static inline bool is_untested(const coding_pass *p, const slot_state *state) {
    return state->tested != p->plane + 1 && state->significant != 7;
}

static inline bool reaches_threshold(const coding_pass *p, const slot_state *state, quantised truth) {
    bool reached = false;
    for (unsigned k = 0; k < 3; k++) reached |= !(state->significant >> k & 1) && abs(truth.of[k]) >> p->plane;
    return reached;
}

/* True when the slot has gained a component. */
static bool test_slot(coding_pass *p, slot where, const surroundings *at) {
    slot_state *state = &p->c->slots.items[where.index];
    question q = {state->significant ? DECIDE_MORE : DECIDE_FIRST,
                  {size_class(state->near * at->per_threshold), size_class(state->side * at->per_threshold),
                   size_class(state->lean * at->per_threshold), at->slope,
                   size_class(state->coarse * at->per_threshold), size_class(activity_of(state) * at->per_threshold),
                   (uint8_t)(slot_class(p->c->h, where) + 8 * (state->significant & 1)), at->bend, at->announced}};
    int odds = prior_odds(p, &q);
    if (p->stage != STAGE_REST && (float)odds + p->segment->bias[q.kind][where.depth] <
                                      (p->stage == STAGE_LIKELY ? LIKELY : POSSIBLE) * LOG_ODDS_UNIT)
        return false;
    state->tested = p->plane + 1;
    quantised truth = {{0, 0, 0}};
    if (p->c->truth) truth = true_detail(p, where);
    if (!decide_with(p, &q, odds, where.depth, p->c->truth && reaches_threshold(p, state, truth))) return false;
    code_newcomers(p, where, at, &q, truth);
    return true;
}

static inline void refine_slot(coding_pass *p, slot where, const surroundings *at) {
    slot_state *state = &p->c->slots.items[where.index];
    if (!state->significant) return;
    state->refined = p->plane + 1;
    quantised truth = true_detail(p, where), *known = known_detail(p, where);
    for (unsigned k = 0; k < 3; k++) {
        int32_t size = abs(known->of[k]) >> p->plane;
        if (size < 2) continue;
        uint8_t rank = size == 2 ? 0 : size < 8 ? 1 : 2, lean = size_class(state->lean * at->per_threshold) / 2;
        question q = {DECIDE_REFINEMENT, {(uint8_t)(rank + 3 * (k != 0))}};
        if (!rank && !k) {
            q.features[1] = size_class((state->near + state->coarse) * at->per_threshold / 2);
            q.features[2] = (uint8_t)(lean + 8 * ((state->lean < 0) == (known->of[0] < 0)));
        }
        if (decide(p, q, where.depth, abs(truth.of[k]) >> p->plane & 1))
            known->of[k] += known->of[k] < 0 ? -(1 << p->plane) : 1 << p->plane;
    }
}

static inline bool code_slot(coding_pass *p, slot where, uint32_t place, float bend) {
    const slot_state *state = &p->c->slots.items[where.index];
    if (p->stage == STAGE_REFINE ? !state->significant : !is_untested(p, state)) return false;
    if (p->stage < STAGE_REFINE && where.depth > 1 &&
        activity_of(state) < p->least_activity * scale_at(p->c, place, where.depth)->step)
        return false;
    surroundings at = surroundings_at(p, place, where.depth, bend);
    if (p->stage != STAGE_REFINE) return test_slot(p, where, &at);
    refine_slot(p, where, &at);
    return false;
}

static void code_vertices(coding_pass *p, uint32_t face, float bend) {
    for (uint8_t k = 0; k < 3; k++) {
        const hierarchy_face *owner = &p->c->h->faces.items[face];
        if (hierarchy_vertex_owner(p->c->h, owner->corners[k]) == face)
            code_slot(p, (slot){owner->corners[k], face, k, 0}, owner->place, bend);
    }
}

static inline bool code_edges(coding_pass *p, uint32_t face, float bend) {
    slot slots[3];
    uint32_t place = p->c->h->faces.items[face].place;
    bool found = false;
    for (unsigned i = 0, count = owned_edges(p->c->h, face, slots); i < count; i++)
        found |= code_slot(p, slots[i], place, bend);
    return found;
}

/* Most leaves hold nothing, so the last stage asks once for all their untested edges and their descendants.
 * True when it has found an edge; `*below` says that a descendant must follow. */
static bool code_leaf(coding_pass *p, uint32_t face, float bend, unsigned announced, bool *below) {
    channel_coder *c = p->c;
    slot slots[3];
    unsigned count = 0, depth = c->h->faces.items[face].level + 1u;
    bool is_deepest = depth == c->settings.levels, holds = false;
    float near = 0, coarse = 0, side = 0;
    for (unsigned i = 0, owned = owned_edges(c->h, face, slots); i < owned; i++) {
        const slot_state *state = &c->slots.items[slots[i].index];
        if (!is_untested(p, state)) continue;
        near += state->near, coarse += state->coarse, side += state->side;
        holds |= c->truth && reaches_threshold(p, state, true_detail(p, slots[i]));
        slots[count++] = slots[i];
    }
    if (is_deepest && !count) return false;
    uint32_t source = c->truth ? c->truth->faces.items[face] : NO_INDEX;
    holds |= source != NO_INDEX && c->truth->below[source] >> p->plane;
    surroundings at = surroundings_at(p, c->h->faces.items[face].place, depth, bend);
    question q = {DECIDE_LEAF,
                  {size_class(near * at.per_threshold), size_class(coarse * at.per_threshold),
                   size_class(side * at.per_threshold), size_class((near + coarse + side) * at.per_threshold), at.slope,
                   at.bend, (uint8_t)(count + 4 * (depth < 4 ? depth - 1 : 3)), (uint8_t)announced}};
    if (!decide(p, q, depth, holds)) return false;
    bool found = false;
    for (unsigned i = 0; i < count; i++) {
        at.announced = (uint8_t)(found ? UNANNOUNCED : ANNOUNCED_FACE + count - 1 - i);
        found |= test_slot(p, slots[i], &at);
    }
    *below = !found && !is_deepest && open_face(p, face);
    return true;
}

/* True when the last stage has found something in the face. */
static bool code_face(coding_pass *p, uint32_t face, float bend, unsigned announced) {
    channel_coder *c = p->c;
    bool found = false, below = false;
    bend += c->faces.items[face].bend;
    if (c->faces.items[face].is_open || p->stage < STAGE_REFINE)
        found = code_edges(p, face, bend);
    else if (p->stage == STAGE_REST)
        found = code_leaf(p, face, bend, announced, &below);
    if (!c->faces.items[face].is_open || c->h->faces.items[face].level + 1 == c->settings.levels) return found;
    for (uint32_t k = 0, children = c->h->faces.items[face].children; k < 4 && !c->failed; k++)
        if (code_face(p, children + k, bend / 4, below ? ANNOUNCED_SIBLINGS + 3 - k : UNANNOUNCED))
            found = true, below = false;
    return found;
}

static coding_pass begin_pass(channel_coder *c, range_coder *coder, segment_start *segment, unsigned pass) {
    const hierarchy_face *first = &c->h->faces.items[segment->area.first];
    uint8_t plane = (uint8_t)pass_plane(c, pass), stage = pass % PASSES_PER_PLANE;
    float scale = (float)(1 << plane);
    return (coding_pass){.c = c,
                         .coder = coder,
                         .segment = segment,
                         .first_place = first->place,
                         .places = segment->area.count * hierarchy_span(c->h, first->level),
                         .top_level = first->level,
                         .plane = plane,
                         .stage = stage,
                         .scale = scale,
                         .per_scale = 1 / scale,
                         .least_activity = scale * (stage == STAGE_LIKELY ? LIKELY_ACTIVITY : POSSIBLE_ACTIVITY)};
}

void code_pass(channel_coder *c, range_coder *coder, segment_start *segment) {
    coding_pass p = begin_pass(c, coder, segment, segment->pass++);
    for (uint32_t face = segment->area.first, end = face + segment->area.count; face < end && !c->failed; face++) {
        if (!p.top_level) code_vertices(&p, face, c->faces.items[face].bend);
        if (c->settings.levels) code_face(&p, face, 0, UNANNOUNCED);
    }
}

void finish_own_slots(channel_coder *c, range_coder *coder, segment_start *segment) {
    uint32_t face = segment->area.first;
    for (unsigned pass = segment->pass; pass < channel_passes(c) && !c->failed; pass++) {
        coding_pass p = begin_pass(c, coder, segment, pass);
        if (p.stage < STAGE_REFINE) continue;
        if (!p.top_level) code_vertices(&p, face, c->faces.items[face].bend);
        code_edges(&p, face, c->faces.items[face].bend);
    }
}
