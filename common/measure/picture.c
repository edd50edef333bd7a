#include "common/measure/picture.h"

#include "common/measure/colour.h"
#include "common/measure/render.h"
#include "common/system/memory.h"

enum { OVERSAMPLING = 2, SAMPLES_PER_PIXEL = OVERSAMPLING * OVERSAMPLING };
_Static_assert(RENDER_BLOCK % OVERSAMPLING == 0, "one thread takes all samples of a pixel");

/* How much of each light a surface gives back. */
typedef struct {
    float ambient, key, fill, gloss;
} finish;

/* Clay has only shading to show its shape. A scan's colours hold the light that it was scanned in, so they get less. */
static const finish CLAY = {0.26f, 0.66f, 0.20f, 0.13f}, PAINTED = {0.62f, 0.40f, 0.12f, 0.02f};
static const vec3 CLAY_COLOUR = {222, 206, 184};

typedef struct {
    const mesh *of;
    bool has_colour;
    vec3 key, fill, halfway; /* unit directions: to the two lights, and between the key light and the eye */
    uint32_t width;
    uint16_t (*ink)[3]; /* for each pixel, the sum of its samples' distances from white */
} studio;

static vec3 from_camera(const camera_axes *axes, float right, float up, float back) {
    vec3 sideways = vec3_add_scaled(vec3_scale(axes->right, right), axes->up, up);
    return vec3_unit(vec3_add_scaled(sideways, axes->forward, -back));
}

static float lit_by(vec3 normal, vec3 light) { return fmaxf(0, vec3_dot(normal, light)); }

static void shade_sample(void *context, uint32_t x, uint32_t y, surface_point hit, vec3 normal) {
    const studio *set = context;
    const finish *look = set->has_colour ? &PAINTED : &CLAY;
    float diffuse = look->ambient + look->key * lit_by(normal, set->key) + look->fill * lit_by(normal, set->fill);
    float shine = 255 * look->gloss * powf(lit_by(normal, set->halfway), 32);
    vec3 own = set->has_colour ? mesh_colour_at(set->of, hit) : CLAY_COLOUR;
    rgb shaded = rgb_from_vec3(vec3_add_scaled((vec3){shine, shine, shine}, own, diffuse));
    uint16_t *ink = set->ink[(size_t)(y / OVERSAMPLING) * set->width + x / OVERSAMPLING];
    ink[0] += 255 - shaded.r, ink[1] += 255 - shaded.g, ink[2] += 255 - shaded.b;
}

static uint8_t develop(uint16_t ink) { return (uint8_t)(255 - (ink + SAMPLES_PER_PIXEL / 2) / SAMPLES_PER_PIXEL); }

image picture_render(const mesh *m, const camera *view) {
    placement frame = surface_unit_frame(m);
    surface s = surface_create(m, &frame);
    vec3 *normals = render_vertex_normals(&s);
    camera_axes axes = camera_orient(view, frame.origin);
    size_t pixels = (size_t)view->width * view->height;
    studio set = {.of = m, .has_colour = mesh_has_colour(m), .width = view->width};
    set.key = from_camera(&axes, -0.55f, 0.65f, 0.75f);
    set.fill = from_camera(&axes, 0.8f, -0.1f, 0.6f);
    set.halfway = vec3_unit(vec3_sub(set.key, axes.forward));
    set.ink = allocate(pixels, sizeof *set.ink);

    camera fine = *view;
    fine.width *= OVERSAMPLING, fine.height *= OVERSAMPLING;
    render_pixels(&s, normals, &fine, shade_sample, &set);
    image picture = {view->width, view->height, allocate(pixels, sizeof(rgb))};
    for (size_t i = 0; i < pixels; i++)
        picture.pixels[i] = (rgb){develop(set.ink[i][0]), develop(set.ink[i][1]), develop(set.ink[i][2])};
    free(set.ink);
    free(normals);
    surface_free(&s);
    return picture;
}
