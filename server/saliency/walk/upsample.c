#include "server/saliency/walk/upsample.h"

/* A numerator's and a denominator's term. */
typedef float term_pair __attribute__((vector_size(8), aligned(4), may_alias));

bool upsampler_init(upsampler *out, const level_mesh *fine, double kappa_distance) {
    *out = (upsampler){fine->face_count, calloc((size_t)fine->face_count + 1, sizeof *out->starts), NULL};
    if (!out->starts) return false;
    uint32_t ring[MAX_RING];
    for (uint32_t face = 0; face < fine->face_count; face++)
        out->starts[face + 1] = out->starts[face] + level_ring(fine, face, ring);
    out->links = calloc(out->starts[fine->face_count] + 1, sizeof *out->links);
    for (uint32_t face = 0; out->links && face < fine->face_count; face++) {
        unsigned count = level_ring(fine, face, ring);
        for (unsigned i = 0; i < count; i++)
            out->links[out->starts[face] + i] = (ring_link){
                ring[i], level_closeness(fine, fine->centres[face], fine->centres[ring[i]], kappa_distance)};
    }
    return out->links;
}

void upsampler_free(upsampler *up) {
    free(up->starts);
    free(up->links);
}

void upsample(const upsampler *up, const float *coarse, const float *visibility, float *fine, float *scratch) {
    term_pair *terms = (term_pair *)scratch;
    for (size_t parent = 0; parent < up->face_count / 4; parent++)
        for (size_t face = 4 * parent; face < 4 * parent + 4; face++) {
            float visible = visibility[face] > 0 ? 1 : 0;
            scratch[2 * face] = visible * coarse[parent], scratch[2 * face + 1] = visible;
        }
    for (uint32_t face = 0; face < up->face_count; face++) {
        if (!(visibility[face] > 0)) continue;
        term_pair sum = {0, 0};
        for (size_t i = up->starts[face]; i < up->starts[face + 1]; i++)
            sum += up->links[i].closeness * terms[up->links[i].face];
        fine[face] = sum[1] > 0 ? sum[0] / sum[1] : coarse[face / 4];
    }
}
