#include "server/saliency/methods/rated_surface.h"

#include "common/system/memory.h"
#include "server/remesh/remesh.h"
#include "server/saliency/walk/semi_regular.h"
#include "server/saliency/walk/walk.h"

/* Jeong and Sim's models have four levels on 210 to 504 faces. A base that must be larger gets fewer levels. */
enum { DEFAULT_BASE_FACES = 400, LEVELS = 4, MOST_FACES = 16 * WALK_MAX_FACES };

/* In model space and radians; about the paper's remeshing error. A closer fit takes longer. */
static const fit_error CLOSE_ENOUGH = {2e-4f, 30e-4f, 0.15f};

/* Reached without rounding: the last bit of a position can move an angle to another histogram bin. */
static placement exact_frame(const mesh *m) {
    double low[3], high[3];
    mesh_bounds(m, low, high);
    double diagonal = box_diagonal(low, high);
    placement frame = {.scale = diagonal > 0 ? exp2(ceil(log2(diagonal))) : 1};
    for (int axis = 0; axis < 3; axis++) {
        float centre = (float)((low[axis] + high[axis]) / 2 - m->origin[axis]);
        frame.origin[axis] = m->origin[axis] + (fabsf(centre) > high[axis] - low[axis] ? centre : 0);
    }
    return frame;
}

/* The input's vertex at a corner of a repaired face, or NO_INDEX for one that repair added. */
static uint32_t input_vertex(const manifold *repaired, uint32_t corner, const mesh *input, const placement *frame) {
    vec3 position = repaired->positions[half_edge_tail(repaired, corner)];
    for (int k = 0; k < 3; k++) {
        uint32_t v = input->faces[repaired->source_faces[corner / 3]][k];
        if (vec3_distance(position_in_frame(input, v, frame), position) == 0) return v;
    }
    return NO_INDEX;
}

/* Repair numbers vertices in the order of the faces. Their own order is restored, since it settles which hierarchy a
 * regular torus has. */
static uniform_mesh recover_levels(const manifold *repaired, const mesh *input, const placement *frame) {
    size_t most = (size_t)input->vertex_count + repaired->vertex_count;
    mesh ordered = {.vertex_count = input->vertex_count,
                    .face_count = repaired->face_count,
                    .positions = allocate(most, sizeof(vec3)),
                    .faces = allocate(repaired->face_count, sizeof *ordered.faces)};
    uint32_t *numbers = allocate(repaired->vertex_count, sizeof *numbers); /* plus one */
    bool *taken = allocate(most, sizeof *taken);
    for (uint32_t corner = 0; corner < 3 * repaired->face_count; corner++) {
        uint32_t v = half_edge_tail(repaired, corner);
        if (!numbers[v]) {
            uint32_t own = input_vertex(repaired, corner, input, frame);
            if (own == NO_INDEX || taken[own]) own = ordered.vertex_count++;
            ordered.positions[own] = repaired->positions[v];
            taken[own] = true, numbers[v] = own + 1;
        }
        ordered.faces[corner / 3][corner % 3] = numbers[v] - 1;
    }
    uniform_mesh recovered = semi_regular_recover(&ordered);
    free(numbers), free(taken), mesh_free(&ordered);
    return recovered;
}

bool rated_surface_repair(rated_surface *out, const mesh *input, bool find_levels, failure *why) {
    *out = (rated_surface){.frame = exact_frame(input)};
    manifold repaired;
    if (!repair_mesh(input, &out->frame, &repaired, why)) return false;
    if (find_levels) {
        out->surface = recover_levels(&repaired, input, &out->frame);
    } else {
        out->surface.base_faces = repaired.face_count;
        out->surface.finest = (mesh){.vertex_count = repaired.vertex_count,
                                     .face_count = repaired.face_count,
                                     .positions = repaired.positions,
                                     .faces = repaired.faces};
        repaired.positions = NULL, repaired.faces = NULL;
    }
    manifold_free(&repaired);
    return true;
}

bool rated_surface_remesh(rated_surface *out, const mesh *input, uint32_t base_faces, failure *why) {
    double low[3], high[3];
    mesh_bounds(input, low, high);
    *out = (rated_surface){.frame = placement_fit(low, high)};
    manifold repaired;
    if (!repair_mesh(input, &out->frame, &repaired, why)) return false;
    remesher *r = remesher_create(&repaired, (remesh_options){base_faces ? base_faces : DEFAULT_BASE_FACES, LEVELS});
    bool begun = remesher_begin(r, why);
    if (begun) {
        remesher_refine(r, CLOSE_ENOUGH);
        semi_regular *fitted = remesher_mesh(r);
        unsigned levels = LEVELS;
        while (levels && (size_t)fitted->levels.base_faces << 2 * levels > MOST_FACES) levels--;
        must_fit(uniform_mesh_sample(&out->surface, &fitted->levels, &fitted->shape, levels));
    }
    remesher_free(r);
    return begun;
}
