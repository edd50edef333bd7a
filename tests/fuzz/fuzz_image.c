#include "common/io/image.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    image picture;
    failure why;
    if (image_decode(read_bytes(data, size), 1 << 16, &picture, &(bool){false}, &why) &&
        (!picture.width || !picture.height || !picture.pixels))
        abort();
    free(picture.pixels);
    return 0;
}
