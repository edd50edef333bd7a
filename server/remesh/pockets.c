/* Each unreached patch of the goal is deflated onto its rim by a harmonic map. It then lies on the web that spans it,
 * one to one, so a vertex of the web finds its place in the pocket by its closest point on the deflated patch. */
#include "server/remesh/pockets.h"

#include "common/system/memory.h"

#include <string.h>

/* A patch grows from its far points until the fit is within this share of their distance. */
static const float RIM_SHARE = 0.4f;
/* A vertex is part of a web when it is within this share of that distance from a deflated patch. */
static const float WEB_SHARE = 1;

enum { DEFLATING_SWEEPS = 60 };

static location nearest_on_fit(const misfit *errors, vec3 point, vec3 normal, float distance, uint32_t hint) {
    locator_query query = {point, normal, distance * distance, distance * distance};
    return locator_find(&errors->fit->faces, &query, hint);
}

static index_array find_unreached(const misfit *errors, float distance) {
    const shell *goal = &errors->goal->surface;
    index_array faces = {0};
    bool *seen = allocate(goal->face_count, sizeof *seen);
    for (uint32_t face = 0, i = 0; i < goal->face_count / errors->sample_stride; i++, face += errors->sample_stride) {
        uint32_t hint = errors->sample_hints[i];
        if (errors->faces[hint].worst < distance * distance) continue;
        location found = nearest_on_fit(errors, shell_centroid(goal, face), shell_area_normal(goal, face), distance, hint);
        if ((seen[face] = vec3_length(found.offset) > distance)) must_fit(ARRAY_PUSH(&faces, face));
    }
    location found = {0};
    float rim = RIM_SHARE * distance;
    for (size_t i = 0; i < faces.count; i++) {
        uint32_t face = faces.items[i];
        found = nearest_on_fit(errors, shell_centroid(goal, face), shell_area_normal(goal, face), rim, found.face);
        for (uint32_t half = 3 * face; half < 3 * face + 3 && found.score >= rim * rim; half++) {
            uint32_t twin = goal->twins[half];
            if (twin == NO_INDEX || seen[twin / 3]) continue;
            seen[twin / 3] = true;
            must_fit(ARRAY_PUSH(&faces, twin / 3));
        }
    }
    free(seen);
    return faces;
}

static void project_onto_fit(const misfit *errors, shell *patch, float distance) {
    location found = {0};
    for (uint32_t vertex = 0; vertex < patch->vertex_count; vertex++) {
        found = nearest_on_fit(errors, patch->positions[vertex], (vec3){0, 0, 0}, distance, found.face);
        patch->positions[vertex] = vec3_add(patch->positions[vertex], found.offset);
    }
}

/* Moves each inner vertex to the mean of its neighbours, again and again. */
static void relax(shell *patch, const bool *is_rim) {
    vec4 *sums = allocate(patch->vertex_count, sizeof *sums);
    for (unsigned sweep = 0; sweep < DEFLATING_SWEEPS; sweep++) {
        memset(sums, 0, patch->vertex_count * sizeof *sums);
        for (uint32_t half = 0; half < 3 * patch->face_count; half++) {
            vec3 neighbour = shell_corner(patch, half_edge_next(half));
            sums[patch->corners[half]] += (vec4){neighbour.x, neighbour.y, neighbour.z, 1};
        }
        for (uint32_t vertex = 0; vertex < patch->vertex_count; vertex++)
            if (!is_rim[vertex]) patch->positions[vertex] = vec3_from(sums[vertex] / sums[vertex][3]);
    }
    free(sums);
}

static bool move_web(const shell *deflated, const vec3 *real, const bool *is_rim, float reach, vec3 *positions, size_t count) {
    locator patch = locator_create(deflated);
    bool moved = false;
    for (size_t vertex = 0; vertex < count; vertex++) {
        location found = locator_find_within(&patch, positions[vertex], reach);
        if (found.face == NO_INDEX) continue;
        vec3 move = {0, 0, 0};
        for (unsigned k = 0; k < 3; k++) {
            uint32_t corner = deflated->corners[3 * found.face + k];
            if (!is_rim[corner]) move = vec3_add_scaled(move, vec3_sub(real[corner], positions[vertex]), found.weights[k]);
        }
        positions[vertex] = vec3_add(positions[vertex], move);
        moved = true;
    }
    locator_free(&patch);
    return moved;
}

bool pockets_enter(const misfit *errors, float distance, vec3 *positions, size_t count) {
    if (errors->worst < distance * distance) return false;
    index_array faces = find_unreached(errors, distance);
    if (!faces.count) return false;
    shell patch = shell_select(&errors->goal->surface, faces.items, (uint32_t)faces.count);
    vec3 *real = memcpy(allocate(patch.vertex_count, sizeof *real), patch.positions, patch.vertex_count * sizeof *real);
    bool *is_rim = allocate(patch.vertex_count, sizeof *is_rim);
    for (uint32_t half = 0; half < 3 * patch.face_count; half++) is_rim[patch.corners[half]] |= patch.twins[half] == NO_INDEX;
    relax(&patch, is_rim);
    project_onto_fit(errors, &patch, RIM_SHARE * distance);
    relax(&patch, is_rim);
    bool moved = move_web(&patch, real, is_rim, WEB_SHARE * distance, positions, count);
    free(faces.items);
    free(real);
    free(is_rim);
    shell_free(&patch);
    return moved;
}

static const float TANGLE_RINGS = 1;

bool tangles_relax(const misfit *errors, float distance) {
    shell *fit = &errors->fit->surface;
    uint8_t *rings = allocate(fit->vertex_count, 1);
    index_array faces = {0};
    for (uint32_t face = 0; face < fit->face_count; face++)
        if (errors->faces[face].is_folded || errors->faces[face].stray > distance * distance)
            for (unsigned k = 0; k < 3; k++) rings[fit->corners[3 * face + k]] = 1;
    for (uint8_t ring = 1; ring <= TANGLE_RINGS; ring++) {
        faces.count = 0;
        for (uint32_t face = 0; face < fit->face_count; face++) {
            const uint32_t *corner = &fit->corners[3 * (size_t)face];
            if (rings[corner[0]] | rings[corner[1]] | rings[corner[2]]) must_fit(ARRAY_PUSH(&faces, face));
        }
        for (size_t i = 0; i < 3 * faces.count; i++) rings[fit->corners[3 * faces.items[i / 3] + i % 3]] = 1;
    }
    free(rings);
    if (!faces.count) return false;
    shell patch = shell_select(fit, faces.items, (uint32_t)faces.count);
    bool *is_rim = allocate(patch.vertex_count, sizeof *is_rim);
    for (uint32_t half = 0; half < 3 * patch.face_count; half++) is_rim[patch.corners[half]] |= shell_is_sharp(&patch, half);
    relax(&patch, is_rim);
    for (size_t i = 0; i < 3 * faces.count; i++) fit->positions[fit->corners[3 * faces.items[i / 3] + i % 3]] = shell_corner(&patch, i);
    free(is_rim);
    free(faces.items);
    shell_free(&patch);
    target_refit(errors->fit);
    return true;
}
