/* The decoder. The input is a run of (skip, size, bytes); the first is the head, or when empty selects a sound one. */
#include "server/model/model.h"
#include "tests/support/models.h"

enum { MEMORY_LIMIT = 2 << 20 };

static increment read_increment(byte_reader *in) {
    increment next = {.skip = (uint32_t)get_unsigned(in, 1) % 4};
    next.size = (uint32_t)get_unsigned(in, 1);
    next.bytes = get_bytes(in, next.size);
    return next;
}

static decoder *open_decoder(increment head, failure *why) {
    static model *sound[2];
    if (head.size) return decoder_open(head.bytes, head.size, MEMORY_LIMIT, why);
    bool is_sheet = head.skip % 2;
    if (!sound[is_sheet])
        sound[is_sheet] = model_from_recipe(
            (model_recipe){.levels = 4, .error = 1e-3f, .is_sheet = is_sheet, .has_colour = true}, NULL);
    return decoder_open(model_head(sound[is_sheet]), model_summarise(sound[is_sheet])->head_bytes, MEMORY_LIMIT, why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    byte_reader in = read_bytes(data, size);
    failure why;
    increment next = read_increment(&in);
    decoder *d = in.failed ? NULL : open_decoder(next, &why);
    if (!d) return 0;
    const index_array *changed;
    for (next = read_increment(&in); !in.failed && decoder_apply(d, next, &why); next = read_increment(&in))
        decoder_update(d, &changed, &why);
    decoder_estimated_rms(d);
    mesh result;
    if (decoder_extract(d, HIERARCHY_MAX_LEVEL, &result, &why) && result.face_count != decoder_triangles(d)) abort();
    mesh_free(&result);
    decoder_free(d);
    return 0;
}
