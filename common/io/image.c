#include "common/io/image.h"

#include "common/system/memory.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jerror.h>
#include <jpeglib.h>
#include <png.h>

static bool allocate_pixels(image *out, uint32_t max_pixels, size_t pixel_size, failure *why) {
    uint64_t pixels = (uint64_t)out->width * out->height;
    if (pixels > max_pixels)
        return FAIL(why, "%u x %u is past the limit of %u pixels. Scale it down.", out->width, out->height, max_pixels);
    out->pixels = allocate(pixels, pixel_size);
    return true;
}

static void drop_alpha(image *out, bool *transparent) {
    uint8_t *bytes = (uint8_t *)out->pixels;
    for (size_t i = 0; i < (size_t)out->width * out->height; i++) {
        if (bytes[4 * i + 3] != UINT8_MAX) *transparent = true;
        memmove(bytes + 3 * i, bytes + 4 * i, 3);
    }
}

static bool damaged(failure *why, const char *format, const char *cause) {
    return FAIL(why, "cannot decode the %s (%s). Save it again.", format, cause);
}

static bool decode_png(byte_reader file, uint32_t max_pixels, image *out, bool *transparent, failure *why) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&png, file.next, bytes_left(&file))) return damaged(why, "PNG", png.message);
    /* Asked for RGB, libpng would blend transparent pixels to black. */
    bool has_alpha = png.format & PNG_FORMAT_FLAG_ALPHA;
    png.format = has_alpha ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    *out = (image){png.width, png.height, NULL};
    bool decoded = allocate_pixels(out, max_pixels, PNG_IMAGE_PIXEL_SIZE(png.format), why) &&
                   (png_image_finish_read(&png, NULL, out->pixels, 0, NULL) || damaged(why, "PNG", png.message));
    png_image_free(&png);
    if (decoded && has_alpha) drop_alpha(out, transparent);
    return decoded;
}

static void leave_jpeg(j_common_ptr jpeg) { longjmp(*(jmp_buf *)jpeg->client_data, 1); }

/* libjpeg only warns of missing pixels, and paints them grey. */
static void judge_jpeg_warning(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE)) leave_jpeg(jpeg);
}

static bool run_jpeg(struct jpeg_decompress_struct *jpeg, const byte_reader *file, uint32_t max_pixels, image *out,
                     failure *why) {
    if (setjmp(*(jmp_buf *)jpeg->client_data)) {
        char cause[JMSG_LENGTH_MAX];
        jpeg->err->format_message((j_common_ptr)jpeg, cause);
        return damaged(why, "JPEG", cause);
    }
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file->next, bytes_left(file));
    jpeg_read_header(jpeg, TRUE);
    jpeg->out_color_space = JCS_RGB;
    *out = (image){jpeg->image_width, jpeg->image_height, NULL};
    if (!allocate_pixels(out, max_pixels, sizeof(rgb), why)) return false;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < out->height) {
        JSAMPROW row = (JSAMPROW)(out->pixels + (size_t)jpeg->output_scanline * out->width);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return true;
}

static bool decode_jpeg(byte_reader file, uint32_t max_pixels, image *out, failure *why) {
    jmp_buf escape;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = &escape};
    errors.error_exit = leave_jpeg;
    errors.emit_message = judge_jpeg_warning;
    bool decoded = run_jpeg(&jpeg, &file, max_pixels, out, why);
    jpeg_destroy_decompress(&jpeg);
    return decoded;
}

bool image_decode(byte_reader file, uint32_t max_pixels, image *out, bool *transparent, failure *why) {
    *out = (image){0};
    if (bytes_left(&file) >= 4 && !memcmp(file.next, "\x89PNG", 4))
        return decode_png(file, max_pixels, out, transparent, why);
    if (bytes_left(&file) >= 2 && !memcmp(file.next, "\xFF\xD8", 2)) return decode_jpeg(file, max_pixels, out, why);
    return FAIL(why, "it is neither PNG nor JPEG. Convert it to one of them.");
}
