/* What a camera sees of a surface, and how two such sights differ. Rendering uses all cores. */
#pragma once

#include "common/measure/surface.h"
#include "common/mesh/camera.h"

/* The camera in a surface's frame. One without a target looks at the frame's origin. */
typedef struct {
    vec3 eye;
    camera_axes axes;
    uint32_t width, height;
} viewpoint;

viewpoint viewpoint_of(const surface *s, const camera *view);

/* The ray through a place in the picture, given in pixels from its top left corner. It is not of unit length. */
static inline vec3 viewpoint_ray(const viewpoint *from, float x, float y) {
    const camera_axes *axes = &from->axes;
    vec3 across = vec3_scale(axes->right, (2 * x / (float)from->width - 1) * axes->half_width);
    vec3 offset = vec3_add_scaled(across, axes->up, (1 - 2 * y / (float)from->height) * axes->half_height);
    return vec3_add(axes->forward, offset);
}

/* Unit vertex normals, weighted by area. Vertices at one position share theirs, so seams do not show. Free it. */
vec3 *render_vertex_normals(const surface *s);

/* One sample at the centre of each pixel, the top row first. */
typedef struct {
    uint32_t width, height;
    surface_point *hits;
    vec3 *normals; /* unit, turned toward the eye; zero for the background */
    rgb *colours;  /* unlit; NULL for a mesh without colour */
} sight;

sight sight_render(const surface *s, const vec3 *vertex_normals, const camera *view);
void sight_free(sight *seen);

enum { PSNR_MAX = 99 };

/* The mean squared difference of the normals, per channel, over the pixels that either covers. `weights` may be NULL,
 * or weigh each pixel. Here and below, the two sights have one size. */
double sight_normal_error(const sight *expected, const sight *seen, const float *weights);

/* In decibels, for normals' peak of 2; PSNR_MAX at most. */
double normal_psnr(double squared_error);

/* Of the unlit colours, with a peak of 255, over the pixels that both cover: outlines are normal_psnr's business.
 * NAN when `expected` has no colour. */
double sight_colour_psnr(const sight *expected, const sight *seen);
