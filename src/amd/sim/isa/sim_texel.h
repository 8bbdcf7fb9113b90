/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The formats of images and typed buffers. "Data Formats" in the ISA manuals. */

#ifndef SIM_TEXEL_H
#define SIM_TEXEL_H

#include "util/format/u_formats.h"

#include "sim_access.h"

/* Four components as VGPRs hold them: floats, unless the format is of integers. */
union sim_color {
   float f[4];
   uint32_t u[4];
};

struct sim_format {
   enum pipe_format layout; /* of the channels in memory, before DST_SEL */
   unsigned size_B;
   bool is_integer;
   uint8_t select[4]; /* DST_SEL */
};

/* `code` is FORMAT from GFX10, and before that DATA_FORMAT with NUM_FORMAT from bit 8. `selects`
 * is the descriptor's fourth word. A format that is not simulated is reported.
 */
struct sim_format sim_find_format(enum amd_gfx_level gfx_level, unsigned code, uint32_t selects);

/* Loads and converts a texel for each lane. `colors` is left alone for the other lanes. */
void sim_load_texels(struct sim_wave *wave, const struct sim_access *access,
                     const struct sim_format *format, uint64_t lanes, const uint64_t *va,
                     union sim_color *colors);

/* Applies DST_SEL, and gives each active lane the components that the instruction asks for. */
void sim_return_texels(struct sim_wave *wave, const struct sim_typed_access *typed,
                       const struct sim_format *format, const union sim_color *colors);

/* A whole load or store. The active lanes that are not in `lanes` load zeros, or store nothing. */
void sim_move_texels(struct sim_wave *wave, const struct sim_typed_access *typed,
                     const struct sim_format *format, uint64_t lanes, const uint64_t *va);

#endif
