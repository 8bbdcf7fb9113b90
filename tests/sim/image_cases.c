/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The rules for images. The descriptors are written out from the ISA manuals' tables. */

#include "cases.h"

enum {
   TILED = 1,
   ODD_PITCH,
   SHORT_SLICES,
   WRONG_TYPE,
   UNKNOWN_FORMAT,
   NO_WAIT,
};

/* GFX12 takes a list of address registers, and no "unorm" on a load. */
#define IMAGE_MACROS                                                                               \
   ".macro load_texel x, y, dim, d16\n .if gfx >= 12\n"                                            \
   "image_load v1, [v\\x, v\\y], s[12:19] dmask:1 \\dim \\d16\n .else\n"                           \
   "image_load v1, v[\\x:\\y], s[12:19] dmask:1 \\dim unorm \\d16\n .endif\n .endm\n"              \
   ".macro sample x, y, sampler, dim, d16\n .if gfx >= 12\n"                                       \
   "image_sample_lz v1, [v\\x, v\\y], s[12:19], \\sampler dmask:1 \\dim \\d16\n .else\n"           \
   "image_sample_lz v1, v[\\x:\\y], s[12:19], \\sampler dmask:1 \\dim \\d16\n .endif\n .endm\n"

#define WIDTH 4
#define PITCH 64

/* Two rows of one float to a texel, whose descriptor goes to `words`. */
static void
describe(uint32_t *words, uint64_t va, unsigned mistake)
{
   const unsigned type =
      mistake == WRONG_TYPE ? V_008F1C_SQ_RSRC_IMG_2D_ARRAY : V_008F1C_SQ_RSRC_IMG_2D;
   const unsigned linear_mode = gpu.gfx_level == GFX8 ? 8 : 0;

   words[0] = va >> 8;
   words[1] = S_008F14_BASE_ADDRESS_HI(va >> 40);
   words[3] = S_008F1C_DST_SEL_X(V_008F1C_SQ_SEL_X) | S_008F1C_TYPE(type) |
              S_008F1C_SW_MODE(linear_mode + (mistake == TILED));

   if (gpu.gfx_level >= GFX10) {
      const unsigned format = mistake == UNKNOWN_FORMAT ? 0 : V_008F0C_GFX10_FORMAT_32_FLOAT;

      words[1] |=
         S_00A004_WIDTH_LO(WIDTH - 1) |
         (gpu.gfx_level >= GFX12 ? S_00A004_FORMAT_GFX12(format) : S_00A004_FORMAT_GFX10(format));
      words[2] = S_00A008_HEIGHT(1);
      words[4] = mistake == ODD_PITCH ? PITCH : gpu.gfx_level >= GFX12 ? PITCH - 1 : 0;
   } else {
      words[1] |=
         S_008F14_DATA_FORMAT(mistake == UNKNOWN_FORMAT ? 0 : V_008F14_IMG_DATA_FORMAT_32) |
         S_008F14_NUM_FORMAT(V_008F14_IMG_NUM_FORMAT_FLOAT);
      words[2] = S_008F18_WIDTH(WIDTH - 1) | S_008F18_HEIGHT(1);
      words[4] = S_008F20_PITCH(PITCH - 1 + (mistake == ODD_PITCH));
   }

   if (mistake == SHORT_SLICES) {
      words[3] = (words[3] & C_008F1C_TYPE) | S_008F1C_TYPE(V_008F1C_SQ_RSRC_IMG_3D);
      words[4] = S_008F20_PITCH(16 - 1) | S_008F20_DEPTH(1);
   }
}

/* A load inside and one outside, and then a point sample just short of the second texel, with and
 * without TRUNC_COORD.
 */
static void
texels(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create(), *image = page_create();
   struct buffer *descriptors = page_create();
   const char *dim = gpu.gfx_level >= GFX10 ? "dim:SQ_RSRC_IMG_2D" : "";

   for (unsigned i = 0; i < 2 * PITCH; i++)
      image->map[i] = 100 + i;
   describe(descriptors->map, image->va, mistake);
   descriptors->map[8] = S_008F30_FORCE_UNNORMALIZED(1);
   descriptors->map[12] = S_008F30_FORCE_UNNORMALIZED(1) | S_008F30_TRUNC_COORD(1);

   LAUNCH(cs,
          assemble(IMAGE_MACROS "s_load_dwordx16 s[12:27], s[2:3], 0\n wait\n"
                                "v_mov_b32 v2, 3\n v_mov_b32 v3, 1\n"
                                "load_texel 2, 3, %s\n store v1, 0, 0\n"
                                "v_mov_b32 v2, 4\n"
                                "load_texel 2, 3, %s\n store v1, 0, 1\n"
                                "v_mov_b32 v2, 0x%x\n v_mov_b32 v3, 0.5\n"
                                "sample 2, 3, s[20:23], %s\n store v1, 0, 2\n"
                                "sample 2, 3, s[24:27], %s\n store v1, 0, 3",
                   dim, dim, 0x3f7fffff, dim, dim),
          {out->va, descriptors->va});
   run(cs);
   CHECK_EQUAL(out->map[0], 100 + PITCH + 3);
   CHECK_EQUAL(out->map[1], 0);
   CHECK_EQUAL(out->map[2], 101);
   CHECK_EQUAL(out->map[3], 100);
}

/* Runs code that has the image in s[12:19], a point sampler in s[20:23], the places of the two
 * texels in v[2:3] and v[4:5], and the image's type in \dim. Returns v1.
 */
static uint32_t
run_on_image(uint32_t first_texel, uint32_t second_texel, const char *code)
{
   struct buffer *cs = page_create(), *out = page_create(), *image = page_create();
   struct buffer *descriptors = page_create();

   image->map[0] = first_texel;
   image->map[1] = second_texel;
   describe(descriptors->map, image->va, 0);
   descriptors->map[8] = S_008F30_FORCE_UNNORMALIZED(1);

   LAUNCH(cs,
          assemble(IMAGE_MACROS "s_load_dwordx16 s[12:27], s[2:3], 0\n wait\n"
                                "v_mov_b32 v1, 0\n v_mov_b32 v2, 0\n v_mov_b32 v3, 0\n"
                                "v_mov_b32 v4, 1.0\n v_mov_b32 v5, 0\n"
                                ".macro code dim\n %s\n .endm\n code %s\n store v1, 0, 0",
                   code, gpu.gfx_level >= GFX10 ? "dim:SQ_RSRC_IMG_2D" : ""),
          {out->va, descriptors->va});
   run(cs);
   return out->map[0];
}

#define LOAD_FIRST    "load_texel 2, 3, \\dim"
#define SAMPLE_FIRST  "sample 2, 3, s[20:23], \\dim"
#define SAMPLE_SECOND "sample 4, 5, s[20:23], \\dim"

#define IN_TURN(first, second) (mistake ? first "\n" second : first "\n wait\n" second)

static void
sample_behind_a_load(unsigned mistake)
{
   CHECK_EQUAL(run_on_image(10, 11, IN_TURN(LOAD_FIRST, SAMPLE_SECOND)), 11);
}

static void
load_behind_a_sample(unsigned mistake)
{
   CHECK_EQUAL(run_on_image(10, 11, IN_TURN(SAMPLE_SECOND, LOAD_FIRST)), 10);
}

/* Before GFX11.5 samples keep their order, and need no wait. */
static void
sample_behind_a_sample(unsigned mistake)
{
   mistake |= gpu.gfx_level < GFX11_5;
   CHECK_EQUAL(run_on_image(10, 11, IN_TURN(SAMPLE_FIRST, SAMPLE_SECOND)), 11);
}

/* The texels are 1.0009 and 70000, whose nearest halves are 0x3c01 and infinity. */
static void
d16_truncates(UNUSED unsigned mistake)
{
   CHECK_EQUAL(run_on_image(0x3f801d7e, 0x4788b800, LOAD_FIRST ", d16"), 0x3c00);
   CHECK_EQUAL(run_on_image(0x3f801d7e, 0x4788b800, SAMPLE_SECOND ", d16"), 0x7bff);
}

/* GFX12 counts samples by themselves. */
static void
counter_of_samples(unsigned mistake)
{
   CHECK_EQUAL(run_on_image(10, 11,
                            mistake ? SAMPLE_SECOND "\n s_wait_loadcnt 0\n v_mov_b32 v1, v1"
                                    : SAMPLE_SECOND "\n s_wait_samplecnt 0\n v_mov_b32 v1, v1"),
               11);
}

/* In an array on GFX12, rows are 128 bytes apart and slices as if they were 256. A store repeats
 * its first component in the channels that it has none for. The last address is in v0, which
 * LLVM 19 does not disassemble by itself.
 */
static void
gfx12_layers(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *image = page_create(), *descriptor = page_create();
   uint32_t *words = descriptor->map;

   describe(words, image->va, WRONG_TYPE);
   words[1] =
      (words[1] & C_00A004_FORMAT_GFX12) | S_00A004_FORMAT_GFX12(V_008F0C_GFX11_FORMAT_32_32_UINT);
   words[3] |= S_008F1C_DST_SEL_Y(V_008F1C_SQ_SEL_Y);
   words[4] = S_00A010_DEPTH_GFX12(1);

   LAUNCH(cs,
          assemble("s_load_dwordx8 s[12:19], s[0:1], 0\n wait\n v_mov_b32 v1, 7\n v_mov_b32 v2, 1\n"
                   "v_mov_b32 v0, 1\n"
                   "image_store v1, [v2, v2, v0], s[12:19] dmask:1 dim:SQ_RSRC_IMG_2D_ARRAY"),
          {descriptor->va});
   run(cs);
   CHECK_EQUAL(image->map[(2 * 256 + 128 + 8) / 4], 7);
   CHECK_EQUAL(image->map[(2 * 256 + 128 + 12) / 4], 7);
}

#define OUT_OF_ORDER "v1 may be loaded out of order"

const struct test_case image_cases[] = {
   CASE(texels),
   MISTAKE(texels, TILED, "the image is tiled"),
   MISTAKE(texels, ODD_PITCH, "cannot have the pitch 65", .last_level = GFX9),
   MISTAKE(texels, ODD_PITCH, "cannot have the pitch 65", .first_level = GFX10_3),
   MISTAKE(texels, SHORT_SLICES, "not a multiple of 64 texels", .last_level = GFX8),
   MISTAKE(texels, WRONG_TYPE, "not for an image of type 13"),
   MISTAKE(texels, UNKNOWN_FORMAT, "unknown format"),
   CASE(sample_behind_a_load),
   MISTAKE(sample_behind_a_load, NO_WAIT, OUT_OF_ORDER, .gfx12_report = "no s_wait_loadcnt"),
   CASE(load_behind_a_sample),
   MISTAKE(load_behind_a_sample, NO_WAIT, OUT_OF_ORDER, .gfx12_report = "no s_wait_samplecnt"),
   CASE(sample_behind_a_sample),
   MISTAKE(sample_behind_a_sample, NO_WAIT, OUT_OF_ORDER, .first_level = GFX11_5),
   CASE(d16_truncates),
   CASE(counter_of_samples, .first_level = GFX12),
   MISTAKE(counter_of_samples, NO_WAIT, "no s_wait_samplecnt", .first_level = GFX12),
   CASE(gfx12_layers, .first_level = GFX12),
   {0},
};
