/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Contexts, the clock that all the launches and trees of one submission share, and the passing
 * over of commands once a launch has found that time spent. devlib/abi/slice.h has the protocol.
 *
 *    launch that checks -> barrier -> COND_EXEC -> launch -> barrier -> COND_EXEC -> copy ...
 *            |                            ^                                 ^
 *            +-- may clear may_run -------+---------------------------------+
 */

#include "devlib/abi/job.h"
#include "devlib/binaries.h"
#include "util/u_memory.h"
#include "util/u_upload_mgr.h"

#include "si_build_pm4.h"
#include "si_vqueue_private.h"

/* The job has a page to itself, so that no read of other data brings it into a cache. */
#define JOB_ALIGNMENT 4096

/* As much as radeonsi takes at a time for its own constants. */
#define UNCACHED_B (256 << 10)

/* What we add to a context of radeonsi's. It is that context's `priv`. */
struct si_vqueue_context {
   struct si_resource *job;     /* a struct devenq_job */
   struct si_resource *scratch; /* or NULL */

   /* Memory that L2 does not keep, where the command processor cannot write through L2. Or NULL. */
   struct u_upload_mgr *uncached;

   /* The context's num_gfx_cs_flushes in the last submission that started the clock. */
   unsigned timed_submission;

   bool must_set_may_run; /* It is new, or the job that last ran was stopped. */
   bool may_be_stopped;   /* A check has been recorded since it was set. */

   /* Each is uploaded when it is first needed. They belong to the context, so that a queue which
    * is made after a reset has wiped VRAM gets them afresh.
    */
   struct pipe_native_program *kernels[SI_VQUEUE_NUM_KERNELS];

   void (*destroy_base)(struct pipe_context *ctx);
};

static void
destroy_context(struct pipe_context *ctx)
{
   struct si_vqueue_context *ours = ctx->priv;

   if (ours->uncached)
      u_upload_destroy(ours->uncached);
   ours->destroy_base(ctx);
   for (unsigned i = 0; i < SI_VQUEUE_NUM_KERNELS; i++) {
      if (ours->kernels[i])
         si_vqueue_destroy_program(ours->kernels[i]);
   }
   si_resource_reference(&ours->job, NULL);
   si_resource_reference(&ours->scratch, NULL);
   FREE(ours);
}

struct pipe_context *
si_vqueue_create_context(struct pipe_screen *screen)
{
   struct si_vqueue_context *ours = CALLOC_STRUCT(si_vqueue_context);
   if (!ours)
      return NULL;

   /* Without the second flag, the winsys ends the process when a submission fails. */
   struct pipe_context *ctx = screen->context_create(
      screen, NULL, PIPE_CONTEXT_COMPUTE_ONLY | PIPE_CONTEXT_LOSE_CONTEXT_ON_RESET);
   if (!ctx) {
      FREE(ours);
      return NULL;
   }

   ours->timed_submission = ((struct si_context *)ctx)->num_gfx_cs_flushes - 1;
   ours->must_set_may_run = true;
   ours->destroy_base = ctx->destroy;
   ctx->priv = ours;
   ctx->destroy = destroy_context;

   ours->job = si_aligned_buffer_create(screen, SI_RESOURCE_FLAG_DRIVER_INTERNAL,
                                        PIPE_USAGE_DEFAULT, JOB_ALIGNMENT, JOB_ALIGNMENT);

   const bool skips_l2 = si_screen(screen)->info.cp_sdma_ge_use_system_memory_scope;
   if (skips_l2) {
      ours->uncached =
         u_upload_create(ctx, UNCACHED_B, 0, PIPE_USAGE_DEFAULT,
                         SI_RESOURCE_FLAG_DRIVER_INTERNAL | SI_RESOURCE_FLAG_GL2_BYPASS);
   }

   if (!ours->job || (skips_l2 && !ours->uncached)) {
      destroy_context(ctx);
      return NULL;
   }
   return ctx;
}

const struct pipe_native_program *
si_vqueue_own_kernel(struct si_context *sctx, enum si_vqueue_own_kernel kernel)
{
   static const char *const names[SI_VQUEUE_NUM_KERNELS] = {
      [SI_VQUEUE_KERNEL_COPY] = "copy",
      [SI_VQUEUE_KERNEL_GATE] = "gate",
      [SI_VQUEUE_KERNEL_PROBE] = "probe",
      [SI_VQUEUE_KERNEL_RESUME] = "resume",
   };
   struct si_vqueue_context *ours = sctx->b.priv;

   if (!ours->kernels[kernel]) {
      char name[32];
      snprintf(name, sizeof(name), "%s-%s", ac_get_llvm_processor_name(sctx->family),
               names[kernel]);

      const struct devenq_binary *elf = devenq_find_binary(name);
      ours->kernels[kernel] =
         si_vqueue_create_program(sctx->b.screen, elf->data, elf->size_B, NULL, 0);
   }
   return ours->kernels[kernel];
}

/* On GFX12 the timestamp would otherwise need an invalidation of all of L2 before each launch.
 * radeonsi keeps its queries out of L2 there for a like reason (si_query_buffer_alloc).
 */
struct u_upload_mgr *
si_vqueue_stamped_uploader(struct si_context *sctx)
{
   const struct si_vqueue_context *ours = sctx->b.priv;

   return ours->uncached ? ours->uncached : sctx->b.const_uploader;
}

struct si_resource **
si_vqueue_scratch_slot(struct si_context *sctx)
{
   return &((struct si_vqueue_context *)sctx->b.priv)->scratch;
}

uint64_t
si_vqueue_job_address(struct si_context *sctx)
{
   const struct si_vqueue_context *ours = sctx->b.priv;

   return ours->job->gpu_address;
}

/* This is radv_write_timestamp() for the top of the pipe. On GFX8 that would write past L2, so
 * there the destination is the one that PAL's ComputeCmdBuffer::CmdWriteTimestamp has on later
 * chips.
 */
void
si_vqueue_emit_timestamp(struct si_context *sctx, uint64_t va)
{
   const unsigned destination = sctx->gfx_level == GFX8 ? COPY_DATA_TC_L2 : COPY_DATA_DST_MEM;

   radeon_begin(&sctx->gfx_cs);
   radeon_emit(PKT3(PKT3_COPY_DATA, 4, 0));
   radeon_emit(COPY_DATA_SRC_SEL(COPY_DATA_TIMESTAMP) | COPY_DATA_DST_SEL(destination) |
               COPY_DATA_COUNT_SEL | COPY_DATA_WR_CONFIRM);
   radeon_emit(0);
   radeon_emit(0);
   radeon_emit(va);
   radeon_emit(va >> 32);
   radeon_end();
}

uint64_t
si_vqueue_use_job(struct si_context *sctx)
{
   struct si_vqueue_context *ours = sctx->b.priv;

   if (ours->timed_submission != sctx->num_gfx_cs_flushes) {
      ours->timed_submission = sctx->num_gfx_cs_flushes;
      radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, ours->job, SI_VQUEUE_READ_WRITE);

      /* The last launch of the submission before may still be running, and reading its own start.
       * The barrier that is pending at the start of a submission waits for that launch and then
       * empties the caches. So no cache holds the old time, and the write needs no barrier after.
       */
      si_emit_barrier_direct(sctx);
      si_vqueue_emit_timestamp(sctx,
                               ours->job->gpu_address + offsetof(struct devenq_job, start_ticks));

      if (ours->must_set_may_run) {
         si_cp_write_data(sctx, ours->job, offsetof(struct devenq_job, may_run), sizeof(uint32_t),
                          V_370_MEM, V_370_ME, &(uint32_t){true});
         ours->must_set_may_run = false;
      }
   }
   return ours->job->gpu_address;
}

/* RADV does the same for each dispatch on a compute ring while conditional rendering is on, in
 * radv_cs_emit_compute_predication().
 */
uint32_t *
si_vqueue_begin_skippable(struct si_context *sctx)
{
   const struct si_vqueue_context *ours = sctx->b.priv;
   struct radeon_cmdbuf *cs = &sctx->gfx_cs;

   si_emit_barrier_direct(sctx);
   if (!ours->may_be_stopped)
      return NULL;

   const uint64_t va = si_vqueue_use_job(sctx) + offsetof(struct devenq_job, may_run);

   radeon_begin(cs);
   radeon_emit(PKT3(PKT3_COND_EXEC, 3, 0));
   radeon_emit(va);
   radeon_emit(va >> 32);
   radeon_emit(0);
   radeon_emit(0);
   radeon_end();
   return &cs->current.buf[cs->current.cdw - 1];
}

void
si_vqueue_end_skippable(struct si_context *sctx, uint32_t *count)
{
   const struct radeon_cmdbuf_chunk *chunk = &sctx->gfx_cs.current;

   if (count) {
      assert(count >= chunk->buf && count < &chunk->buf[chunk->cdw]);
      *count = &chunk->buf[chunk->cdw] - (count + 1);
   }
}

/* The command processor reads may_run as it would the size of an indirect dispatch. */
void
si_vqueue_note_check(struct si_context *sctx)
{
   struct si_vqueue_context *ours = sctx->b.priv;

   ours->may_be_stopped = true;
   sctx->b.memory_barrier(&sctx->b, PIPE_BARRIER_INDIRECT_BUFFER);
}

bool
si_vqueue_may_be_stopped(const struct si_context *sctx)
{
   return ((const struct si_vqueue_context *)sctx->b.priv)->may_be_stopped;
}

void
si_vqueue_restart(struct pipe_context *ctx)
{
   struct si_vqueue_context *ours = ctx->priv;

   ours->must_set_may_run = true;
   ours->may_be_stopped = false;
}
