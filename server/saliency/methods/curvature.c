#include "server/saliency/methods/curvature.h"

#include "common/system/memory.h"
#include "common/system/parallel.h"
#include "server/saliency/points/grid.h"
#include "server/saliency/points/values.h"

/* The scales are 2 to 6 times this share of the diagonal. */
static const double EPSILON = 0.003;
enum { FIRST_SCALE = 2, LAST_SCALE = 6 };

/* Vertices closer than sigma over this are averaged as one, which keeps the time linear on dense meshes. */
static const float CLUSTERS_PER_SIGMA = 3;

/* Differences below this share of the mean curvature's size are rounding. */
static const double ROUNDING = 1e-5;

enum { VERTICES_PER_TASK = 2048 };

/* The trace of Taubin's tensor: the curvatures along a vertex's edges, weighted by the areas beside them.
 * As x of a vec3, so that group_means can average it. */
static vec3 *mean_curvatures(const mesh *m) {
    vec3 *normals = allocate(m->vertex_count, sizeof *normals), *sums = allocate(m->vertex_count, sizeof *sums);
    for (uint32_t face = 0; face < m->face_count; face++)
        for (int k = 0; k < 3; k++)
            normals[m->faces[face][k]] = vec3_add(normals[m->faces[face][k]], mesh_area_normal(m, face));
    for (uint32_t face = 0; face < m->face_count; face++) {
        float area = vec3_length(mesh_area_normal(m, face));
        for (int k = 0; k < 6; k++) {
            uint32_t v = m->faces[face][k % 3], other = m->faces[face][(k + 1 + k / 3) % 3];
            vec3 edge = vec3_sub(m->positions[v], m->positions[other]);
            if (!isnormal(vec3_dot(edge, edge))) continue;
            sums[v].x += area * 2 * vec3_dot(vec3_unit(normals[v]), edge) / vec3_dot(edge, edge);
            sums[v].y += area;
        }
    }
    for (uint32_t v = 0; v < m->vertex_count; v++) sums[v] = (vec3){sums[v].y > 0 ? sums[v].x / sums[v].y : 0, 0, 0};
    free(normals);
    return sums;
}

typedef struct {
    vec3 position;
    float curvature, vertices;
} cluster;

typedef struct {
    const mesh *of;
    float sigma;
    grid buckets;      /* of clusters, as wide as the Gaussian's reach */
    cluster *clusters; /* by bucket */
    uint32_t *starts;  /* for each bucket */
    float *out;
} smoothing;

static void gather_clusters(smoothing *job, const vec3 *curvatures) {
    const mesh *m = job->of;
    grid fine = grid_create(m->positions, m->vertex_count, job->sigma / CLUSTERS_PER_SIGMA);
    uint32_t count = fine.cell_count, *sizes = allocate(count, sizeof *sizes);
    for (uint32_t v = 0; v < m->vertex_count; v++) sizes[fine.cell_of[v]]++;
    vec3 *positions = group_means(fine.cell_of, count, m->positions, m->vertex_count);
    vec3 *means = group_means(fine.cell_of, count, curvatures, m->vertex_count);

    job->buckets = grid_create(positions, count, 2 * job->sigma);
    job->clusters = allocate(count, sizeof *job->clusters);
    job->starts = allocate((size_t)job->buckets.cell_count + 1, sizeof *job->starts);
    for (uint32_t i = 0; i < count; i++) job->starts[job->buckets.cell_of[i]]++;
    for (uint32_t i = 0; i < job->buckets.cell_count; i++) job->starts[i + 1] += job->starts[i];
    for (uint32_t i = 0; i < count; i++)
        job->clusters[--job->starts[job->buckets.cell_of[i]]] = (cluster){positions[i], means[i].x, (float)sizes[i]};
    free(sizes), free(positions), free(means), grid_free(&fine);
}

static void smooth_vertices(void *context, size_t begin, size_t end) {
    const smoothing *job = context;
    float per_sigma = 1 / job->sigma;
    for (size_t v = begin; v < end; v++) {
        vec3 centre = job->of->positions[v];
        uint32_t buckets[GRID_NEIGHBOURHOOD];
        double sum = 0, total = 0;
        for (unsigned i = grid_neighbourhood(&job->buckets, centre, buckets); i--;)
            for (uint32_t k = job->starts[buckets[i]]; k < job->starts[buckets[i] + 1]; k++) {
                const cluster *near = &job->clusters[k];
                vec3 offset = vec3_scale(vec3_sub(near->position, centre), per_sigma);
                if (vec3_dot(offset, offset) >= 4) continue;
                double weight = near->vertices * expf(-vec3_dot(offset, offset) / 2);
                sum += weight * near->curvature, total += weight;
            }
        job->out[v] = total > 0 ? (float)(sum / total) : 0;
    }
}

/* The Gaussian-weighted mean within 2 sigma. Free it. */
static float *smoothed(const mesh *m, const vec3 *curvatures, float sigma) {
    smoothing job = {.of = m, .sigma = sigma, .out = allocate(m->vertex_count, sizeof(float))};
    gather_clusters(&job, curvatures);
    parallel_for(m->vertex_count, VERTICES_PER_TASK, smooth_vertices, &job);
    grid_free(&job.buckets), free(job.clusters), free(job.starts);
    return job.out;
}

/* Itti's suppression of a normalised map: it counts less the closer its other local maxima come to its peak. */
static float suppression(const mesh *m, const float *map) {
    bool *overtopped = allocate(m->vertex_count, sizeof *overtopped);
    for (uint32_t face = 0; face < m->face_count; face++) {
        const uint32_t *corners = m->faces[face];
        for (int k = 0; k < 3; k++)
            overtopped[corners[k]] |= map[corners[k]] <= fmaxf(map[corners[(k + 1) % 3]], map[corners[(k + 2) % 3]]);
    }
    double sum = 0, count = 0;
    for (uint32_t v = 0; v < m->vertex_count; v++)
        if (!overtopped[v] && map[v] < 1) sum += map[v], count++;
    free(overtopped);
    return (float)pow(1 - (count ? sum / count : 0), 2);
}

void curvature_saliency(const mesh *m, float *out) {
    double low[3], high[3];
    mesh_bounds(m, low, high);
    double diagonal = box_diagonal(low, high);
    vec3 *curvatures = mean_curvatures(m);
    float *by_scale[2 * LAST_SCALE + 1] = {0};
    for (uint32_t v = 0; v < m->vertex_count; v++) out[v] = 0;
    for (int scale = FIRST_SCALE; scale <= LAST_SCALE; scale++) {
        for (int width = scale; width <= 2 * scale; width += scale)
            if (!by_scale[width]) by_scale[width] = smoothed(m, curvatures, (float)(width * EPSILON * diagonal));
        float *map = by_scale[scale];
        for (uint32_t v = 0; v < m->vertex_count; v++) {
            float difference = fabsf(map[v] - by_scale[2 * scale][v]);
            map[v] = difference > ROUNDING * (fabsf(map[v]) + 1 / diagonal) ? difference : 0;
        }
        values_normalise(map, m->vertex_count);
        float weight = suppression(m, map);
        for (uint32_t v = 0; v < m->vertex_count; v++) out[v] += weight * map[v];
    }
    values_normalise(out, m->vertex_count);
    for (size_t i = 0; i < COUNT_OF(by_scale); i++) free(by_scale[i]);
    free(curvatures);
}
