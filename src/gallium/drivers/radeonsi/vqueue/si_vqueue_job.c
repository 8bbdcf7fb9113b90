/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Contexts, and the clock that all the launches and trees of one submission share. */

#include "devlib/abi/job.h"
#include "devlib/binaries.h"
#include "util/u_memory.h"

#include "si_build_pm4.h"
#include "si_vqueue_private.h"

/* The job has a cache line to itself, so that no read of other data brings it into a cache. */
#define JOB_ALIGNMENT 256

/* What we add to a context of radeonsi's. It is that context's `priv`. */
struct si_vqueue_context {
   struct si_resource *job; /* a struct devenq_job */

   /* The context's num_gfx_cs_flushes in the last submission that started the clock. */
   unsigned timed_submission;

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

   ours->destroy_base(ctx);
   for (unsigned i = 0; i < SI_VQUEUE_NUM_KERNELS; i++) {
      if (ours->kernels[i])
         si_vqueue_destroy_program(ours->kernels[i]);
   }
   si_resource_reference(&ours->job, NULL);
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
   ours->destroy_base = ctx->destroy;
   ctx->priv = ours;
   ctx->destroy = destroy_context;

   ours->job = si_aligned_buffer_create(screen, SI_RESOURCE_FLAG_DRIVER_INTERNAL,
                                        PIPE_USAGE_DEFAULT, JOB_ALIGNMENT, JOB_ALIGNMENT);
   if (!ours->job) {
      destroy_context(ctx);
      return NULL;
   }
   return ctx;
}

const struct pipe_native_program *
si_vqueue_own_kernel(struct si_context *sctx, enum si_vqueue_kernel kernel)
{
   static const char *const names[SI_VQUEUE_NUM_KERNELS] = {
      [SI_VQUEUE_KERNEL_COPY] = "copy",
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

uint64_t
si_vqueue_job_address(struct si_context *sctx)
{
   const struct si_vqueue_context *ours = sctx->b.priv;

   return ours->job->gpu_address;
}

/* The packet is that of radv_write_timestamp() for the top of the pipe. */
static void
emit_timestamp(struct si_context *sctx, uint64_t va)
{
   radeon_begin(&sctx->gfx_cs);
   radeon_emit(PKT3(PKT3_COPY_DATA, 4, 0));
   radeon_emit(COPY_DATA_SRC_SEL(COPY_DATA_TIMESTAMP) | COPY_DATA_DST_SEL(COPY_DATA_DST_MEM) |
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
      emit_timestamp(sctx, ours->job->gpu_address + offsetof(struct devenq_job, start_ticks));
   }
   return ours->job->gpu_address;
}
