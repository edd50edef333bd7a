/* For formats whose scene places pieces, perhaps many times each. */
#pragma once

#include "common/io/parse/draft.h"

/* Affine: three rows of a linear map and a translation. */
typedef struct {
    double rows[3][4];
} transform;

#define IDENTITY_TRANSFORM ((transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

/* Applies `inner`, then `outer`. */
transform transform_compose(const transform *outer, const transform *inner);

/* Scales, turns by the quaternion (x, y, z, w), then translates. */
transform transform_from_parts(const double translation[3], const double rotation[4], const double scale[3]);

/* Triangles in coordinates of their own. A zeroed piece is empty. */
typedef struct {
    position_array positions;
    colour_array colours;
    face_list faces;
} piece;

void piece_free(piece *p);

/* Refuses `copies` more of the piece if they would pass the limits. */
bool draft_check_room(const draft *d, const piece *p, size_t copies);
void draft_place(draft *d, const piece *p, const transform *place);
