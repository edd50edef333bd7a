/* The syntax of a pass: significance, sign and refinement decisions. */
#include "common/codec/pass.h"

#include <string.h>

/* Each plane tests the likely details, then the less likely, refines the known ones, and tests the rest. */
enum { STAGE_LIKELY, STAGE_POSSIBLE, STAGE_REFINE, STAGE_REST, STAGE_SMOOTH /* codes nothing */ };

/* The log-odds, in bits, from which a detail counts as likely or as possible. */
static const float LIKELY = -1.6f;
static const float POSSIBLE = -3.6f;

/* A face opens unasked once that would move the surface by this share of the threshold. Less looks smoother, but
 * costs triangles and time. */
static const float SMOOTHING = 0.25f;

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

/* What a face tells its slots. */
typedef struct {
    float threshold, per_threshold;
    uint8_t slope; /* the threshold against the face's size */
    uint8_t bend;
    bool announced; /* this pass has just said that some detail below the parent is significant */
} surroundings;

static inline surroundings surroundings_at(const coding_pass *p, uint32_t place, unsigned depth, float bend,
                                           bool announced) {
    float threshold = step_at(p->c, place, depth) * p->scale, per_threshold = 1 / threshold;
    float slope = p->c->kind == CHANNEL_SHAPE ? 8 * threshold / support_at(p->c, place, depth) : 8 * threshold;
    return (surroundings){threshold, per_threshold, size_class(slope), size_class(bend * per_threshold), announced};
}

static quantised true_detail(const coding_pass *p, slot where) {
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

static inline void test_slot(coding_pass *p, slot where, const surroundings *at) {
    slot_state *state = &p->c->slots.items[where.index];
    if (state->tested == p->plane + 1 || state->significant == 7) return;
    float activity = (state->near + state->coarse + state->side) * at->per_threshold;
    if (p->stage != STAGE_REST && activity < 0.0625f && where.depth > 1) return;
    question q = {
        state->significant ? DECIDE_MORE : DECIDE_FIRST,
        {size_class(state->near * at->per_threshold), size_class(state->side * at->per_threshold),
         size_class(state->lean * at->per_threshold), at->slope, size_class(state->coarse * at->per_threshold),
         size_class(activity),
         (uint8_t)(slot_class(p->c->h, where) + 8 * (state->significant ? state->significant & 1 : at->announced)),
         at->bend}};
    int odds = prior_odds(p, &q);
    if (p->stage != STAGE_REST && (float)odds + p->segment->bias[q.kind][where.depth] <
                                      (p->stage == STAGE_LIKELY ? LIKELY : POSSIBLE) * LOG_ODDS_UNIT)
        return;
    state->tested = p->plane + 1;
    quantised truth = true_detail(p, where);
    bool reached = false;
    for (unsigned k = 0; k < 3; k++) reached |= !(state->significant >> k & 1) && abs(truth.of[k]) >> p->plane;
    if (decide_with(p, &q, odds, where.depth, reached)) code_newcomers(p, where, at, &q, truth);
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

static inline void code_slots(coding_pass *p, uint32_t face, const surroundings *at, float bend) {
    slot slots[6];
    for (unsigned i = 0, count = owned_slots(p->c, face, slots); i < count; i++) {
        surroundings of_vertex;
        if (!slots[i].depth) of_vertex = surroundings_at(p, p->c->h->faces.items[face].place, 0, bend, false);
        if (p->stage == STAGE_REFINE)
            refine_slot(p, slots[i], slots[i].depth ? at : &of_vertex);
        else
            test_slot(p, slots[i], slots[i].depth ? at : &of_vertex);
    }
}

static bool code_opening(coding_pass *p, uint32_t face, unsigned depth, const surroundings *at) {
    const channel_truth *truth = p->c->truth;
    uint32_t source = truth ? truth->faces.items[face] : NO_INDEX;
    slot slots[6];
    float near = 0, coarse = 0;
    unsigned count = owned_slots(p->c, face, slots);
    for (unsigned i = 0; i < count; i++) {
        const slot_state *state = &p->c->slots.items[slots[i].index];
        near += state->near + state->side;
        coarse += state->coarse;
    }
    question q = {DECIDE_OPEN,
                  {size_class(near * at->per_threshold), size_class(coarse * at->per_threshold), at->slope, at->bend,
                   (uint8_t)(count + 8 * at->announced)}};
    return decide(p, q, depth, source != NO_INDEX && truth->below[source] >> p->plane);
}

static void code_face(coding_pass *p, uint32_t face, float bend, bool announced) {
    channel_coder *c = p->c;
    unsigned level = c->h->faces.items[face].level, levels = c->settings.levels;
    bend += c->faces.items[face].bend;
    surroundings at =
        surroundings_at(p, c->h->faces.items[face].place, level < levels ? level + 1 : 0, bend, announced);
    if (p->stage != STAGE_SMOOTH) code_slots(p, face, &at, bend);
    announced = false;
    if (!c->faces.items[face].is_open) {
        bool opens = level < levels && bend > SMOOTHING * at.threshold;
        if (!opens && p->stage == STAGE_REST && level + 1 < levels)
            opens = announced = code_opening(p, face, level + 1, &at);
        if (!opens || !open_face(p, face)) return;
    }
    for (unsigned k = 0; k < 4 && level + 1 < levels && !c->failed; k++)
        code_face(p, c->h->faces.items[face].children + k, bend / 4, announced);
}

coding_pass begin_pass(channel_coder *c, range_coder *coder, segment_start *segment, unsigned pass) {
    const hierarchy_face *first = &c->h->faces.items[segment->area.first];
    uint8_t plane = (uint8_t)(c->settings.planes - 1 - pass / PASSES_PER_PLANE);
    return (coding_pass){c,
                         coder,
                         segment,
                         first->place,
                         segment->area.count * hierarchy_span(c->h, first->level),
                         first->level,
                         plane,
                         pass % PASSES_PER_PLANE,
                         (float)(1 << plane)};
}

static void code_region(coding_pass *p) {
    region area = p->segment->area;
    for (uint32_t i = 0; i < area.count && !p->c->failed; i++) code_face(p, area.first + i, 0, false);
}

void code_pass(channel_coder *c, range_coder *coder, segment_start *segment) {
    coding_pass p = begin_pass(c, coder, segment, segment->pass++);
    code_region(&p);
}

void smooth_region(channel_coder *c, segment_start *segment) {
    coding_pass p = begin_pass(c, NULL, segment, segment->pass - 1u);
    p.stage = STAGE_SMOOTH;
    code_region(&p);
}

void finish_own_slots(channel_coder *c, range_coder *coder, segment_start *segment) {
    uint32_t face = segment->area.first, place = c->h->faces.items[face].place;
    for (unsigned pass = segment->pass; pass < channel_passes(c) && !c->failed; pass++) {
        coding_pass p = begin_pass(c, coder, segment, pass);
        if (p.stage < STAGE_REFINE) continue;
        surroundings at = surroundings_at(&p, place, p.top_level + 1u, c->faces.items[face].bend, false);
        code_slots(&p, face, &at, c->faces.items[face].bend);
    }
}
