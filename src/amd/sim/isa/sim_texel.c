/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_texel.h"

#include <math.h>

#include "util/format/u_format.h"
#include "util/half_float.h"

#define FORMAT(data, number, layout)                                                               \
   {V_008F14_IMG_DATA_FORMAT_##data | V_008F14_IMG_NUM_FORMAT_##number << 8,                       \
    V_008F0C_GFX10_FORMAT_##data##_##number, V_008F0C_GFX11_FORMAT_##data##_##number,              \
    PIPE_FORMAT_##layout##_##number}

#define WIDTHS(n, number)                                                                          \
   FORMAT(n, number, R##n), FORMAT(n##_##n, number, R##n##G##n),                                   \
      FORMAT(n##_##n##_##n##_##n, number, R##n##G##n##B##n##A##n)

/* Buffers number these as images do. */
static const struct {
   uint16_t gfx8, gfx10, gfx11;
   enum pipe_format layout;
} formats[] = {
   WIDTHS(8, UNORM),
   WIDTHS(8, SNORM),
   WIDTHS(8, UINT),
   WIDTHS(8, SINT),
   WIDTHS(16, UNORM),
   WIDTHS(16, SNORM),
   WIDTHS(16, UINT),
   WIDTHS(16, SINT),
   WIDTHS(16, FLOAT),
   WIDTHS(32, UINT),
   WIDTHS(32, SINT),
   WIDTHS(32, FLOAT),
   FORMAT(8_8_8_8, SRGB, R8G8B8A8),

   /* These names start from the top bit, and Mesa's from the bottom (ac_translate_tex_dataformat).
    */
   FORMAT(5_6_5, UNORM, R5G6B5),
   FORMAT(1_5_5_5, UNORM, R5G5B5A1),
   FORMAT(2_10_10_10, UNORM, R10G10B10A2),
};

struct sim_format
sim_find_format(enum amd_gfx_level gfx_level, unsigned code, uint32_t selects)
{
   for (unsigned i = 0; i < ARRAY_SIZE(formats); i++) {
      if (code != (gfx_level >= GFX11   ? formats[i].gfx11
                   : gfx_level >= GFX10 ? formats[i].gfx10
                                        : formats[i].gfx8))
         continue;

      return (struct sim_format){
         .layout = formats[i].layout,
         .size_B = util_format_get_blocksize(formats[i].layout),
         .is_integer = util_format_is_pure_integer(formats[i].layout),
         .select = {G_008F0C_DST_SEL_X(selects), G_008F0C_DST_SEL_Y(selects),
                    G_008F0C_DST_SEL_Z(selects), G_008F0C_DST_SEL_W(selects)},
      };
   }
   sim_fault("the descriptor has the unknown format 0x%x", code);
}

void
sim_load_texels(struct sim_wave *wave, const struct sim_access *access,
                const struct sim_format *format, uint64_t lanes, const uint64_t *va,
                union sim_color *colors)
{
   struct sim_access sized = *access;
   alignas(16) uint8_t texels[SIM_MAX_LANES][SIM_MAX_TEXEL_B];

   sized.size_B = format->size_B;
   sim_access_bytes(wave, &sized, lanes, va, texels);
   sim_foreach_lane (lane, lanes)
      util_format_unpack_rgba(format->layout, &colors[lane], texels[lane], 1);
}

/* Where the Nth of an instruction's components is. GFX8 gives each half a VGPR to itself. */
static void *
find_component(struct sim_wave *wave, const struct sim_typed_access *typed, unsigned n,
               unsigned lane)
{
   const bool is_packed = typed->has_half_data && wave->gfx_level >= GFX9;
   uint8_t *reg = (uint8_t *)&wave->vgprs[typed->access.dst + (is_packed ? n / 2 : n)][lane];

   return is_packed ? reg + n % 2 * sizeof(uint16_t) : reg;
}

/* A D16 instruction truncates 32-bit floats, and rounds all other formats to nearest even. The
 * RDNA 3 manuals say so of buffers ("D16 Instructions"), and no manual says otherwise of images.
 */
static uint16_t
to_half(const struct sim_format *format, float value)
{
   return util_format_description(format->layout)->channel[0].size == 32
             ? _mesa_float_to_float16_rtz(value)
             : _mesa_float_to_half(value);
}

void
sim_return_texels(struct sim_wave *wave, const struct sim_typed_access *typed,
                  const struct sim_format *format, const union sim_color *colors)
{
   const uint32_t one = format->is_integer ? 1 : fui(1.0f);
   unsigned n = 0;

   u_foreach_bit (component, typed->components) {
      const unsigned select = format->select[component];

      sim_foreach_lane (lane, sim_exec(wave)) {
         uint32_t value = select >= V_008F0C_SQ_SEL_X   ? colors[lane].u[select - V_008F0C_SQ_SEL_X]
                          : select == V_008F0C_SQ_SEL_1 ? one
                                                        : 0;

         if (typed->has_half_data && !format->is_integer)
            value = to_half(format, uif(value));
         memcpy(find_component(wave, typed, n, lane), &value, typed->has_half_data ? 2 : 4);
      }
      n++;
   }
}

static uint32_t
read_component(struct sim_wave *wave, const struct sim_typed_access *typed,
               const struct sim_format *format, unsigned n, unsigned lane)
{
   uint32_t value = 0;

   memcpy(&value, find_component(wave, typed, n, lane), typed->has_half_data ? 2 : 4);
   if (!typed->has_half_data || util_format_is_pure_uint(format->layout))
      return value;
   return format->is_integer ? (uint32_t)(int16_t)value : fui(_mesa_half_to_float(value));
}

/* A store applies DST_SEL backwards. A channel that it has no component for gets zero, or on GFX12
 * the first component ("Data VGPRs" in the RDNA 4 manual).
 */
static void
store_texels(struct sim_wave *wave, const struct sim_typed_access *typed,
             const struct sim_format *format, uint64_t lanes, const uint64_t *va)
{
   const bool is_normalised = !format->is_integer && !util_format_is_float(format->layout);
   const bool repeats_x = wave->gfx_level >= GFX12 && typed->components & 1;
   struct sim_access sized = typed->access;
   alignas(16) uint8_t texels[SIM_MAX_LANES][SIM_MAX_TEXEL_B];

   if (util_format_is_srgb(format->layout))
      sim_fault("a store cannot convert to sRGB");

   sim_foreach_lane (lane, lanes) {
      union sim_color color = {0};
      unsigned n = 0;

      u_foreach_bit (component, repeats_x ? 0xf : typed->components) {
         const bool is_given = typed->components >> component & 1;
         const uint32_t value = read_component(wave, typed, format, is_given ? n++ : 0, lane);

         if (format->select[component] >= V_008F0C_SQ_SEL_X &&
             !(is_normalised && isnan(uif(value))))
            color.u[format->select[component] - V_008F0C_SQ_SEL_X] = value;
      }
      util_format_pack_rgba(format->layout, texels[lane], &color, 1);
   }

   sized.size_B = format->size_B;
   sim_access_bytes(wave, &sized, lanes, va, texels);
}

void
sim_move_texels(struct sim_wave *wave, const struct sim_typed_access *typed,
                const struct sim_format *format, uint64_t lanes, const uint64_t *va)
{
   union sim_color colors[SIM_MAX_LANES] = {0};

   if (typed->access.kind == SIM_STORE) {
      store_texels(wave, typed, format, lanes, va);
   } else {
      sim_load_texels(wave, &typed->access, format, lanes, va, colors);
      sim_return_texels(wave, typed, format, colors);
   }
}
