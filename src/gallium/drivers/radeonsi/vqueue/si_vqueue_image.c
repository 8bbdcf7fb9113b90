/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The layout of linear images, and their descriptors and those of samplers. */

#include "ac_descriptors.h"
#include "devlib/abi/image.h"
#include "drm-uapi/drm_fourcc.h"
#include "util/format/u_format.h"

#include "si_vqueue_private.h"

/* The narrowest pitch field has 14 bits. */
#define MAX_PITCH 16384

static struct pipe_resource
as_template(const struct pipe_linear_image *image)
{
   const bool is_3d = image->target == PIPE_TEXTURE_3D;

   return (struct pipe_resource){
      .target = image->target,
      .format = image->format,
      .width0 = image->size[0],
      .height0 = image->size[1],
      .depth0 = is_3d ? image->size[2] : 1,
      .array_size = is_3d ? 1 : image->size[2],
   };
}

static bool
compute_surface(struct si_screen *sscreen, const struct pipe_linear_image *image,
                struct radeon_surf *surface)
{
   const struct pipe_resource template = as_template(image);
   const unsigned texel_B = util_format_get_blocksize(image->format);
   const unsigned pitch = image->row_pitch_B / texel_B;

   *surface = (struct radeon_surf){.modifier = DRM_FORMAT_MOD_INVALID};
   return pitch <= MAX_PITCH &&
          !sscreen->ws->surface_init(sscreen->ws, &sscreen->info, &template, 0, texel_B,
                                     RADEON_SURF_MODE_LINEAR_ALIGNED, surface) &&
          ac_surface_override_offset_stride(&sscreen->info, surface,
                                            image->target == PIPE_TEXTURE_2D ? 1 : 2, 1, 0, pitch);
}

bool
si_vqueue_lay_out_image(struct pipe_screen *screen, struct pipe_linear_image *image)
{
   struct si_screen *sscreen = si_screen(screen);
   struct radeon_surf surface;

   if (image->target == PIPE_BUFFER) {
      image->slice_pitch_B = image->row_pitch_B =
         image->size[0] * util_format_get_blocksize(image->format);
      return true;
   }
   if (!compute_surface(sscreen, image, &surface))
      return false;

   image->row_pitch_B = ac_surface_get_plane_stride(sscreen->info.gfx_level, &surface, 0, 0);
   image->slice_pitch_B = sscreen->info.gfx_level >= GFX9
                             ? surface.u.gfx9.surf_slice_size
                             : surface.u.legacy.level[0].slice_size_dw * 4ull;
   return true;
}

/* GFX10.1 works the pitch out from the width. */
unsigned
si_vqueue_get_image_alignment(struct pipe_screen *screen)
{
   return si_screen(screen)->info.gfx_level == GFX10 ? 0 : 256;
}

/* radeonsi's builders read only the fields that are set here. The descriptor of a sampled image
 * serves for stores too, as in RADV: radeonsi's other kind is for binding one level or one slice.
 */
static void
describe_texture(struct si_screen *sscreen, const struct pipe_linear_image *image, uint64_t address,
                 uint32_t *words)
{
   static const unsigned char identity[] = {PIPE_SWIZZLE_X, PIPE_SWIZZLE_Y, PIPE_SWIZZLE_Z,
                                            PIPE_SWIZZLE_W};
   struct si_texture texture = {.buffer = {.b.b = as_template(image), .gpu_address = address}};

   texture.buffer.b.b.screen = &sscreen->b;
   compute_surface(sscreen, image, &texture.surface);
   si_make_texture_descriptor(sscreen, &texture, true, image->target, image->format, identity, 0, 0,
                              0, image->size[2] - 1, image->size[0], image->size[1],
                              texture.buffer.b.b.depth0, false, words, NULL);
   si_set_mutable_tex_desc_fields(sscreen, &texture, &texture.surface.u.legacy.level[0], 0, 0, 1,
                                  false, 0, words);
}

static void
describe_buffer(struct si_screen *sscreen, const struct pipe_linear_image *image, uint64_t address,
                uint32_t *words)
{
   struct si_resource buffer = {.b.b.width0 = image->row_pitch_B};
   uint32_t slot[8];

   si_make_buffer_descriptor(sscreen, &buffer, image->format, 0, image->size[0], slot);
   memcpy(words, &slot[4], 4 * sizeof(*words));
   words[0] = address;
   words[1] |= S_008F04_BASE_ADDRESS_HI(address >> 32);
}

/* As in si_create_sampler_state. The border is transparent black, whose alpha a format without
 * that channel turns into 1, as OpenCL wants.
 */
static void
describe_sampler(const struct radeon_info *info, bool is_linear, unsigned mode, uint32_t *words)
{
   /* No addressing, clamp to edge, clamp, repeat and mirrored repeat. */
   static const unsigned clamps[] = {
      V_008F30_SQ_TEX_CLAMP_LAST_TEXEL, V_008F30_SQ_TEX_CLAMP_LAST_TEXEL,
      V_008F30_SQ_TEX_CLAMP_BORDER,     V_008F30_SQ_TEX_WRAP,
      V_008F30_SQ_TEX_MIRROR,
   };
   const unsigned clamp = clamps[mode >> DEVENQ_SAMPLER_ADDRESS_SHIFT];
   const unsigned filter =
      is_linear ? V_008F38_SQ_TEX_XY_FILTER_BILINEAR : V_008F38_SQ_TEX_XY_FILTER_POINT;
   const struct ac_sampler_state state = {
      .address_mode_u = clamp,
      .address_mode_v = clamp,
      .address_mode_w = clamp,
      .unnormalized_coords = !(mode & DEVENQ_SAMPLER_NORMALISED),
      .trunc_coord = !is_linear || info->conformant_trunc_coord,
      .mag_filter = filter,
      .min_filter = filter,
      .border_color_type = V_008F3C_SQ_TEX_BORDER_COLOR_TRANS_BLACK,
   };

   ac_build_sampler_descriptor(info->gfx_level, &state, words);
}

void
si_vqueue_describe_image(struct pipe_screen *screen, const struct pipe_linear_image *image,
                         uint64_t address, struct devenq_image_record *record)
{
   struct si_screen *sscreen = si_screen(screen);
   struct pipe_linear_image as_stored = *image;

   as_stored.format = util_format_intensity_to_red(util_format_luminance_to_red(image->format));

   if (image->target == PIPE_BUFFER) {
      describe_buffer(sscreen, image, address, record->descriptor);
      describe_buffer(sscreen, &as_stored, address, record->store_descriptor);
      return;
   }

   describe_texture(sscreen, image, address, record->descriptor);
   describe_texture(sscreen, &as_stored, address, record->store_descriptor);
   for (unsigned mode = 0; mode < DEVENQ_SAMPLER_MODES; mode++) {
      describe_sampler(&sscreen->info, false, mode, record->samplers[0][mode]);
      describe_sampler(&sscreen->info, true, mode, record->samplers[1][mode]);
   }
}
