/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_texture.h"

#include <math.h>

#include "util/u_math.h"

/* The fixed point of a coordinate in texels, which RADV reports as subTexelPrecisionBits. */
#define SUBTEXELS 256

/* On GFX8 a descriptor names a row of GB_TILE_MODE, which the kernel driver has filled in. */
static bool
is_linear(const struct sim_wave *wave, const uint32_t *descriptor)
{
   const struct amdgpu_device *info = wave->shaders->timer.chip->info;
   const uint32_t row = R_009910_GB_TILE_MODE0 / 4 + G_008F1C_TILING_INDEX(descriptor[3]);

   if (wave->gfx_level >= GFX9)
      return !G_008F1C_SW_MODE(descriptor[3]);

   for (const uint32_t *reg = info->mmr_regs; reg < &info->mmr_regs[info->mmr_reg_count * 3];
        reg += 3) {
      if (reg[0] == row)
         return G_009910_ARRAY_MODE(reg[2]) == V_009910_ARRAY_LINEAR_ALIGNED;
   }
   return false;
}

/* Returns the first layer. */
static unsigned
read_gfx8_fields(const struct sim_wave *wave, const uint32_t *words, struct sim_texture *texture)
{
   texture->format = sim_find_format(
      wave->gfx_level, G_008F14_DATA_FORMAT(words[1]) | G_008F14_NUM_FORMAT(words[1]) << 8,
      words[3]);
   texture->size[0] = G_008F18_WIDTH(words[2]) + 1;
   texture->size[1] = G_008F18_HEIGHT(words[2]) + 1;
   texture->size[2] =
      1 + (wave->gfx_level == GFX8 && texture->has_layers ? G_008F24_LAST_ARRAY(words[5])
                                                          : G_008F20_DEPTH(words[4]));
   texture->pitch = G_008F20_PITCH(words[4]) + 1;
   return G_008F24_BASE_ARRAY(words[5]);
}

/* Rows take a multiple of 256 bytes, as in addrlib's Gfx10Lib::HwlComputeSurfaceInfoLinear. From
 * GFX10.3, an image without a depth may have a longer pitch in that field.
 */
static unsigned
read_gfx10_fields(const struct sim_wave *wave, const uint32_t *words, struct sim_texture *texture)
{
   const unsigned depth = G_00A010_DEPTH_GFX10(words[4]);

   texture->format = sim_find_format(wave->gfx_level, G_00A004_FORMAT_GFX10(words[1]), words[3]);
   texture->size[0] = (G_00A004_WIDTH_LO(words[1]) | G_00A008_WIDTH_HI(words[2]) << 2) + 1;
   texture->size[1] = G_00A008_HEIGHT(words[2]) + 1;
   texture->size[2] = depth + 1;
   texture->pitch = align(texture->size[0], 256 / texture->format.size_B);

   if (wave->gfx_level >= GFX10_3 && texture->num_axes < 3 && !texture->has_layers)
      texture->pitch =
         MAX2(texture->pitch, (depth | G_00A010_PITCH_MSB_GFX103(words[4]) << 13) + 1);
   return G_00A010_BASE_ARRAY(words[4]);
}

/* Rows take a multiple of 128 bytes (addrlib's Gfx12Lib::GetMipOffset). */
static unsigned
read_gfx12_fields(const uint32_t *words, struct sim_texture *texture)
{
   const unsigned depth = G_00A010_DEPTH_GFX12(words[4]);

   texture->format = sim_find_format(GFX12, G_00A004_FORMAT_GFX12(words[1]), words[3]);
   texture->size[0] = (G_00A004_WIDTH_LO(words[1]) | G_00A008_WIDTH_HI(words[2]) << 2) + 1;
   texture->size[1] = G_00A008_HEIGHT(words[2]) + 1;
   texture->size[2] = depth + 1;
   texture->pitch = align(texture->size[0], 128 / texture->format.size_B);

   if (texture->num_axes < 3 && !texture->has_layers)
      texture->pitch = MAX2(texture->pitch, (depth | G_00A010_PITCH_MSB_GFX12(words[4]) << 14) + 1);
   return G_00A010_BASE_ARRAY(words[4]);
}

struct sim_texture
sim_read_texture(const struct sim_wave *wave, const uint32_t *descriptor)
{
   const unsigned type = G_008F1C_TYPE(descriptor[3]);
   struct sim_texture texture = {
      .va = sim_extend_va((descriptor[0] | (uint64_t)G_008F14_BASE_ADDRESS_HI(descriptor[1]) << 32)
                          << 8),
      .type = type,
      .num_axes = type % 4 + 1,
      .has_layers = type >= V_008F1C_SQ_RSRC_IMG_1D_ARRAY,
   };

   if (type < V_008F1C_SQ_RSRC_IMG_1D || type == V_008F1C_SQ_RSRC_IMG_CUBE ||
       type > V_008F1C_SQ_RSRC_IMG_2D_ARRAY)
      sim_fault("the image descriptor has the unknown type %u", type);
   if (!is_linear(wave, descriptor) ||
       (wave->gfx_level >= GFX12 ? G_00A00C_LAST_LEVEL_GFX12(descriptor[3])
                                 : G_008F1C_LAST_LEVEL(descriptor[3])) ||
       G_008F28_COMPRESSION_EN(descriptor[6]))
      sim_fault("the image is tiled, is compressed or has levels, which is not simulated");

   const unsigned first_layer = wave->gfx_level >= GFX12 ? read_gfx12_fields(descriptor, &texture)
                                : wave->gfx_level >= GFX10
                                   ? read_gfx10_fields(wave, descriptor, &texture)
                                   : read_gfx8_fields(wave, descriptor, &texture);

   /* GFX12 spaces its slices as if the rows took a multiple of 256 bytes. */
   texture.slice_row_pitch =
      wave->gfx_level >= GFX12 ? align(texture.pitch, 256 / texture.format.size_B) : texture.pitch;

   if (texture.has_layers) {
      texture.va +=
         (uint64_t)first_layer * texture.size[1] * texture.slice_row_pitch * texture.format.size_B;
      texture.size[2] -= first_layer;
   } else if (texture.num_axes < 3) {
      texture.size[2] = 1;
   }

   /* As in Mesa's ac_surface_get_pitch_align. */
   const unsigned alignment_B = wave->gfx_level >= GFX12 ? 128 : wave->gfx_level >= GFX9 ? 256 : 64;
   if (texture.pitch < texture.size[0] || texture.pitch * texture.format.size_B % alignment_B)
      sim_fault("a linear image of width %d cannot have the pitch %u", texture.size[0],
                texture.pitch);

   /* Addrlib widens the rows until this holds (SiLib::HwlGetSizeAdjustmentLinear). */
   if (wave->gfx_level == GFX8 && texture.size[2] > 1 && texture.pitch * texture.size[1] % 64)
      sim_fault("the slices of a linear image are not a multiple of 64 texels");
   return texture;
}

bool
sim_texel_address(const struct sim_texture *texture, const int position[3], uint64_t *va)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      if (position[axis] < 0 || position[axis] >= texture->size[axis])
         return false;
   }

   const uint64_t slice = (uint64_t)position[2] * texture->size[1] * texture->slice_row_pitch;
   const uint64_t row = (uint64_t)position[1] * texture->pitch;
   *va = texture->va + (slice + row + position[0]) * texture->format.size_B;
   return true;
}

/* A result outside the image stands for the border. */
static int
wrap(unsigned mode, int64_t texel, int64_t size)
{
   const int64_t phase = (texel % (2 * size) + 2 * size) % (2 * size);

   switch (mode) {
   case V_008F30_SQ_TEX_WRAP:
      return phase % size;
   case V_008F30_SQ_TEX_MIRROR:
      return MIN2(phase, 2 * size - 1 - phase);
   case V_008F30_SQ_TEX_CLAMP_LAST_TEXEL:
      return CLAMP(texel, 0, size - 1);
   case V_008F30_SQ_TEX_CLAMP_BORDER:
      return CLAMP(texel, -1, size);
   default:
      sim_fault("the sampler has the unknown clamp mode %u", mode);
   }
}

/* Along one axis: the two texels that a sample lies between, and the weight of the second. */
struct taps {
   int texel[2];
   float weight;
};

static struct taps
find_taps(const struct sim_texture *texture, const uint32_t *sampler, unsigned axis, double at)
{
   const unsigned mode = sampler[0] >> 3 * axis & 7;
   const int size = texture->size[axis];

   at = isnan(at) ? 0 : CLAMP(at, -0x1p32, 0x1p32);
   if (axis >= texture->num_axes)
      return (struct taps){{CLAMP(rint(at), 0, size - 1)}};
   if (!G_008F30_FORCE_UNNORMALIZED(sampler[0]))
      at *= size;

   /* A coordinate just short of a texel rounds up to it, unless TRUNC_COORD is set. */
   const double rounded = rint(at * SUBTEXELS) / SUBTEXELS;
   if (G_008F38_XY_MAG_FILTER(sampler[2]) == V_008F38_SQ_TEX_XY_FILTER_POINT)
      return (struct taps){
         {wrap(mode, floor(G_008F30_TRUNC_COORD(sampler[0]) ? at : rounded), size)}};

   const double first = floor(rounded - 0.5);
   return (struct taps){{wrap(mode, first, size), wrap(mode, first + 1, size)},
                        rounded - 0.5 - first};
}

static void
check_sampler(const struct sim_texture *texture, const uint32_t *sampler)
{
   const unsigned filter = G_008F38_XY_MAG_FILTER(sampler[2]);

   if (filter > V_008F38_SQ_TEX_XY_FILTER_BILINEAR ||
       G_008F38_XY_MIN_FILTER(sampler[2]) != filter || G_008F38_Z_FILTER(sampler[2]) ||
       G_008F30_FILTER_MODE(sampler[0]) ||
       G_008F3C_BORDER_COLOR_TYPE(sampler[3]) != V_008F3C_SQ_TEX_BORDER_COLOR_TRANS_BLACK)
      sim_fault("the sampler %08x %08x %08x %08x has a filter or a border that is not simulated",
                sampler[0], sampler[1], sampler[2], sampler[3]);
}

/* Each of the eight corners is one load, for the lanes that give it any weight. The border is
 * zeros, so it adds nothing. Integers are not blended: the last corner stands.
 */
void
sim_sample(struct sim_wave *wave, const struct sim_access *access,
           const struct sim_texture *texture, const uint32_t *sampler, const float coordinates[][3],
           union sim_color *colors)
{
   struct taps taps[SIM_MAX_LANES][3];
   unsigned blended_axes = 0;

   check_sampler(texture, sampler);
   sim_foreach_lane (lane, sim_exec(wave)) {
      for (unsigned axis = 0; axis < 3; axis++) {
         taps[lane][axis] = find_taps(texture, sampler, axis, coordinates[lane][axis]);
         blended_axes |= (taps[lane][axis].weight != 0) << axis;
      }
   }

   for (unsigned corner = 0; corner < 8; corner++) {
      uint64_t va[SIM_MAX_LANES], lanes = 0;
      union sim_color texels[SIM_MAX_LANES];
      float weights[SIM_MAX_LANES];

      sim_foreach_lane (lane, corner & ~blended_axes ? 0 : sim_exec(wave)) {
         int position[3];

         weights[lane] = 1;
         for (unsigned axis = 0; axis < 3; axis++) {
            const bool is_second = corner >> axis & 1;
            position[axis] = taps[lane][axis].texel[is_second];
            weights[lane] *= is_second ? taps[lane][axis].weight : 1 - taps[lane][axis].weight;
         }
         if (weights[lane] && sim_texel_address(texture, position, &va[lane]))
            lanes |= BITFIELD64_BIT(lane);
      }
      if (!lanes)
         continue;

      sim_load_texels(wave, access, &texture->format, lanes, va, texels);
      sim_foreach_lane (lane, lanes) {
         for (unsigned i = 0; i < 4; i++) {
            if (weights[lane] == 1 || texture->format.is_integer)
               colors[lane].u[i] = texels[lane].u[i];
            else
               colors[lane].f[i] += weights[lane] * texels[lane].f[i];
         }
      }
   }
}
