/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The rules for images. The descriptors are written out from the ISA manuals' tables. */

#include "cases.h"

enum {
   TILED = 1,
   ODD_PITCH,
   WRONG_TYPE,
   UNKNOWN_FORMAT,
};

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
      words[1] |=
         S_00A004_FORMAT_GFX10(mistake == UNKNOWN_FORMAT ? 0 : V_008F0C_GFX10_FORMAT_32_FLOAT) |
         S_00A004_WIDTH_LO(WIDTH - 1);
      words[2] = S_00A008_HEIGHT(1);
      words[4] = mistake == ODD_PITCH ? PITCH : 0;
   } else {
      words[1] |=
         S_008F14_DATA_FORMAT(mistake == UNKNOWN_FORMAT ? 0 : V_008F14_IMG_DATA_FORMAT_32) |
         S_008F14_NUM_FORMAT(V_008F14_IMG_NUM_FORMAT_FLOAT);
      words[2] = S_008F18_WIDTH(WIDTH - 1) | S_008F18_HEIGHT(1);
      words[4] = S_008F20_PITCH(PITCH - 1 + (mistake == ODD_PITCH));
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
          assemble("s_load_dwordx16 s[12:27], s[2:3], 0\n wait\n"
                   "v_mov_b32 v2, 3\n v_mov_b32 v3, 1\n"
                   "image_load v1, v[2:3], s[12:19] dmask:1 %s unorm\n store v1, 0, 0\n"
                   "v_mov_b32 v2, 4\n"
                   "image_load v1, v[2:3], s[12:19] dmask:1 %s unorm\n store v1, 0, 1\n"
                   "v_mov_b32 v2, 0x%x\n v_mov_b32 v3, 0.5\n"
                   "image_sample_lz v1, v[2:3], s[12:19], s[20:23] dmask:1 %s\n store v1, 0, 2\n"
                   "image_sample_lz v1, v[2:3], s[12:19], s[24:27] dmask:1 %s\n store v1, 0, 3",
                   dim, dim, 0x3f7fffff, dim, dim),
          {out->va, descriptors->va});
   run(cs);
   CHECK_EQUAL(out->map[0], 100 + PITCH + 3);
   CHECK_EQUAL(out->map[1], 0);
   CHECK_EQUAL(out->map[2], 101);
   CHECK_EQUAL(out->map[3], 100);
}

const struct test_case image_cases[] = {
   CASE(texels),
   MISTAKE(texels, TILED, "the image is tiled"),
   MISTAKE(texels, ODD_PITCH, "cannot have the pitch 65", .last_level = GFX9),
   MISTAKE(texels, ODD_PITCH, "cannot have the pitch 65", .first_level = GFX10_3),
   MISTAKE(texels, WRONG_TYPE, "not for an image of type 13"),
   MISTAKE(texels, UNKNOWN_FORMAT, "unknown format"),
   {0},
};
