/* Writes OBJ, with each vertex's colour after its position. */
#include "common/io/formats/formats.h"

#include <float.h>

bool obj_write(FILE *out, const mesh *m, failure *why) {
    (void)why;
    int digits = needs_doubles(m) ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG;
    for (uint32_t v = 0; v < m->vertex_count; v++) {
        vec3 p = m->positions[v];
        fprintf(out, "v %.*g %.*g %.*g", digits, m->origin[0] + p.x, digits, m->origin[1] + p.y, digits,
                m->origin[2] + p.z);
        if (m->vertex_colours) {
            rgb c = m->vertex_colours[v];
            fprintf(out, " %.3f %.3f %.3f", c.r / 255.0, c.g / 255.0, c.b / 255.0);
        }
        fputc('\n', out);
    }
    for (uint32_t f = 0; f < m->face_count; f++)
        fprintf(out, "f %u %u %u\n", m->faces[f][0] + 1, m->faces[f][1] + 1, m->faces[f][2] + 1);
    return true;
}
