/* Finds how each segment's region shows in a picture, and asks the policy what that is worth. */
#include "server/saliency/walk/walk.h"
#include "server/schedule/policy.h"
#include "server/schedule/ranks.h"
#include "server/schedule/schedule.h"
#include "server/schedule/visibility.h"

#include <pthread.h>
#include <string.h>

/* The proxy is decoded from this many of the most useful bytes, so opening a large model stays quick. */
enum { PROXY_BYTES = 48 << 10 };

/* Hidden surface counts as this share of an average view: enough to order it, after all that shows. */
static const float HIDDEN_SHARE = 1e-5f;

/* Details reach past their region, and a contour's far side shapes it too. These shares of each face's pixels and
 * contour go to its neighbours. */
static const float PIXEL_SPREAD = 0.5f;
static const float CONTOUR_SPREAD = 1;

/* Within this many proxy edges of the eye, the proxy is too coarse to say what shows. */
static const float NEAR_EDGES = 3;

/* Running totals over the proxy's faces, so that any region's sum is a difference. */
typedef struct {
    double pixels, contour, seen, salient;
} totals;

typedef struct workspace {
    struct workspace *next;
    visibility *raster;
    walk_maps *maps;
    totals *running;
    float *pixels, *contour, *worths, *costs;
    float (*at_vertices)[2];
} workspace;

struct planner {
    const model *m;
    placement where;
    double centre[3];
    uniform_mesh proxy;
    bool renders; /* false when the base alone is larger than a proxy may be */
    float proxy_edge;
    float *per_valence;     /* for each proxy vertex */
    walk *walker;           /* NULL when the static map serves every view */
    float *static_map;      /* for each proxy face */
    float *static_saliency; /* for each segment */
    uint8_t *static_ranks;  /* for each policy */
    pthread_mutex_t lock;
    workspace *idle;
};

static void workspace_free(workspace *w) {
    if (!w) return;
    free(w->raster);
    free(w->maps);
    free(w->running);
    free(w->pixels);
    free(w->at_vertices);
    free(w->worths);
    free(w);
}

static workspace *workspace_create(const planner *p) {
    workspace *w = calloc(1, sizeof *w);
    if (!w) return NULL;
    const mesh *proxy = &p->proxy.finest;
    bool fits = (w->worths = calloc(p->m->summary.segments, 2 * sizeof *w->worths)) &&
                (!p->walker || (w->maps = walk_maps_create(p->walker))) &&
                (!p->renders || ((w->raster = visibility_create(proxy)) &&
                                 (w->running = calloc(proxy->face_count + 2, sizeof *w->running)) &&
                                 (w->pixels = calloc(proxy->face_count, 2 * sizeof *w->pixels)) &&
                                 (w->at_vertices = calloc(proxy->vertex_count, sizeof *w->at_vertices))));
    if (!fits) {
        workspace_free(w);
        return NULL;
    }
    w->costs = w->worths + p->m->summary.segments;
    if (p->renders) w->contour = w->pixels + proxy->face_count;
    return w;
}

static workspace *borrow_workspace(planner *p) {
    pthread_mutex_lock(&p->lock);
    workspace *w = p->idle;
    if (w) p->idle = w->next;
    pthread_mutex_unlock(&p->lock);
    return w ? w : workspace_create(p);
}

static void return_workspace(planner *p, workspace *w) {
    pthread_mutex_lock(&p->lock);
    w->next = p->idle;
    p->idle = w;
    pthread_mutex_unlock(&p->lock);
}

static viewpoint place_camera(const planner *p, const camera *view) {
    return (viewpoint){placement_to_model(&p->where, view->eye), camera_orient(view, p->centre), (float)view->width,
                       (float)view->height};
}

static const float *saliency_from(const planner *p, workspace *w, vec3 eye) {
    if (!p->walker || !(vec3_length(eye) < 1e9f)) return p->static_map;
    walk_run(p->walker, &eye, w->maps);
    return walk_face_saliency(w->maps, p->proxy.levels);
}

static void total_faces(const planner *p, workspace *w, const float *saliency) {
    const mesh *proxy = &p->proxy.finest;
    memset(w->at_vertices, 0, proxy->vertex_count * sizeof *w->at_vertices);
    for (uint32_t f = 0; f < proxy->face_count; f++)
        for (unsigned k = 0; k < 3 && w->pixels[f] > 0; k++) {
            uint32_t vertex = proxy->faces[f][k];
            w->at_vertices[vertex][0] += w->pixels[f] * p->per_valence[vertex] * (PIXEL_SPREAD / 3);
            w->at_vertices[vertex][1] += w->contour[f] * p->per_valence[vertex] * (CONTOUR_SPREAD / 3);
        }
    totals sum = {0};
    for (uint32_t f = 0; f < proxy->face_count; f++) {
        const float *a = w->at_vertices[proxy->faces[f][0]], *b = w->at_vertices[proxy->faces[f][1]],
                    *c = w->at_vertices[proxy->faces[f][2]];
        sum.pixels += (1 - PIXEL_SPREAD) * w->pixels[f] + a[0] + b[0] + c[0];
        sum.contour += (1 - CONTOUR_SPREAD) * w->contour[f] + a[1] + b[1] + c[1];
        /* The walk gives exactly 0 to the back of a sheet, which the camera may still see. */
        float seen = saliency[f] > 0 ? w->pixels[f] : 0;
        sum.seen += seen;
        sum.salient += seen * saliency[f];
        w->running[f + 1] = sum;
    }
    w->running[proxy->face_count + 1] = sum;
}

static totals total_before(const planner *p, const workspace *w, double base_faces) {
    double position = base_faces * (1 << 2 * p->proxy.levels), t = position - (uint32_t)position;
    const totals *a = &w->running[(uint32_t)position], *b = a + 1;
    return (totals){a->pixels + t * (b->pixels - a->pixels), a->contour + t * (b->contour - a->contour),
                    a->seen + t * (b->seen - a->seen), a->salient + t * (b->salient - a->salient)};
}

static sighting sight_segment(const planner *p, const workspace *w, const viewpoint *view, uint32_t index) {
    const model_segment *s = &p->m->segments[index];
    sighting seen = {.saliency = p->static_saliency[index]}, average = average_sighting(s);
    if (p->renders) {
        totals from = total_before(p, w, s->first), to = total_before(p, w, s->first + s->count);
        seen.pixels = (float)(to.pixels - from.pixels);
        seen.contour = (float)(to.contour - from.contour);
        if (to.seen - from.seen > 1e-3) seen.saliency = (float)((to.salient - from.salient) / (to.seen - from.seen));
    }
    if (!p->renders ||
        (s->radius < 2 * p->proxy_edge && vec3_distance(view->eye, s->centre) < NEAR_EDGES * p->proxy_edge)) {
        float pixels = unoccluded_pixels(view, s->centre, s->radius, s->area);
        seen.contour =
            p->renders ? (pixels > 0 ? seen.contour : 0) : average.contour * pixels / (average.pixels + 1e-20f);
        seen.pixels = pixels;
    }
    seen.pixels += HIDDEN_SHARE * average.pixels;
    seen.contour += HIDDEN_SHARE * average.contour;
    return seen;
}

/* `view` may be NULL. Each tree's root covers the whole surface, and so counts the picture's pixels. */
static void rank_with(const planner *p, workspace *w, const policy *order, const viewpoint *view, uint8_t *ranks) {
    float per_pixel = 0;
    for (uint32_t i = 0; i < p->m->summary.segments; i++) {
        sighting seen = view ? sight_segment(p, w, view, i) : average_sighting(&p->m->segments[i]);
        if (!view) seen.saliency = p->static_saliency[i];
        if (!i) per_pixel = 1 / (seen.pixels + 1);
        w->worths[i] = per_pixel * order->worth(&p->m->segments[i], &seen);
    }
    rank_segments(p->m, w->worths, w->costs, ranks);
}

void planner_rank(planner *p, const policy *order, const camera *view, uint8_t *ranks) {
    workspace *w = view && order->uses_camera ? borrow_workspace(p) : NULL;
    if (!w) {
        size_t index = 0, count = p->m->summary.segments;
        while (policy_at(index) != order) index++;
        memcpy(ranks, p->static_ranks + index * count, count);
        return;
    }
    viewpoint placed = place_camera(p, view);
    if (p->renders) {
        visibility_render(w->raster, &p->proxy.finest, &placed, w->pixels, w->contour);
        total_faces(p, w, order->uses_saliency ? saliency_from(p, w, placed.eye) : p->static_map);
    }
    rank_with(p, w, order, &placed, ranks);
    return_workspace(p, w);
}

unsigned planner_proxy_level(const planner *p) { return p->proxy.levels; }
size_t planner_proxy_faces(const planner *p) { return p->proxy.finest.face_count; }

const mesh *planner_proxy(const planner *p) { return &p->proxy.finest; }
const placement *planner_placement(const planner *p) { return &p->where; }

void planner_saliency(planner *p, const camera *view, uint8_t *out) {
    workspace *w = view ? borrow_workspace(p) : NULL;
    const float *saliency = w ? saliency_from(p, w, place_camera(p, view).eye) : p->static_map;
    for (size_t f = 0; f < planner_proxy_faces(p); f++) out[f] = (uint8_t)lroundf(255 * saliency[f]);
    if (w) return_workspace(p, w);
}

static bool decode_proxy(planner *p, workspace *w, failure *why) {
    const model *m = p->m;
    decoder *d = model_open_decoder(m, why);
    schedule *order = schedule_create(m, false);
    bool valid = d && (order || FAIL(why, "out of memory"));
    if (valid) {
        p->where = *decoder_placement(d);
        rank_with(p, w, &uniform_policy, NULL, p->static_ranks);
        schedule_set_ranks(order, p->static_ranks);
    }
    increment next;
    for (size_t bytes = 0; valid && bytes < PROXY_BYTES && schedule_peek(order, &next); bytes += next.size) {
        valid = decoder_apply(d, next, why);
        schedule_advance(order);
    }
    valid = valid && decoder_sample(d, proxy_level(m->summary.base_faces), &p->proxy, why);
    schedule_free(order);
    decoder_free(d);
    return valid;
}

static bool measure_proxy(planner *p) {
    const mesh *proxy = &p->proxy.finest;
    p->renders = proxy->face_count <= PROXY_MAX_FACES;
    p->proxy_edge = sqrtf(2.3f * p->m->segments[0].area / (float)proxy->face_count);
    p->per_valence = calloc(proxy->vertex_count, sizeof *p->per_valence);
    if (!p->per_valence) return false;
    for (uint32_t f = 0; f < proxy->face_count; f++)
        for (unsigned k = 0; k < 3; k++) p->per_valence[proxy->faces[f][k]]++;
    for (uint32_t v = 0; v < proxy->vertex_count; v++) p->per_valence[v] = 1 / p->per_valence[v];
    return true;
}

static bool find_static_map(planner *p) {
    size_t faces = planner_proxy_faces(p);
    p->static_map = calloc(faces, sizeof *p->static_map);
    if (!p->static_map) return false;
    if (p->m->saliency) {
        /* Never exactly 0, which would mean a face that the walk takes to be hidden. */
        for (size_t f = 0; f < faces; f++) p->static_map[f] = ((float)p->m->saliency[f] + 1e-3f) / 255;
        return true;
    }
    p->walker = walk_create(&p->proxy, &WALK_DEFAULTS);
    walk_maps *maps = p->walker ? walk_maps_create(p->walker) : NULL;
    if (!maps) return false;
    walk_run(p->walker, NULL, maps);
    memcpy(p->static_map, walk_face_saliency(maps, p->proxy.levels), faces * sizeof *p->static_map);
    free(maps);
    if (p->renders) return true;
    walk_free(p->walker);
    p->walker = NULL;
    return true;
}

static void average_static_map(planner *p) {
    double per_base_face = 1 << 2 * p->proxy.levels;
    for (uint32_t i = 0; i < p->m->summary.segments; i++) {
        const model_segment *s = &p->m->segments[i];
        size_t first = (size_t)(s->first * per_base_face), end = (size_t)ceil((s->first + s->count) * per_base_face);
        double sum = 0;
        for (size_t f = first; f < end; f++) sum += p->static_map[f];
        p->static_saliency[i] = (float)(sum / (double)(end - first));
    }
}

static bool prepare(planner *p, failure *why) {
    size_t count = p->m->summary.segments, policies = 1;
    while (policy_at(policies)) policies++;
    p->static_saliency = calloc(count, sizeof *p->static_saliency);
    p->static_ranks = calloc(count, policies);
    workspace *w = workspace_create(p);
    bool valid = ((p->static_saliency && p->static_ranks && w) || FAIL(why, "out of memory")) &&
                 decode_proxy(p, w, why) && ((measure_proxy(p) && find_static_map(p)) || FAIL(why, "out of memory"));
    if (valid) average_static_map(p);
    for (size_t i = 0; valid && i < policies; i++) rank_with(p, w, policy_at(i), NULL, p->static_ranks + i * count);
    workspace_free(w);
    return valid;
}

planner *planner_create(const model *m, failure *why) {
    planner *p = calloc(1, sizeof *p);
    if (!p) {
        failure_set(why, "out of memory");
        return NULL;
    }
    p->m = m;
    pthread_mutex_init(&p->lock, NULL);
    for (int axis = 0; axis < 3; axis++) p->centre[axis] = (m->summary.low[axis] + m->summary.high[axis]) / 2;
    if (prepare(p, why)) return p;
    planner_free(p);
    return NULL;
}

void planner_free(planner *p) {
    if (!p) return;
    for (workspace *w; (w = p->idle); workspace_free(w)) p->idle = w->next;
    if (p->walker) walk_free(p->walker);
    mesh_free(&p->proxy.finest);
    pthread_mutex_destroy(&p->lock);
    free(p->per_valence);
    free(p->static_map);
    free(p->static_saliency);
    free(p->static_ranks);
    free(p);
}
