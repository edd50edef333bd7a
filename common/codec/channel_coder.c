/* A channel's quantiser and its state before the first pass. */
#include "common/codec/channel_coder.h"

#include "common/mesh/lifting.h"

/* Position error favours steps that double with each level, and shading error favours equal steps. Details narrower
 * than this, in model space, are quantised for shading. */
static const float SHADING_SCALE = 0.005f;

/* Sliding along the surface hardly changes the shape, and so gets coarser steps. */
static const float TANGENT_COARSENESS = 2.5f;
static const float CHROMA_COARSENESS = 1;

float step_size(unsigned code) {
    float size = (float)(16 - code % 8) / 2;
    for (unsigned i = 0; i < code / 8; i++) size /= 2;
    return size;
}

vec3 slot_coarseness(const hierarchy *h, channel kind, uint32_t index) {
    if (kind == CHANNEL_COLOUR) return (vec3){1, CHROMA_COARSENESS, CHROMA_COARSENESS};
    bool is_vertex = index < h->base_vertices;
    bool sharp = is_vertex ? h->points.items[index].kind != POINT_SMOOTH
                           : edge_is_sharp(&h->edges.items[index - h->base_vertices]);
    return (vec3){1, sharp && is_vertex ? 1 : TANGENT_COARSENESS, sharp ? 1 : TANGENT_COARSENESS};
}

static void tabulate_chances(channel_coder *c) {
    double growth = sqrt(sqrt(sqrt(sqrt(2.0)))), odds = 1;
    for (int i = 0; i <= LOG_ODDS_STEPS; i++) {
        uint16_t chance = (uint16_t)(CHANCE_ONE * odds / (1 + odds));
        c->chances[LOG_ODDS_STEPS + i] = chance;
        c->chances[LOG_ODDS_STEPS - i] = (uint16_t)(CHANCE_ONE - chance);
        odds *= growth;
    }
}

static void tabulate_steps(channel_coder *c) {
    const hierarchy *h = c->h;
    float least_weight = c->kind == CHANNEL_SHAPE ? SHADING_SCALE : 0, step = step_size(c->settings.step);
    depth_scale *out = c->scales;
    for (uint32_t f = 0; f < h->base_faces; f++) {
        const uint32_t *corners = h->faces.items[f].corners;
        vec3 a = h->anchors[corners[0]], b = h->anchors[corners[1]], d = h->anchors[corners[2]];
        /* A face that the grid has flattened still covers some of the original. */
        float least = (vec3_distance(a, b) + vec3_distance(b, d) + vec3_distance(d, a)) / 16 + h->cell / 2;
        float size = sqrtf(vec3_length(vec3_area_normal(a, b, d)) / 2);
        c->sizes[f] = size > least ? size : least;
        for (unsigned depth = 0; depth <= c->settings.levels; depth++) {
            float support = support_at(c, h->faces.items[f].place, depth);
            float own = step / sqrtf(support * support + least_weight * least_weight);
            *out++ = (depth_scale){own, 1 / own, c->kind == CHANNEL_SHAPE ? 8 * own / support : 8 * own};
        }
    }
}

/* How far subdivision alone lifts each base face's edges. It must run before any face splits. */
static void measure_bends(channel_coder *c) {
    const hierarchy *h = c->h;
    wavelet anchors = {.values = {h->anchors, h->base_vertices, 0}};
    for (uint32_t e = 0; e < h->base_edges; e++) {
        const hierarchy_edge *edge = &h->edges.items[e];
        vec3 middle = vec3_lerp(h->anchors[edge->ends[0]], h->anchors[edge->ends[1]], 0.5f);
        vec3 lift = into_frame(edge_frame(&anchors, h, e), vec3_sub(predict_midpoint(&anchors, h, e), middle));
        float bend = fabsf(lift.x) + (edge_is_sharp(edge) ? fabsf(lift.z) : 0);
        for (unsigned side = 0; side < 2u - edge->is_boundary; side++)
            c->faces.items[edge->faces[side]].bend += bend / 3;
    }
}

bool channel_coder_init(channel_coder *c, hierarchy *h, channel kind, channel_settings settings) {
    *c = (channel_coder){.h = h, .kind = kind, .settings = settings, .beliefs = &TRAINED_PRIORS[kind]};
    c->sizes = malloc(h->base_faces * sizeof *c->sizes);
    c->scales = calloc(h->base_faces, (settings.levels + 1) * sizeof *c->scales);
    if (!c->sizes || !c->scales || !channel_coder_extend(c)) return false;
    tabulate_chances(c);
    tabulate_steps(c);
    if (kind == CHANNEL_SHAPE && settings.levels) measure_bends(c);
    return true;
}

static bool extend_truth(channel_truth *truth, const hierarchy *h) {
    if (!ARRAY_RESERVE(&truth->faces, h->faces.count)) return false;
    for (uint32_t f = (uint32_t)truth->faces.count; f < h->faces.count; f++) {
        uint32_t parent = h->faces.items[f].parent, source = f;
        if (parent != NO_INDEX) {
            source = truth->faces.items[parent];
            if (source != NO_INDEX) source = truth->source->faces.items[source].children;
            if (source != NO_INDEX) source += f - h->faces.items[parent].children;
        }
        truth->faces.items[truth->faces.count++] = source;
    }
    return true;
}

bool channel_coder_extend(channel_coder *c) {
    const hierarchy *h = c->h;
    return ARRAY_EXTEND(&c->slots, h->base_vertices + h->edges.count) && ARRAY_EXTEND(&c->faces, h->faces.count) &&
           ARRAY_EXTEND(&c->known, h->vertices.count) && (!c->truth || extend_truth(c->truth, h));
}

void channel_coder_free(channel_coder *c) {
    free(c->sizes);
    free(c->scales);
    free(c->slots.items);
    free(c->faces.items);
    free(c->known.items);
    *c = (channel_coder){0};
}
