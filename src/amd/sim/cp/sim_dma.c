/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* DMA_DATA. The CP hands a transfer to its DMA engine and goes on, unless the packet has CP_SYNC
 * (Mesa's si_cp_dma.c). Transfers take effect in order, and as late as they may.
 */

#include "sim_engine.h"

struct transfer {
   uint64_t src; /* an address, or the value to fill with */
   uint64_t dst;
   uint32_t size_B;
   unsigned src_sel, dst_sel;

   uint64_t packet_va;
   uint64_t dispatch_before;
   /* Whether a later transfer has RAW_WAIT, so that those from there on may read this one. */
   bool awaited;
};

static void
perform(struct sim_engine *engine, const struct transfer *transfer)
{
   const bool to_l2 = transfer->dst_sel == V_501_DST_ADDR_TC_L2;
   const bool reads_past_l2 =
      transfer->src_sel != V_501_DATA &&
      !sim_cp_uses_l2(engine->chip, transfer->src_sel == V_501_SRC_ADDR_TC_L2);
   uint32_t chunk[SIM_PAGE_B / 4];

   for (unsigned done = 0, step; done < transfer->size_B; done += step) {
      step = MIN2(transfer->size_B - done, sizeof(chunk));

      if (transfer->src_sel == V_501_DATA)
         sim_fill(chunk, transfer->src, DIV_ROUND_UP(step, 4));
      else
         sim_memory_read(&engine->memory, transfer->src + done, chunk, step);

      for (unsigned i = 0; reads_past_l2 && i < step; i += 4)
         sim_cp_check_visible(engine, transfer->src + done + i, 1u << SIM_IN_L2);

      sim_memory_write(&engine->memory, transfer->dst + done, chunk, step,
                       to_l2 ? SIM_CP_HAZARDS : 1u << SIM_READ_AHEAD);
   }
}

void
sim_dma_finish(struct sim_engine *engine)
{
   util_dynarray_foreach (&engine->cp.transfers, struct transfer, transfer) {
      /* A dispatch that did not wait for the transfer gets ahead of it. */
      if (transfer->dispatch_before != engine->cores.last_dispatch_id)
         sim_cp_wait_idle(engine);
      perform(engine, transfer);
   }
   util_dynarray_clear(&engine->cp.transfers);
}

/* The kernel driver's fence does not wait for the DMA engine (si_flush_gfx_cs). */
void
sim_dma_check_idle(struct sim_engine *engine)
{
   const struct transfer *first = engine->cp.transfers.data;

   if (engine->cp.transfers.size) {
      sim_fault("the job ends, and no CP_SYNC has waited for the DMA_DATA at 0x%" PRIx64,
                first->packet_va);
   }
}

static void
check_source_is_ready(struct sim_engine *engine, const struct transfer *reader, bool raw_wait)
{
   const uint64_t src = reader->src & SIM_VA_MASK;

   util_dynarray_foreach (&engine->cp.transfers, struct transfer, writer) {
      const uint64_t dst = writer->dst & SIM_VA_MASK;

      writer->awaited |= raw_wait;
      if (!writer->awaited && reader->src_sel != V_501_DATA && src < dst + writer->size_B &&
          dst < src + reader->size_B) {
         sim_fault("the transfer reads what the DMA_DATA at 0x%" PRIx64 " writes, without RAW_WAIT",
                   writer->packet_va);
      }
   }
}

/* A prefetch changes nothing, but it faults like any read. */
static void
prefetch(struct sim_engine *engine, const struct transfer *transfer)
{
   for (uint64_t va = transfer->src; va - transfer->src < transfer->size_B;) {
      const struct sim_range *range = sim_find_range(&engine->memory, va, AMDGPU_VM_PAGE_READABLE);
      va += range->va + range->size_B - (va & SIM_VA_MASK);
   }
}

void
sim_dma_data(struct sim_engine *engine, const uint32_t *body)
{
   const struct transfer transfer = {
      .src = sim_qword(&body[1]),
      .dst = sim_qword(&body[3]),
      .size_B = engine->chip->gfx_level >= GFX9 ? G_415_BYTE_COUNT_GFX9(body[5])
                                                : G_415_BYTE_COUNT_GFX6(body[5]),
      .src_sel = G_501_SRC_SEL(body[0]),
      .dst_sel = G_501_DST_SEL(body[0]),
      .packet_va = engine->cp.packet_va,
      .dispatch_before = engine->cores.last_dispatch_id,
   };
   const bool reads = transfer.src_sel != V_501_DATA;

   if (transfer.src_sel == V_501_GDS || transfer.dst_sel == V_501_GDS || G_415_SAS(body[5]) ||
       G_415_DAS(body[5]))
      sim_fault("DMA to or from GDS or registers is not simulated");

   /* Before GFX9, a prefetch is a copy onto itself (si_cp_dma_prefetch). */
   if (reads && (transfer.dst_sel == V_501_NOWHERE || transfer.src == transfer.dst)) {
      prefetch(engine, &transfer);
   } else if (transfer.size_B && transfer.dst_sel != V_501_NOWHERE) {
      check_source_is_ready(engine, &transfer, G_415_RAW_WAIT(body[5]));
      util_dynarray_append(&engine->cp.transfers, struct transfer, transfer);
   }

   if (G_501_CP_SYNC(body[0]))
      sim_dma_finish(engine);
}
