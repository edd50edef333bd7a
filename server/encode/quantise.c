/* Chooses a channel's step, quantises its details, and keeps account of the error. */
#include "common/system/memory.h"
#include "server/encode/channel_encoder.h"

#include "common/codec/head.h"

/* The last segments end at this many bytes times the root of the number of significant details. Smaller ones follow
 * the view more closely, but cost more headers, and more of the server's time and memory. */
static const float SEGMENT_SIZE = 0.3f;

/* A basis function's squared integral, over the square of its support. */
static const float POSITION_ENERGY = 0.3f;

/* The integral of a basis function's squared gradient, and the share of an error in a tangent that shows. */
static const float SHADING_ENERGY = 3;
static const float TANGENT_SHADING = 0.1f;

typedef struct {
    uint32_t vertex, face, place, index;
    unsigned depth;
} source_slot;

static void for_each_detail(channel_encoder *e, void (*visit)(channel_encoder *, source_slot, void *), void *context) {
    const hierarchy *h = e->truth.source;
    for (uint32_t p = 0; p < h->points.count; p++) {
        const hierarchy_point *point = &h->points.items[p];
        if ((point->level && !point->is_midpoint) || point->vertex >= e->exact->details.count) continue;
        uint32_t face = point->level ? h->edges.items[point->source].faces[0] : hierarchy_vertex_owner(h, p);
        visit(e,
              (source_slot){point->vertex, face, h->faces.items[face].place,
                            point->level ? h->base_vertices + point->source : p, point->level},
              context);
    }
}

static vec3 exact_detail(const channel_encoder *e, uint32_t vertex) {
    vec3 detail = e->exact->details.items[vertex];
    return vertex < e->truth.source->base_vertices ? vec3_sub(detail, e->mean) : detail;
}

static vec3 divide(vec3 a, vec3 b) { return (vec3){a.x / b.x, a.y / b.y, a.z / b.z}; }

static squared_error error_of(const channel_encoder *e, vec3 miss, vec3 coarseness, float support) {
    vec3 weighted = divide(miss, coarseness);
    float shading = miss.x * miss.x + TANGENT_SHADING * (miss.y * miss.y + miss.z * miss.z);
    return (squared_error){POSITION_ENERGY * support * support * vec3_dot(weighted, weighted),
                           e->coder.kind == CHANNEL_SHAPE ? SHADING_ENERGY * shading : 0};
}

static unsigned deepest_detail(const hierarchy *h, const wavelet *exact) {
    for (unsigned level = h->levels; level; level--)
        if (hierarchy_midpoint_vertex(h, h->halved[level - 1].items[0]) < exact->details.count) return level;
    return 0;
}

/* By step code: the error of the components that such a step just drops, and the error of keeping them at a step of 1.
 */
typedef struct {
    double dropped[MAX_STEP_CODE + 1], kept[MAX_STEP_CODE + 1];
} step_histogram;

static void tally_detail(channel_encoder *e, source_slot at, void *context) {
    step_histogram *histogram = context;
    vec3 detail = divide(exact_detail(e, at.vertex), slot_coarseness(e->truth.source, e->coder.kind, at.index));
    float support = support_at(&e->coder, at.place, at.depth),
          unit = step_at(&e->coder, at.place, at.depth) / step_size(0);
    for (int k = 0; k < 3; k++) {
        float size = fabsf(vec3_component(detail, k));
        unsigned code = step_code(size / unit);
        histogram->dropped[code] += POSITION_ENERGY * support * support * size * size;
        histogram->kept[code] += POSITION_ENERGY * support * support * unit * unit / 12;
    }
}

/* The coarsest step that keeps the error, within the planes that the largest detail leaves room for. */
static uint16_t choose_step(channel_encoder *e, float rms) {
    step_histogram histogram = {{0}, {0}};
    for_each_detail(e, tally_detail, &histogram);
    for (int code = MAX_STEP_CODE; code--;) histogram.dropped[code] += histogram.dropped[code + 1];
    float errors[MAX_STEP_CODE];
    double kept = 0;
    unsigned code = 0;
    for (unsigned planes_left = 8 * (MAX_PLANES - 2);; code++) {
        kept += histogram.kept[code];
        errors[code] = (float)((histogram.dropped[code + 1] + kept * step_size(code) * step_size(code)) / e->area);
        bool is_near_largest = kept + histogram.kept[code + 1] > 0;
        if (code + 1 == MAX_STEP_CODE || (is_near_largest && (errors[code] <= rms * rms || !planes_left--))) break;
    }
    for (unsigned plane = 0; plane <= MAX_PLANES; plane++)
        e->plane_errors[plane] = errors[code > 8 * plane ? code - 8 * plane : 0];
    return (uint16_t)code;
}

typedef struct {
    uint32_t bits, significant;
} census;

static void quantise_detail(channel_encoder *e, source_slot at, void *context) {
    const hierarchy *h = e->truth.source;
    vec3 coarseness = slot_coarseness(h, e->coder.kind, at.index), exact = exact_detail(e, at.vertex);
    vec3 steps = divide(exact, vec3_scale(coarseness, step_at(&e->coder, at.place, at.depth)));
    uint32_t bits = 0;
    census *all = context;
    for (int k = 0; k < 3; k++) {
        float size = fabsf(vec3_component(steps, k));
        int32_t magnitude = size < (1 << MAX_PLANES) - 1 ? (int32_t)size : (1 << MAX_PLANES) - 1;
        e->details[at.vertex].of[k] = vec3_component(steps, k) < 0 ? -magnitude : magnitude;
        bits |= (uint32_t)magnitude;
    }
    all->bits |= bits;
    all->significant += bits != 0;
    for (uint32_t f = h->faces.items[at.face].parent; f != NO_INDEX && bits & ~e->below[f];
         f = h->faces.items[f].parent)
        e->below[f] |= bits;
    squared_error error = error_of(e, exact, coarseness, support_at(&e->coder, at.place, at.depth));
    e->left.value += error.value;
    e->left.shading += error.shading;
}

void channel_encoder_init(channel_encoder *e, hierarchy *target, const encode_input *input, channel kind, vec3 mean) {
    const hierarchy *source = input->surface;
    *e = (channel_encoder){.exact = input->channels[kind].details,
                           .mean = mean,
                           .details = allocate(source->vertices.count, sizeof *e->details),
                           .below = allocate(source->faces.count, sizeof *e->below),
                           .guesses = allocate(source->vertices.count, sizeof *e->guesses)};
    e->truth = (channel_truth){.source = source, .details = e->details, .below = e->below};
    channel_settings settings = {.levels = (uint8_t)deepest_detail(source, e->exact)};
    must_fit(channel_coder_init(&e->coder, target, kind, settings));
    for (uint32_t f = 0; f < source->base_faces; f++) e->area += e->coder.sizes[f] * e->coder.sizes[f];
    settings.step = choose_step(e, input->channels[kind].error);
    channel_coder_free(&e->coder);
    must_fit(channel_coder_init(&e->coder, target, kind, settings));

    census all = {0, 0};
    for_each_detail(e, quantise_detail, &all);
    e->coder.settings.planes = (uint8_t)(32 - __builtin_clz(all.bits | 1));
    float size = fminf(SEGMENT_SIZE * sqrtf((float)all.significant), MAX_SEGMENT_SIZE - 1);
    e->coder.settings.segment_size = (uint16_t)(SEGMENT_SIZE_PRECISION * (1 + (unsigned)size / SEGMENT_SIZE_PRECISION));
    e->coder.truth = &e->truth;
    must_fit(channel_coder_extend(&e->coder));
}

void channel_encoder_free(channel_encoder *e) {
    channel_coder_free(&e->coder);
    free(e->truth.faces.items);
    free(e->details);
    free(e->below);
    free(e->guesses);
}

static void account_slot(void *context, slot where) {
    channel_encoder *e = context;
    const channel_coder *c = &e->coder;
    if (!c->slots.items[where.index].significant) return;
    uint32_t vertex = true_vertex(&e->truth, where), place = c->h->faces.items[where.face].place;
    if (vertex >= e->exact->details.count) return;
    vec3 guess = slot_detail(c, where.index, step_at(c, place, where.depth)), exact = exact_detail(e, vertex);
    vec3 coarseness = slot_coarseness(c->h, c->kind, where.index);
    float support = support_at(c, place, where.depth);
    squared_error before = error_of(e, vec3_sub(exact, e->guesses[vertex]), coarseness, support),
                  after = error_of(e, vec3_sub(exact, guess), coarseness, support);
    e->guesses[vertex] = guess;
    e->left.value += after.value - before.value;
    e->left.shading += after.shading - before.shading;
}

squared_error channel_encoder_account(channel_encoder *e, region area) {
    squared_error before = e->left;
    must_fit(!e->coder.failed);
    visit_slots(&e->coder, area, account_slot, e);
    return (squared_error){before.value - e->left.value, before.shading - e->left.shading};
}
