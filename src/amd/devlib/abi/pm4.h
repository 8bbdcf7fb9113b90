/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The command buffers that the driver prepares and the scheduler completes. */

#pragma once

#include "dispatch.h"

/* An INDIRECT_BUFFER packet that continues in another command buffer. */
struct devenq_pm4_chain {
   uint32_t header, address_lo, address_hi, control;
};

/* The command buffer that launches one dispatch. The host prepares one for each
 * block, and the scheduler copies it and completes the fields marked *.
 */
struct devenq_pm4_launch {
   uint32_t set_program[2], program;
   uint32_t set_rsrc[2], rsrc1, rsrc2;      /* * the local memory in rsrc2 */
   uint32_t set_rsrc3[2], rsrc3;            /* a NOP before GFX10 */
   uint32_t set_limits[2], limits;          /* * */
   uint32_t set_lanes[2], lanes;            /* * */
   uint32_t set_args[2], args_lo, args_hi;  /* * */
   uint32_t dispatch, groups[3], initiator; /* * groups[0] */
   uint32_t nop[3];
   struct devenq_pm4_chain chain; /* * */
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_pm4_launch, 128);
DEVENQ_ASSERT_OFFSET(devenq_pm4_launch, dispatch, 80);
DEVENQ_ASSERT_OFFSET(devenq_pm4_launch, chain, 112);

#define DEVENQ_PM4_WAVE32          (1u << 15) /* in the initiator */
#define DEVENQ_PM4_LOCAL_SHIFT     15
#define DEVENQ_PM4_LOCAL_GRANULE_B 512

/* The host writes this. */
struct devenq_pm4 {
   /* This leads to the launch in slot 0. Each of the others is launch_B further on. */
   struct devenq_pm4_chain to_launch;

   struct devenq_pm4_chain exits[DEVENQ_NUM_EXITS];

   uint32_t limits[DEVENQ_NUM_SHAPES];
   uint32_t skip_launch; /* the header of a NOP that covers all before `chain` */
   uint32_t launch_B;
   DEVENQ_PTR(struct devenq_pm4_launch) templates;
};
DEVENQ_ASSERT_SIZE(devenq_pm4, 168);
