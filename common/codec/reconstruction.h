/* Keeps a channel's vertex values in step with its coder. */
#pragma once

#include "common/codec/channel_coder.h"

/* A zeroed one knows nothing yet. */
typedef struct {
    wavelet transform;
    wavelet_changes changes;
    ARRAY(region) stale;
    bool all_stale;
    bool all_moved; /* the last update was a whole synthesis, so `changes.moved` is not filled */
} reconstruction;

void reconstruction_free(reconstruction *r);

/* Notes that a segment has been coded on this region. */
void reconstruction_note(reconstruction *r, region area);

/* The coder must be extended to its hierarchy. The result does not depend on when this is called. */
bool reconstruction_update(reconstruction *r, const channel_coder *c);

/* The crack-free mesh down to `level`, in model space. `colour` may be NULL. Free it with mesh_free either way. */
bool reconstruction_mesh(const reconstruction *shape, const reconstruction *colour, rgb mean_colour, const hierarchy *h,
                         unsigned level, mesh *out);

rgb reconstruction_colour(const reconstruction *colour, rgb mean, const hierarchy *h, uint32_t vertex);
