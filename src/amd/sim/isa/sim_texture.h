/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Image descriptors and samplers. "Image Resource" and "Image Sampler" in the ISA manuals. */

#ifndef SIM_TEXTURE_H
#define SIM_TEXTURE_H

#include "sim_texel.h"

/* An image of one level, with a linear layout. Its layers, if it has any, are along z. */
struct sim_texture {
   struct sim_format format;
   uint64_t va;
   unsigned type;     /* SQ_RSRC_IMG_* */
   unsigned num_axes; /* not counting the layers */
   bool has_layers;
   int size[3];
   /* These count texels. The second is what a row adds to the distance between two slices. */
   unsigned pitch, slice_row_pitch;
};

struct sim_texture sim_read_texture(const struct sim_wave *wave, const uint32_t *descriptor);

/* Returns false if the texel is outside the image. */
bool sim_texel_address(const struct sim_texture *texture, const int position[3], uint64_t *va);

/* Filters for each active lane, and adds the result to its color. */
void sim_sample(struct sim_wave *wave, const struct sim_access *access,
                const struct sim_texture *texture, const uint32_t *sampler,
                const float coordinates[][3], union sim_color *colors);

#endif
