/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The command processor's loop: fetching packets, waiting for the shaders, and what it can see. */

#include "sim_engine.h"

/* As ac_query_gpu_info sets ib_alignment and ib_pad_dw_mask for both kinds of ring. */
#define IB_ALIGNMENT_B 256
#define IB_PADDING_DW  8

void
sim_cp_jump(struct sim_engine *engine, uint64_t va, uint32_t size_dw)
{
   if (va % IB_ALIGNMENT_B) {
      sim_fault("the command buffer at 0x%" PRIx64 " is not aligned to %u bytes", va,
                IB_ALIGNMENT_B);
   }
   if (!size_dw || size_dw % IB_PADDING_DW || size_dw != G_3F2_IB_SIZE(size_dw)) {
      sim_fault("the command buffer at 0x%" PRIx64 " has %u dwords, which is not a positive "
                "multiple of %u below 2^20",
                va, size_dw, IB_PADDING_DW);
   }

   /* All of it may be fetched, whatever is skipped. */
   const uint64_t end_va = va + size_dw * 4;
   sim_translate(&engine->memory, end_va - 4, AMDGPU_VM_PAGE_READABLE);
   engine->cp.ib = (struct sim_ib_cursor){va, end_va};
}

/* The CP reads ahead of what it executes (PAL, ComputeCmdBuffer::CmdExecuteIndirectCmds), and
 * on GFX8 and GFX12 it reads memory and not L2 (Mesa, si_memory_barrier). A packet that asks to
 * read through L2 leaves SIM_IN_L2 out of the hazards.
 */
void
sim_cp_check_visible(struct sim_engine *engine, uint64_t va, uint32_t hazards)
{
   if (!sim_cp_uses_l2(engine->chip, !(hazards & 1u << SIM_IN_L2)) &&
       sim_is_hidden(&engine->memory, va, SIM_IN_L2)) {
      sim_fault("the command processor reads 0x%" PRIx64 ", whose new value is still in L2: "
                "this generation needs a write-back first",
                va);
   }
   if (hazards & 1u << SIM_READ_AHEAD && sim_is_hidden(&engine->memory, va, SIM_READ_AHEAD)) {
      sim_fault("the command processor may have read 0x%" PRIx64 " before it was written: "
                "no %s came after the write had finished",
                va, engine->graphics ? "PFP_SYNC_ME or REWIND" : "REWIND");
   }
}

/* A compute ring sees its own writes in any buffer that it has yet to enter, which
 * radv_amdgpu_cs_chain_dgc_ib relies on. The graphics ring fetches in one engine (PFP) and writes
 * in another (ME).
 */
void
sim_cp_write(struct sim_engine *engine, uint64_t va, const void *data, unsigned size_B, bool to_l2)
{
   const struct sim_ib_cursor *ib = &engine->cp.ib;
   const uint64_t start = va & SIM_VA_MASK;
   const bool read_ahead = engine->graphics || (start < (ib->end_va & SIM_VA_MASK) &&
                                                (ib->va & SIM_VA_MASK) < start + size_B);

   if (va % 4)
      sim_fault("the address 0x%" PRIx64 " is not aligned to a dword", va);
   sim_memory_write(&engine->memory, va, data, size_B,
                    read_ahead << SIM_READ_AHEAD | to_l2 << SIM_IN_L2);
}

static void
send_eop_event(struct sim_engine *engine, struct sim_eop_event event)
{
   struct sim_address_space *space = engine->memory.space;

   sim_engine_operate_caches(engine, event.cache_ops);
   if (event.is_fence) {
      sim_engine_signal_oldest(engine);
      return;
   }

   if (event.data_sel == EOP_DATA_SEL_TIMESTAMP)
      event.data = sim_timestamp(&engine->shaders.timer);
   if (event.data_sel != EOP_DATA_SEL_DISCARD) {
      engine->memory.space = &event.submission->space;
      sim_cp_write(engine, event.va, &event.data,
                   event.data_sel == EOP_DATA_SEL_VALUE_32BIT ? 4 : 8, event.to_l2);
      engine->memory.space = space;
   }
}

static void
send_eop_events(struct sim_engine *engine)
{
   struct util_dynarray *events = &engine->cp.eop_events;

   while (events->size) {
      const struct sim_eop_event *first = events->data;
      if (!sim_cores_finished(&engine->cores, first->after_dispatch))
         return;

      const struct sim_eop_event event = *first;
      events->size -= sizeof(event);
      memmove(events->data, first + 1, events->size);
      send_eop_event(engine, event);
   }
}

void
sim_cp_queue_eop_event(struct sim_engine *engine, struct sim_eop_event event)
{
   event.submission = sim_current_submission(engine);
   event.after_dispatch = engine->cores.last_dispatch_id;
   util_dynarray_append(&engine->cp.eop_events, struct sim_eop_event, event);
   send_eop_events(engine);
}

/* Lets the shaders run a little. Returns false if they are idle, or the job must stop. */
bool
sim_cp_step_shaders(struct sim_engine *engine)
{
   if (sim_engine_must_stop(engine))
      return false;

   const bool busy = sim_cores_step(engine);
   send_eop_events(engine);
   return busy;
}

void
sim_cp_wait_idle(struct sim_engine *engine)
{
   while (sim_cp_step_shaders(engine))
      ;
}

static void
fetch(struct sim_engine *engine, unsigned first_dw, unsigned end_dw)
{
   struct sim_cp *cp = &engine->cp;
   const uint64_t va = cp->packet_va + first_dw * 4;

   sim_memory_fetch(&engine->memory, va, &cp->packet[first_dw], end_dw - first_dw);
   for (unsigned i = first_dw; i < end_dw; i++)
      sim_cp_check_visible(engine, cp->packet_va + i * 4, SIM_CP_HAZARDS);
}

static void
run_packet(struct sim_engine *engine)
{
   struct sim_cp *cp = &engine->cp;

   cp->packet_va = cp->ib.va;
   fetch(engine, 0, 1);

   const uint32_t header = cp->packet[0];
   if (PKT_TYPE_G(header) != 3) {
      sim_fault("0x%08x is not the header of a type 3 packet%s", header,
                header == SIM_POISON ? ": this memory was never written" : "");
   }

   const bool nop = PKT3_IT_OPCODE_G(header) == PKT3_NOP;
   const unsigned size_dw = nop && PKT_COUNT_G(header) == 0x3fff ? 1 : PKT_COUNT_G(header) + 2;
   cp->ib.va += size_dw * 4;
   if (cp->ib.va > cp->ib.end_va)
      sim_fault("the packet runs past the end of its command buffer");

   engine->shaders.timer.ns += SIM_PACKET_NS;
   if (!nop) {
      fetch(engine, 1, size_dw);
      sim_execute_packet(engine);
   }
}

void
sim_cp_run(struct sim_engine *engine)
{
   struct sim_cp *cp = &engine->cp;

   /* Another process may have used the ring since the last job. */
   BITSET_ZERO(cp->sh_regs_set);
   cp->indirect_base = 0;
   cp->caller.end_va = 0;
   engine->memory.job++;
   sim_end_hazard(&engine->memory, SIM_READ_AHEAD);

   util_dynarray_foreach (&sim_current_submission(engine)->ibs, struct sim_ib, ib) {
      if (sim_engine_must_stop(engine))
         break;
      cp->packet_va = 0;
      cp->drop_countdown = 0;

      /* From GFX10 the start of a buffer invalidates these by itself (si_begin_new_gfx_cs). */
      if (engine->chip->gfx_level >= GFX10)
         sim_engine_operate_caches(engine, SIM_INVALIDATE_ABOVE_L2);
      sim_cp_jump(engine, ib->va, ib->size_dw);

      while (cp->ib.va < cp->ib.end_va && !sim_engine_must_stop(engine)) {
         run_packet(engine);
         if (cp->ib.va == cp->ib.end_va && cp->caller.end_va) {
            cp->ib = cp->caller;
            cp->caller.end_va = 0;
         }
      }
   }
}
