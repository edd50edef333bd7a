/* Keeps a channel's vertex values in step with its coder. */
#pragma once

#include "common/codec/channel_coder.h"
#include "common/mesh/wavelet_update.h"

/* Brings the coder's values up to date, by following its edits where that is quicker. `*all_moved` says that it was
 * not, so that `changes->moved` is not filled. The result does not depend on when this is called. */
bool reconstruction_update(channel_coder *c, wavelet_changes *changes, bool *all_moved);

/* The crack-free mesh down to `level`, in model space. `colour` may be NULL. Free it with mesh_free either way. */
bool reconstruction_mesh(const wavelet *shape, const wavelet *colour, rgb mean_colour, const hierarchy *h,
                         unsigned level, mesh *out);

rgb reconstruction_colour(const wavelet *colour, rgb mean, uint32_t vertex);
