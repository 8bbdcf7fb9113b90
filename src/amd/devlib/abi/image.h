/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What an image argument points to, and what a sampler's value means. */

#pragma once

#include "types.h"

/* A sampler is its CLK_* bits. The low four hold its kind of coordinates and its addressing. */
#define DEVENQ_SAMPLER_NORMALISED    0x01
#define DEVENQ_SAMPLER_ADDRESS_SHIFT 1
#define DEVENQ_SAMPLER_NEAREST       0x10
#define DEVENQ_SAMPLER_LINEAR        0x20
#define DEVENQ_SAMPLER_MODES         10

struct devenq_image_record {
   uint32_t descriptor[8]; /* that of a buffer is the first four words */
   uint32_t size[3];       /* the last is the depth, or the number of layers */
   uint32_t channel_order, channel_type;
   uint32_t padding[3];

   /* Descriptors differ between chips, so a program cannot hold those of its own samplers. */
   uint32_t samplers[2][DEVENQ_SAMPLER_MODES][4]; /* nearest, and then linear */

   /* A grey image reads one channel into several components, so stores need to be told which. */
   uint32_t store_descriptor[8];
};
