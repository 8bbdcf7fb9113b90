/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The command stream that runs a tree without the host. Each box is a command
 * buffer, and each arrow an INDIRECT_BUFFER packet that chains:
 *
 *   context's        loop (host)            slots (scheduler)            yield (host)
 *  +---------+    +----------------+    +----------+    +----------+     +---------+
 *  | root    |    | barrier        |    | set up   |    | set up   | --> | barrier |
 *  | scratch | -> | scheduler      | -> | dispatch | -> | dispatch |     +---------+
 *  +---------+    | barrier        |    +----------+    +----------+
 *                 | REWIND         |      |   |   ^           |
 *                 +----------------+ <----|---|---|-----------+
 *                                         |   v   |
 *                                         |  +----------+
 *                                         |  | barrier  |  relay (host)
 *                                         |  | REWIND   |
 *                                         v  +----------+
 *                                    done (host) -> the context's next commands
 *
 * The last slot of a round goes back to the loop or, when the job has used its time,
 * to the yield. That ends the submission, and so skips whatever the context recorded
 * behind the tree. A round that has nothing to launch goes on to that.
 *
 * A small round goes to a relay instead, which leads to a slot that the round's last
 * wave may have filled (devlib/scheduler/relay.cl). If it has not, that slot leads to
 * a copy of the loop that lacks the first barrier.
 *
 * The safe mode has no loop. A submission goes through the slots that the last one's
 * scheduler wrote, comes back through `done`, and runs the scheduler again.
 *
 * Precedents:
 * - Chaining into commands that a shader wrote: radv_amdgpu_cs_chain_dgc_ib() in
 *   RADV, which also writes L2 back first on GFX8, and comes back through a last
 *   packet that is patched to lead to the next chunk. PAL does the same on the
 *   graphics ring, in GfxCmdStream::ExecuteGeneratedCommands().
 * - Idle, cache operation, REWIND before that on the compute ring:
 *   ComputeCmdBuffer::CmdExecuteIndirectCmds() in PAL's gfx9ComputeCmdBuffer.cpp.
 *   The graphics ring has PFP_SYNC_ME instead, as in RADV.
 * - Writing L2 back on GFX12 too: si_memory_barrier(), for indirect buffers.
 * - A chain that leads backwards: GfxCmdStream::EndWhile() in PAL.
 * - The barriers are radeonsi's own, and a launch sets what si_launch_grid() sets.
 */

#include "si_build_pm4.h"
#include "si_vqueue_private.h"

#define CHAIN_DW      (sizeof(struct devenq_pm4_chain) / 4)
#define LAUNCH_DW     (sizeof(struct devenq_pm4_launch) / 4)
#define HOST_IB_B     512 /* room for any of the command buffers that the host writes */
#define REWIND_VALID  BITFIELD_BIT(31)
#define SHADER_CACHES (SI_BARRIER_INV_SMEM | SI_BARRIER_INV_VMEM)

#define SET_SH_REGS(reg, count) {PKT3(PKT3_SET_SH_REG, count, 0), ((reg) - SI_SH_REG_OFFSET) >> 2}
#define NOP(total_dw)           PKT3(PKT3_NOP, (total_dw) - 2, 0)

static_assert(S_00B84C_LDS_SIZE(1) == 1 << DEVENQ_PM4_LOCAL_SHIFT, "the scheduler sets this");

unsigned
si_vqueue_ib_alignment(struct si_screen *sscreen)
{
   return MAX3(sscreen->info.ip[AMD_IP_GFX].ib_alignment,
               sscreen->info.ip[AMD_IP_COMPUTE].ib_alignment, sizeof(struct devenq_pm4_launch));
}

/* The host writes one command buffer for each enum devenq_exit, after the tree's first contents. */
static unsigned
host_ib_offset(struct si_screen *sscreen, unsigned initial_B, unsigned exit)
{
   const unsigned alignment = si_vqueue_ib_alignment(sscreen);

   return align(initial_B, alignment) + exit * align(HOST_IB_B, alignment);
}

unsigned
si_vqueue_commands_size(struct si_screen *sscreen, unsigned initial_B)
{
   return host_ib_offset(sscreen, initial_B, DEVENQ_NUM_EXITS);
}

struct devenq_pm4_chain
si_vqueue_chain_to(uint64_t va, unsigned size_dw)
{
   return (struct devenq_pm4_chain){
      .header = PKT3(PKT3_INDIRECT_BUFFER, 2, 0),
      .address_lo = va,
      .address_hi = va >> 32,
      .control = S_3F2_CHAIN(1) | S_3F2_VALID(1) | size_dw,
   };
}

/* Pads the buffer so that it has a legal size with `chain`, if any, at its end. */
static void
end_ib(struct si_context *sctx, struct radeon_cmdbuf *cs, const struct devenq_pm4_chain *chain)
{
   const enum amd_ip_type ip = sctx->has_graphics ? AMD_IP_GFX : AMD_IP_COMPUTE;
   const unsigned chain_dw = chain ? CHAIN_DW : 0;
   const unsigned pad_dw = -(cs->current.cdw + chain_dw) & sctx->screen->info.ip[ip].ib_pad_dw_mask;

   radeon_begin(cs);
   for (unsigned i = 0; i < pad_dw; i++)
      radeon_emit(PKT3_NOP_PAD);
   if (chain)
      radeon_emit_array((const uint32_t *)chain, CHAIN_DW);
   radeon_end();
}

/* Writes a barrier into one of our buffers, leaving the context's own pending. */
static void
emit_barrier(struct si_context *sctx, struct radeon_cmdbuf *cs, unsigned flags)
{
   const unsigned pending = sctx->barrier_flags;
   const bool was_busy = sctx->compute_is_busy;

   sctx->barrier_flags = SI_BARRIER_SYNC_CS | flags;
   sctx->compute_is_busy = true;
   sctx->emit_barrier(sctx, cs);

   sctx->barrier_flags = pending;
   sctx->compute_is_busy = was_busy;
}

uint32_t
si_vqueue_resource_limits(struct si_context *sctx, unsigned lanes, unsigned wave_size)
{
   const unsigned waves = DIV_ROUND_UP(lanes, wave_size);
   const unsigned groups_per_cu = sctx->gfx_level >= GFX10 && waves == 1 ? 2 : 1;

   return ac_get_compute_resource_limits(&sctx->screen->info, waves, sctx->cs_max_waves_per_sh,
                                         groups_per_cu);
}

struct devenq_pm4_launch
si_vqueue_launch_template(struct si_screen *sscreen, const struct pipe_native_program *program,
                          uint32_t offset)
{
   const struct si_vqueue_kernel *kernel = si_vqueue_kernel_at(program, offset);

   /* The lowering leaves a block two kinds of user SGPR: the scratch descriptor, on
    * chips that use one, and then the arguments' address.
    */
   const unsigned args_sgpr = si_vqueue_has_scratch_descriptor(kernel) ? 4 : 0;

   /* GFX11 can hang when it saves a wave that is not privileged. */
   const uint32_t privileged = S_00B848_PRIV(sscreen->info.gfx_level == GFX11);

   struct devenq_pm4_launch launch = {
      .set_program = SET_SH_REGS(R_00B830_COMPUTE_PGM_LO, 1),
      .program = (program->code->gpu_address + offset + sizeof(*kernel)) >> 8,
      .set_rsrc = SET_SH_REGS(R_00B848_COMPUTE_PGM_RSRC1, 2),
      .rsrc1 = kernel->rsrc1 | privileged,
      .rsrc2 = kernel->rsrc2 & C_00B84C_LDS_SIZE,
      .set_rsrc3 = SET_SH_REGS(R_00B8A0_COMPUTE_PGM_RSRC3, 1),
      .set_limits = SET_SH_REGS(R_00B854_COMPUTE_RESOURCE_LIMITS, 1),
      .set_lanes = SET_SH_REGS(R_00B81C_COMPUTE_NUM_THREAD_X, 1),
      .set_args = SET_SH_REGS(R_00B900_COMPUTE_USER_DATA_0 + 4 * args_sgpr, 2),
      .dispatch = PKT3(PKT3_DISPATCH_DIRECT, 3, 0) | PKT3_SHADER_TYPE_S(1),
      .groups = {1, 1, 1},
      .initiator = S_00B800_COMPUTE_SHADER_EN(1) | S_00B800_FORCE_START_AT_000(1) |
                   S_00B800_ORDER_MODE(1) | S_00B800_CS_W32_EN(si_vqueue_wave_size(kernel) == 32),
      .nop = {NOP(3)},
      .chain = si_vqueue_chain_to(0, LAUNCH_DW),
   };

   if (sscreen->info.gfx_level < GFX10)
      launch.set_rsrc3[0] = NOP(3);
   return launch;
}

/* The launch of one group of a kernel of our own, which takes only its arguments' address. */
struct devenq_pm4_launch
si_vqueue_one_group(struct si_context *sctx, const struct pipe_native_program *program,
                    unsigned lanes, uint64_t args_va)
{
   const struct si_vqueue_kernel *kernel = si_vqueue_kernel_at(program, 0);
   struct devenq_pm4_launch launch = si_vqueue_launch_template(sctx->screen, program, 0);

   assert(!kernel->private_B);
   launch.rsrc2 = kernel->rsrc2;
   launch.lanes = lanes;
   launch.limits = si_vqueue_resource_limits(sctx, lanes, si_vqueue_wave_size(kernel));
   launch.args_lo = args_va;
   launch.args_hi = args_va >> 32;
   return launch;
}

/* Leaves out the launch's chain. */
void
si_vqueue_emit_launch(struct radeon_cmdbuf *cs, const struct devenq_pm4_launch *launch)
{
   radeon_begin(cs);
   radeon_emit_array((const uint32_t *)launch, offsetof(struct devenq_pm4_launch, nop) / 4);
   radeon_end();
}

static void
emit_scheduler(struct si_context *sctx, struct radeon_cmdbuf *cs, struct pipe_launch_tree *tree)
{
   /* Its one argument is the tree's address, which is the tree's own first field. */
   const struct devenq_pm4_launch launch = si_vqueue_one_group(
      sctx, tree->scheduler, DEVENQ_SCHEDULER_LANES, tree->arena->data->gpu_address);

   si_vqueue_emit_launch(cs, &launch);
}

/* Waits for the children, and lets the next kernel see what they wrote. */
void
si_vqueue_emit_wait(struct si_context *sctx, struct radeon_cmdbuf *cs)
{
   emit_barrier(sctx, cs, SHADER_CACHES);
}

/* Waits for a shader that may have written a slot, and goes on to that slot. */
void
si_vqueue_end_with_slot(struct si_context *sctx, struct radeon_cmdbuf *cs,
                        const struct si_resource *slots, unsigned slot)
{
   const struct devenq_pm4_chain chain = si_vqueue_chain_to(
      slots->gpu_address + slot * si_vqueue_ib_alignment(sctx->screen), LAUNCH_DW);

   /* The command processor reads through L2 only from GFX9 to GFX11.5. */
   const bool skips_l2 =
      sctx->gfx_level == GFX8 || sctx->screen->info.cp_sdma_ge_use_system_memory_scope;

   emit_barrier(sctx, cs,
                SHADER_CACHES | SI_BARRIER_PFP_SYNC_ME | (skips_l2 ? SI_BARRIER_WB_L2 : 0));
   if (!sctx->has_graphics) {
      radeon_begin(cs);
      radeon_emit(PKT3(PKT3_REWIND, 0, 0) | PKT3_SHADER_TYPE_S(1));
      radeon_emit(REWIND_VALID);
      radeon_end();
   }
   end_ib(sctx, cs, &chain);
}

static void
write_host_ib(struct si_context *sctx, struct radeon_cmdbuf *cs, struct pipe_launch_tree *tree,
              enum devenq_exit exit)
{
   switch (exit) {
   case DEVENQ_EXIT_LOOP:
      si_vqueue_emit_wait(sctx, cs);
      FALLTHROUGH;
   case DEVENQ_EXIT_SCHEDULER:
      emit_scheduler(sctx, cs, tree);
      si_vqueue_end_with_slot(sctx, cs, tree->arena->launches, 0);
      break;

   case DEVENQ_EXIT_YIELD:
      /* The next submission may start before this one's fence, so leave nothing running. That
       * includes CP DMA, which si_flush_gfx_cs() waits for in the part that this skips.
       */
      emit_barrier(sctx, cs, 0);
      si_cp_dma_wait_for_idle(sctx, cs);
      end_ib(sctx, cs, NULL);
      break;

   case DEVENQ_EXIT_DONE:
      /* The winsys writes this chain each time that the tree is recorded. */
      end_ib(sctx, cs, &(struct devenq_pm4_chain){0});
      tree->chain_back = cs->current.buf + cs->current.cdw - CHAIN_DW;
      break;

   default:
      si_vqueue_end_with_slot(sctx, cs, tree->arena->launches, exit - DEVENQ_EXIT_RELAY);
   }
}

void
si_vqueue_write_loop(struct si_context *sctx, struct pipe_launch_tree *tree)
{
   struct devenq_pm4 *pm4 = &tree->initial->setup.pm4;
   const struct si_vqueue_kernel *block = tree->program->hungriest_block;
   const unsigned wave_size = block ? si_vqueue_wave_size(block) : 64;

   pm4->to_launch = si_vqueue_chain_to(tree->arena->launches->gpu_address, LAUNCH_DW);
   pm4->skip_launch = NOP(LAUNCH_DW - CHAIN_DW);
   pm4->launch_B = si_vqueue_ib_alignment(sctx->screen);
   for (unsigned shape = 0; shape < DEVENQ_NUM_SHAPES; shape++)
      pm4->limits[shape] = si_vqueue_resource_limits(sctx, DEVENQ_SHAPE_LANES(shape), wave_size);

   for (unsigned exit = 0; exit < DEVENQ_NUM_EXITS; exit++) {
      const unsigned offset = host_ib_offset(sctx->screen, tree->initial_B, exit);
      struct radeon_cmdbuf cs = {
         .current = {.buf = (uint32_t *)((char *)tree->initial + offset), .max_dw = HOST_IB_B / 4},
      };

      write_host_ib(sctx, &cs, tree, exit);
      pm4->exits[exit] = si_vqueue_chain_to(tree->commands->gpu_address + offset, cs.current.cdw);
   }

   /* In the safe mode every round ends with a yield, and the context's commands do the rest. */
   if (tree->in_safe_mode)
      pm4->exits[DEVENQ_EXIT_YIELD] = pm4->exits[DEVENQ_EXIT_DONE];
}

/* If a launch has stopped the job, the tree's root has not run, or not all of it. So the scheduler
 * runs for the first time from the context's own commands, where it can be passed over. The first
 * slot then still holds what is written here, which ends the job as a yield does.
 */
static void
emit_first_scheduler(struct si_context *sctx, struct pipe_launch_tree *tree)
{
   const struct devenq_pm4 *pm4 = &tree->initial->setup.pm4;
   struct si_resource *slots = tree->arena->launches;

   si_cp_write_data(sctx, slots, 0, sizeof(pm4->skip_launch), V_370_MEM, V_370_ME,
                    &pm4->skip_launch);
   si_cp_write_data(sctx, slots, offsetof(struct devenq_pm4_launch, chain),
                    sizeof(struct devenq_pm4_chain), V_370_MEM, V_370_ME,
                    &pm4->exits[DEVENQ_EXIT_YIELD]);

   uint32_t *skippable = si_vqueue_begin_skippable(sctx);
   emit_scheduler(sctx, &sctx->gfx_cs, tree);
   si_vqueue_end_skippable(sctx, skippable);
}

/* Gives the submission what the slots and the host's buffers take for granted. */
void
si_vqueue_prepare_loop(struct si_context *sctx)
{
   /* The barriers write to this. */
   if (sctx->has_early_cs_partial_flush_bug)
      radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, sctx->wait_mem_scratch, SI_VQUEUE_READ_WRITE);

   radeon_begin(&sctx->gfx_cs);
   radeon_set_sh_reg_seq(R_00B820_COMPUTE_NUM_THREAD_Y, 2);
   radeon_emit(1);
   radeon_emit(1);
   radeon_end();
}

void
si_vqueue_enter_loop(struct si_context *sctx, struct pipe_launch_tree *tree, bool may_be_stopped)
{
   si_vqueue_prepare_loop(sctx);

   if (may_be_stopped) {
      emit_first_scheduler(sctx, tree);
   } else {
      /* The loop begins and ends with a wait and these invalidations. It leaves out those
       * that only the start of a submission needs.
       */
      sctx->barrier_flags &= ~(SI_BARRIER_SYNC_CS | SHADER_CACHES);
      si_emit_barrier_direct(sctx);
   }
   sctx->compute_is_busy = false;

   const enum devenq_exit entry = may_be_stopped ? DEVENQ_EXIT_RELAY : DEVENQ_EXIT_LOOP;
   sctx->ws->cs_chain_through(
      &sctx->gfx_cs,
      tree->commands->gpu_address + host_ib_offset(sctx->screen, tree->initial_B, entry),
      G_3F2_IB_SIZE(tree->initial->setup.pm4.exits[entry].control), tree->chain_back);
}

/* Tells radeonsi of dispatches that what follows must wait for. */
static void
note_dispatches(struct si_context *sctx)
{
   sctx->compute_is_busy = true;
   sctx->b.memory_barrier(&sctx->b, PIPE_BARRIER_GLOBAL_BUFFER);
}

/* A share of a tree in the safe mode. The scheduler comes last, so the slots that it writes run
 * only in the next submission. Nothing is then read ahead, and the fence has written L2 back.
 */
void
si_vqueue_record_one_round(struct si_context *sctx, struct pipe_launch_tree *tree, bool has_round)
{
   si_vqueue_prepare_loop(sctx);

   if (has_round) {
      si_emit_barrier_direct(sctx);
      sctx->ws->cs_chain_through(&sctx->gfx_cs, tree->arena->launches->gpu_address, LAUNCH_DW,
                                 tree->chain_back);
      note_dispatches(sctx);
   }

   /* If a launch has stopped the job, the tree's root has not run, or not all of it. */
   uint32_t *skippable = si_vqueue_begin_skippable(sctx);
   emit_scheduler(sctx, &sctx->gfx_cs, tree);
   si_vqueue_end_skippable(sctx, skippable);
   note_dispatches(sctx);
}
