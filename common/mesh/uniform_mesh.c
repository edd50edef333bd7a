#include "common/mesh/uniform_mesh.h"

bool uniform_mesh_sample(uniform_mesh *out, hierarchy *h, wavelet *shape, unsigned levels) {
    *out = (uniform_mesh){.base_faces = h->base_faces, .levels = levels};
    return hierarchy_split_to(h, levels) && wavelet_synthesise(shape, h) &&
           wavelet_mesh(shape, h, levels, &out->finest);
}
