/* The embedded coder of one channel's details. The same code encodes and decodes.
 *
 * Details are coded by bit-planes, each in several passes, most useful bits first. Every pass works on a *region*.
 * A detail that becomes significant tells its neighbours in that region, and those sums are the only contexts. Regions
 * only ever shrink from parent to child, so a segment decodes alike whatever else has been decoded. */
#pragma once

#include "common/codec/priors.h"
#include "common/codec/range_coder.h"

enum {
    DEPTHS = HIERARCHY_MAX_LEVEL + 1,
    MAX_PLANES = 24,
    PASSES_PER_PLANE = 4,
    MAX_HALVINGS = 4,
    MAX_CHILD_SEGMENTS = 1 << MAX_HALVINGS,
    LOG_ODDS_STEPS = 16 * CHANCE_BITS
};

typedef struct {
    uint8_t levels;        /* edges above this level have details */
    uint8_t planes;        /* the first threshold is 2^(planes - 1) steps, the last is one step */
    uint16_t step;         /* the last threshold, for step_size */
    uint16_t segment_size; /* in the last plane, a segment ends with the pass that takes it to this many bytes */
} channel_settings;

/* Halves every 8 codes. */
float step_size(unsigned code);

/* Sibling faces, or a run of base faces, with everything below them. */
typedef struct {
    uint32_t first, count;
} region;

/* All that a segment takes over from its parent. */
typedef struct {
    region area;
    uint8_t pass;
    float bias[DECISION_COUNT][2 * DEPTHS]; /* learnt on the way, by depth; the second half is for later components */
} segment_start;

/* A slot is a base vertex, or else an edge. Sizes are in the units of the details. */
typedef struct {
    float near, coarse;      /* expected from first components on this level and the next, and on the level above */
    float side;              /* expected from the other components */
    float lean;              /* the expected signed value of the first component */
    uint8_t tested, refined; /* 1 + the last plane of each kind of pass, or 0 */
    uint8_t significant;     /* a bit for each component */
} slot_state;

typedef struct {
    float bend;   /* how far a split would move the surface, besides a quarter of the parent's bend */
    bool is_open; /* its children take part */
} face_state;

typedef struct {
    int32_t of[3];
} quantised;

/* The quantiser of one depth of one base face. */
typedef struct {
    float step, per_step;
    float slope; /* the step against the size of the faces */
} depth_scale;

/* What only an encoder knows. */
typedef struct {
    const hierarchy *source;
    const quantised *details; /* for each vertex of `source` */
    const uint32_t *below;    /* for each face of `source`: the bits of all magnitudes that its descendants own */
    index_array faces;        /* for each face of the coder's hierarchy: the one in `source`, or NO_INDEX */
    /* Sees every modelled decision, for training. May be NULL. */
    void (*observe)(void *context, decision kind, const uint8_t *features, unsigned plane, bool bit);
    void *context;
} channel_truth;

typedef struct {
    hierarchy *h;
    channel kind;
    channel_settings settings;
    const priors *beliefs;
    channel_truth *truth; /* NULL when decoding */
    float *sizes;         /* for each base face: the root of its area */
    depth_scale *scales;  /* for each base face: that of its vertices, then of each level's edges */
    ARRAY(slot_state) slots;
    ARRAY(face_state) faces;
    ARRAY(quantised) known; /* for each vertex: the sign and the bits so far */
    uint16_t chances[2 * LOG_ODDS_STEPS + 1];
    bool failed; /* the hierarchy could not grow */
} channel_coder;

/* `h` may be shared between channels. Free the coder either way. */
bool channel_coder_init(channel_coder *c, hierarchy *h, channel kind, channel_settings settings);
void channel_coder_free(channel_coder *c);

/* Catches up with the splits made since the last call. */
bool channel_coder_extend(channel_coder *c);

static inline segment_start root_segment(const hierarchy *h) { return (segment_start){.area = {0, h->base_faces}}; }
static inline unsigned channel_passes(const channel_coder *c) { return c->settings.planes * PASSES_PER_PLANE; }

static inline unsigned pass_plane(const channel_coder *c, unsigned pass) {
    return c->settings.planes - 1 - pass / PASSES_PER_PLANE;
}

/* Codes the pass at which `segment` stands, and moves it to the next. */
void code_pass(channel_coder *c, range_coder *coder, segment_start *segment);

/* Codes passes until the segment is full, and leaves `segment` at the next one. */
void code_segment_passes(channel_coder *c, range_coder *coder, segment_start *segment);

/* Ends the segment by sharing its region among its children, and returns how many it wrote: none after the last pass.
 * An encoder says how often to halve the region. */
unsigned code_segment_children(channel_coder *c, range_coder *coder, const segment_start *segment, unsigned halvings,
                               segment_start children[MAX_CHILD_SEGMENTS]);

/* The bytes from which a segment that starts at this pass is full. */
size_t segment_capacity(const channel_coder *c, unsigned pass);

/* A slot, as its owner sees it. */
typedef struct {
    uint32_t index, face;
    uint8_t side;  /* the face's corner or edge */
    uint8_t depth; /* 0 for a base vertex, else 1 + the edge's level */
} slot;

/* The slot's vertex in the encoder's source, or NO_INDEX. */
static inline uint32_t true_vertex(const channel_truth *truth, slot where) {
    uint32_t face = truth->faces.items[where.face];
    if (!where.depth || face == NO_INDEX) return where.depth ? NO_INDEX : where.index;
    return hierarchy_midpoint_vertex(truth->source, truth->source->faces.items[face].edges[where.side]);
}

/* Calls `visit` for the region's base vertices and the edges of its open faces: all that can be significant. */
typedef void slot_visitor(void *context, slot where);
void visit_slots(const channel_coder *c, region area, slot_visitor *visit, void *context);

static inline uint32_t base_face_at(const hierarchy *h, uint32_t place) { return place >> 2 * h->max_level; }

static inline const depth_scale *scale_at(const channel_coder *c, uint32_t place, unsigned depth) {
    return &c->scales[(size_t)base_face_at(c->h, place) * (c->settings.levels + 1) + depth];
}

static inline float step_at(const channel_coder *c, uint32_t place, unsigned depth) {
    return scale_at(c, place, depth)->step;
}

/* The width of a detail's basis function. */
static inline float support_at(const channel_coder *c, uint32_t place, unsigned depth) {
    return 2 * c->sizes[base_face_at(c->h, place)] / (float)(1 << depth);
}

/* The slot's midpoint or base point, or NO_INDEX. */
static inline uint32_t slot_point(const hierarchy *h, uint32_t index) {
    return index < h->base_vertices ? index : h->edges.items[index - h->base_vertices].midpoint;
}

/* How much coarser than the first component each one is quantised. */
vec3 slot_coarseness(const hierarchy *h, channel kind, uint32_t index);

/* A slot's detail, from what has been decoded. */
vec3 slot_detail(const channel_coder *c, uint32_t index, float step);
