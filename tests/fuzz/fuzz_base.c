/* Any bytes give an error or some mesh, and a mesh that is a manifold can be coded again. */
#include "common/codec/base_coder.h"

enum { MAX_FACES = 20000 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    base_mesh base, again;
    failure why;
    range_coder coder = range_decoder(bytes, size);
    if (!base_decode(&coder, MAX_FACES, &base, &why)) return 0;
    byte_buffer recoded = {0};
    coder = range_encoder(&recoded);
    if (base_encode(&coder, &base, NULL, &why)) {
        range_finish(&coder);
        coder = range_decoder(recoded.items, recoded.count);
        if (!base_decode(&coder, MAX_FACES, &again, &why) || again.face_count != base.face_count) abort();
        base_mesh_free(&again);
    }
    free(recoded.items);
    base_mesh_free(&base);
    return 0;
}
