/* Writes binary glTF 2.0: one node, whose translation is the mesh's origin, with one primitive. */
#include "common/io/colour.h"
#include "common/io/formats/formats.h"
#include "common/io/gltf/glb.h"

/* Linear light needs 16 bits to tell dark sRGB values apart. */
typedef uint16_t linear_rgba[4];

/* Accessor i reads buffer view i, and the views lie end to end. */
typedef struct {
    const char *type;
    int component, target;
    size_t count, size;
} section;

static void print_bounds(FILE *json, const mesh *m) {
    double low[3], high[3];
    mesh_bounds(&(mesh){.vertex_count = m->vertex_count, .positions = m->positions}, low, high);
    fprintf(json, ",\"min\":[%.17g,%.17g,%.17g],\"max\":[%.17g,%.17g,%.17g]", low[0], low[1], low[2], high[0], high[1],
            high[2]);
}

/* Returns the size of the binary chunk. */
static size_t print_sections(FILE *json, const mesh *m) {
    section sections[3] = {{"VEC3", GLTF_FLOAT, GLTF_ARRAY_BUFFER, m->vertex_count, sizeof(vec3)}};
    size_t count = 1, offset = 0;
    if (m->vertex_colours)
        sections[count++] = (section){"VEC4", GLTF_UINT16, GLTF_ARRAY_BUFFER, m->vertex_count, sizeof(linear_rgba)};
    if (m->face_count)
        sections[count++] =
            (section){"SCALAR", GLTF_UINT32, GLTF_ELEMENT_ARRAY_BUFFER, 3 * (size_t)m->face_count, sizeof(uint32_t)};
    for (size_t i = 0; i < count; i++) {
        fprintf(json, "%s{\"bufferView\":%zu,\"type\":\"%s\",\"componentType\":%d,\"count\":%zu",
                i ? "," : "\"accessors\":[", i, sections[i].type, sections[i].component, sections[i].count);
        if (i == 0) print_bounds(json, m);
        fputs(sections[i].component == GLTF_UINT16 ? ",\"normalized\":true}" : "}", json);
    }
    for (size_t i = 0; i < count; i++) {
        size_t length = sections[i].count * sections[i].size;
        fprintf(json, "%s{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"target\":%d}",
                i ? "," : "],\"bufferViews\":[", offset, length, sections[i].target);
        offset += length;
    }
    fprintf(json, "],\"buffers\":[{\"byteLength\":%zu}]", offset);
    return offset;
}

static void print_scene(FILE *json, const mesh *m) {
    fputs("\"asset\":{\"version\":\"2.0\",\"generator\":\"salmesh " SALMESH_VERSION "\"},"
          "\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
          "\"materials\":[{\"doubleSided\":true,\"pbrMetallicRoughness\":{\"metallicFactor\":0}}],",
          json);
    fprintf(json, "\"nodes\":[{\"mesh\":0,\"translation\":[%.17g,%.17g,%.17g]}],", m->origin[0], m->origin[1],
            m->origin[2]);
    fprintf(json, "\"meshes\":[{\"primitives\":[{\"material\":0,\"mode\":%d,\"attributes\":{\"POSITION\":0%s}",
            m->face_count ? GLTF_TRIANGLES : GLTF_POINTS, m->vertex_colours ? ",\"COLOR_0\":1" : "");
    if (m->face_count) fprintf(json, ",\"indices\":%d", m->vertex_colours ? 2 : 1);
    fputs("}]}],", json);
}

static void write_colours(FILE *out, const mesh *m) {
    uint16_t linear[256];
    for (int value = 0; value < 256; value++)
        linear[value] = (uint16_t)lround(UINT16_MAX * linear_from_srgb((uint8_t)value));
    for (uint32_t v = 0; v < m->vertex_count; v++) {
        rgb c = m->vertex_colours[v];
        fwrite((linear_rgba){linear[c.r], linear[c.g], linear[c.b], UINT16_MAX}, sizeof(linear_rgba), 1, out);
    }
}

bool glb_write(FILE *out, const mesh *m, failure *why) {
    if (!m->vertex_count) return FAIL(why, "GLB cannot hold an empty mesh. Write PLY.");
    char *description;
    size_t length;
    FILE *json = open_memstream(&description, &length);
    must_fit(json);
    fputc('{', json);
    print_scene(json, m);
    size_t binary = print_sections(json, m);
    fputc('}', json);
    while (ftell(json) % 4) fputc(' ', json);
    must_fit(!fclose(json));

    size_t total = GLB_HEADER_SIZE + 2 * GLB_CHUNK_HEADER_SIZE + length + binary;
    if (total <= UINT32_MAX) {
        fwrite((uint32_t[]){GLB_MAGIC, GLB_VERSION, (uint32_t)total, (uint32_t)length, GLB_JSON_CHUNK}, 4, 5, out);
        fwrite(description, 1, length, out);
        fwrite((uint32_t[]){(uint32_t)binary, GLB_BINARY_CHUNK}, 4, 2, out);
        fwrite(m->positions, sizeof *m->positions, m->vertex_count, out);
        if (m->vertex_colours) write_colours(out, m);
        if (m->face_count) fwrite(m->faces, sizeof *m->faces, m->face_count, out);
    }
    free(description);
    return total <= UINT32_MAX || FAIL(why, "the mesh is past GLB's limit of 4 GiB. Write PLY.");
}
