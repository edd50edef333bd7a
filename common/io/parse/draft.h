/* A mesh while it is being read. Each format fills a draft with what its file says; draft_finish does the rest. */
#pragma once

#include "common/io/parse/face_list.h"
#include "common/io/parse/text.h"
#include "common/io/read.h"
#include "common/system/memory.h"

typedef struct {
    double at[3];
} position;

typedef ARRAY(position) position_array;

typedef struct {
    char *name;
    byte_buffer file; /* PNG or JPEG; if empty, `name` is loaded once a face turns out to need it */
    image decoded;    /* in place of `file` */
} texture_source;

typedef struct {
    const char *path;
    byte_reader bytes;    /* with a NUL after the last */
    byte_buffer recoded;  /* holds `bytes` if the file was UTF-16 */
    read_options options; /* with every default filled in */
    read_report report;
    failure *why;

    position_array positions;
    colour_array colours; /* may stop short of the positions */
    face_list faces;      /* the reader checks each vertex index */
    ARRAY(material) materials;
    ARRAY(texture_source) textures;
} draft;

/* Triangulates, drops faces that are not finite, chooses the origin, loads the textures and moves it all to `out`. */
bool draft_finish(draft *d, mesh *out);
void draft_free(draft *d);

/* Makes `bytes` UTF-8 without a byte-order mark. */
bool draft_decode_text(draft *d);

static inline text draft_text(const draft *d) {
    return (text){(const char *)d->bytes.next, (const char *)d->bytes.end};
}

/* Refuses a count of `things` that is past the limit. */
bool draft_check_limit(const draft *d, double count, const char *things);

/* Refuses numbers that follow the last declared row. */
bool draft_check_no_more_rows(const draft *d, text rest);

/* Adds a texture that is a file of this name, and returns its index. */
uint32_t draft_name_texture(draft *d, text name);

/* Both give the line's number and are false. The second says what stands at the cursor in place of `expected`. */
__attribute__((format(printf, 4, 5))) bool fail_on_line(failure *why, const void *start, text at, const char *format,
                                                        ...);
bool fail_expecting(failure *why, const void *start, text at, const char *expected);

/* Says that `owner` number `ordinal` uses a vertex that the file lacks, and is false. */
bool fail_vertex_index(failure *why, const char *owner, size_t ordinal, double index, size_t vertex_count);

/* Says that the file ends early, and is false. */
bool fail_cut_short(failure *why, const char *things, size_t declared, size_t found);
bool fail_overclaim(failure *why, const char *things, double declared, size_t bytes);
