#include "common/io/read.h"

#include "common/io/formats/formats.h"
#include "common/io/parse/companion.h"
#include "common/system/file.h"

#include <string.h>

typedef struct {
    const char *extension, *name;
    mesh_reader *read;
} format;

static const format formats[] = {
    {".ply", "PLY", ply_read},           {".obj", "OBJ", obj_read},          {".off", "OFF", off_read},
    {".stl", "STL", stl_read},           {".gltf", "glTF", gltf_read},       {".glb", "glTF", gltf_read},
    {".3ds", "3DS", assimp_read},        {".3mf", "3MF", assimp_read},       {".ac", "AC3D", assimp_read},
    {".amf", "AMF", assimp_read},        {".ase", "ASE", assimp_read},       {".blend", "Blender", assimp_read},
    {".dae", "COLLADA", assimp_read},    {".dxf", "DXF", assimp_read},       {".fbx", "FBX", assimp_read},
    {".ifc", "IFC", assimp_read},        {".lwo", "LightWave", assimp_read}, {".lxo", "Modo", assimp_read},
    {".ms3d", "MilkShape", assimp_read}, {".x", "DirectX", assimp_read},     {".x3d", "X3D", assimp_read},
    {".zae", "COLLADA", assimp_read},
};

static const format *find_format(const char *path) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (path_has_extension(path, formats[i].extension)) return &formats[i];
    return NULL;
}

bool path_is_mesh(const char *path) { return find_format(path) != NULL; }

static bool read_draft(draft *d) {
    const format *kind = find_format(d->path);
    if (path_has_extension(d->path, ".smsh"))
        return FAIL(d->why, "this is a packed model, not a mesh. 'salmesh unpack' makes a mesh of it.");
    if (!kind)
        return FAIL(d->why, "the extension names no mesh format that salmesh reads. Convert it to PLY, OBJ or GLB.");
    if (!bytes_left(&d->bytes)) return FAIL(d->why, "the file is empty. Copy or export it again.");
    d->report.format = kind->name;
    return kind->read(d);
}

static draft start_draft(const char *path, const read_options *options, failure *why) {
    draft d = {.path = path, .options = options ? *options : (read_options){0}, .why = why};
    if (!d.options.limit) d.options.limit = READ_DEFAULT_LIMIT;
    if (!d.options.load) {
        d.options.load = load_beside_mesh;
        d.options.load_context = (void *)path;
    }
    return d;
}

static bool conclude(draft *d, bool parsed, mesh *out, read_report *report) {
    *out = (mesh){0};
    bool valid = parsed && draft_finish(d, out);
    if (report) *report = valid ? d->report : (read_report){0};
    if (report && valid) d->report.property = NULL;
    draft_free(d);
    if (valid) return true;
    mesh_free(out);
    failure_prefix(d->why, d->path);
    return false;
}

bool mesh_parse(const char *path, const uint8_t *bytes, size_t size, const read_options *options, mesh *out,
                read_report *report, failure *why) {
    draft d = start_draft(path, options, why);
    d.bytes = read_bytes(bytes, size);
    return conclude(&d, read_draft(&d), out, report);
}

bool mesh_read(const char *path, const read_options *options, mesh *out, read_report *report, failure *why) {
    byte_buffer file = {0};
    if (!file_read(path, &file, why)) {
        free(file.items);
        *out = (mesh){0};
        if (report) *report = (read_report){0};
        return false;
    }
    draft d = start_draft(path, options, why);
    d.bytes = read_bytes(file.items, file.count);
    bool parsed = read_draft(&d);
    free(file.items);
    return conclude(&d, parsed, out, report);
}

void read_report_print(const read_report *report, const char *path, FILE *out) {
    failure notes[5];
    size_t count = 0;
    if (report->non_finite_faces)
        failure_set(&notes[count++], "dropped %u %s with a vertex that is not finite", report->non_finite_faces,
                    report->non_finite_faces == 1 ? "face" : "faces");
    if (*report->absent_materials)
        failure_set(&notes[count++], "the material file '%s' is absent, so its colours are not carried",
                    report->absent_materials);
    if (report->has_animation) failure_set(&notes[count++], "animation is not carried");
    if (report->has_normal_maps) failure_set(&notes[count++], "normal maps are not carried");
    if (report->has_transparency) failure_set(&notes[count++], "transparency is not carried");
    for (size_t i = 0; i < count; i++) {
        failure_prefix(&notes[i], path);
        fprintf(out, "salmesh: %s\n", notes[i].message);
    }
}
