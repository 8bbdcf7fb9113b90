/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Tries the loop of si_vqueue_pm4.c in a way that ends even if the command processor runs commands
 * that have since been rewritten. No shipping driver lets generated commands lead back to their
 * generator, so nobody has promised that this works.
 *
 * The host's buffers end as those of the loop and of the relay do, and one small kernel plays every
 * part. Each run of it notes the name that it was launched with, and rewrites a slot:
 *
 *    loop -> slot 0 -> loop -> slot 0 -> relay 1 -> slot 1 -> relay 0 -> slot 0 -> relay 1 -> ...
 *      |       ^         |      ^   |                ^   |                 ^
 *      +-------+         +------+   +----------------+   +-----------------+
 *
 * The slots hold valid launches from the start. The versions of a slot differ in only two dwords,
 * the addresses of the name and of the next buffer, so any mixture of old and new is valid too.
 *
 * Every slot leads to one of the host's buffers, and each of those uses up some fuel. When there is
 * none left, it is passed over with its chain, which ends the submission. The command processor
 * keeps that count itself, in data, so the bound depends on no shader and on no refetch.
 */

#include "devlib/abi/probe.h"

#include "si_build_pm4.h"
#include "si_vqueue_private.h"

#define NUM_SLOTS 2
#define IB_DW     192 /* of each of the host's buffers, so that all chains have the same size */

/* The host's buffers. */
enum ib {
   RELAY_0,
   RELAY_1,
   LOOP,
   DONE,
   NUM_IBS,
};

/* How often a sound command processor enters one of the first three. */
#define NUM_PASSES 5

/* A launch that a run wrote is named by the number of the run that it should start. */
enum {
   NAME_OF_SCHEDULER = DEVENQ_PROBE_RUNS,
   NAME_OF_STALE,
   NUM_NAMES,
};

static const struct {
   uint32_t name; /* that the run should be launched with */
   int slot;      /* in which it writes the launch of the next run, or -1 */
   enum ib exit;  /* of that launch */
} script[DEVENQ_PROBE_RUNS] = {
   /* The scheduler writes a slot that has not run, and then the same again. */
   {NAME_OF_SCHEDULER, 0, LOOP},
   {1, -1},
   {NAME_OF_SCHEDULER, 0, RELAY_1},
   /* A child does the same, while the command processor is already on its way to that slot. */
   {3, 1, RELAY_0},
   {4, 0, RELAY_1},
   {5, 1, DONE},
   {6, -1},
};

/* All but the slots and the host's buffers. Its parts have different writers, and so keep to their
 * own cache lines.
 */
struct data {
   alignas(256) struct devenq_probe_arguments arguments[NUM_NAMES];
   alignas(256) struct devenq_probe shared;
   alignas(256) uint32_t fuel[NUM_PASSES + 1];
};

struct probe {
   struct si_context *sctx;
   const struct pipe_native_program *program;

   /* The first has a struct data and then the host's buffers. */
   struct si_resource *commands, *slots;
   struct data *data;
   char *slots_map;
};

static unsigned
ib_offset(const struct probe *p, enum ib ib)
{
   const unsigned alignment = si_vqueue_ib_alignment(p->sctx->screen);

   return align(sizeof(struct data), alignment) + ib * align(IB_DW * 4, alignment);
}

static uint32_t *
ib_map(const struct probe *p, enum ib ib)
{
   return (uint32_t *)((char *)p->data + ib_offset(p, ib));
}

static unsigned
slot_offset(const struct probe *p, unsigned slot)
{
   return slot * si_vqueue_ib_alignment(p->sctx->screen);
}

static struct devenq_pm4_launch
make_launch(const struct probe *p, unsigned name, enum ib exit)
{
   const uint64_t va = p->commands->gpu_address;
   struct devenq_pm4_launch launch = si_vqueue_one_group(
      p->sctx, p->program, 1,
      va + offsetof(struct data, arguments) + name * sizeof(struct devenq_probe_arguments));

   launch.chain = si_vqueue_chain_to(va + ib_offset(p, exit), IB_DW);
   return launch;
}

static void
write_data(const struct probe *p)
{
   struct data *data = p->data;

   memset(data, 0, sizeof(*data));
   for (unsigned i = 0; i < NUM_PASSES; i++)
      data->fuel[i] = true;

   for (unsigned name = 0; name < NUM_NAMES; name++) {
      data->arguments[name].probe = p->commands->gpu_address + offsetof(struct data, shared);
      data->arguments[name].name = name;
   }

   for (unsigned i = 0; i < DEVENQ_PROBE_RUNS; i++) {
      if (script[i].slot >= 0) {
         data->shared.runs[i].slot = p->slots->gpu_address + slot_offset(p, script[i].slot);
         data->shared.runs[i].packets = make_launch(p, i + 1, script[i].exit);
      }
   }

   const struct devenq_pm4_launch stale = make_launch(p, NAME_OF_STALE, LOOP);
   for (unsigned slot = 0; slot < NUM_SLOTS; slot++)
      memcpy(p->slots_map + slot_offset(p, slot), &stale, sizeof(stale));
}

/* Passes over the rest of the buffer if the first cell of the fuel is empty, and otherwise moves
 * each cell down by one. The graphics ring reads that cell early, but by the next pass it has been
 * through a PFP_SYNC_ME. If that did nothing, the loop would only end a little later.
 */
static void
emit_bound(const struct probe *p, struct radeon_cmdbuf *cs)
{
   const unsigned fuel = offsetof(struct data, fuel);
   const uint64_t va = p->commands->gpu_address + fuel;

   radeon_begin(cs);
   radeon_emit(PKT3(PKT3_COND_EXEC, 3, 0));
   radeon_emit(va);
   radeon_emit(va >> 32);
   radeon_emit(0);
   radeon_emit(IB_DW - 5);
   radeon_end();

   for (unsigned cell = fuel; cell < fuel + 4 * NUM_PASSES; cell += 4) {
      si_cp_copy_data(p->sctx, cs, COPY_DATA_DST_MEM, p->commands, cell, COPY_DATA_SRC_MEM,
                      p->commands, cell + 4);
   }
}

/* The padding goes in the middle, so that the buffer ends exactly as the real one does. */
static void
write_ib(const struct probe *p, enum ib ib)
{
   uint32_t *map = ib_map(p, ib), end[IB_DW];
   struct radeon_cmdbuf head = {.current = {.buf = map, .max_dw = IB_DW}};
   struct radeon_cmdbuf tail = {.current = {.buf = end, .max_dw = IB_DW}};

   for (unsigned i = 0; i < IB_DW; i++)
      map[i] = PKT3_NOP_PAD;
   if (ib == DONE)
      return;

   emit_bound(p, &head);
   if (ib == LOOP) {
      const struct devenq_pm4_launch scheduler = make_launch(p, NAME_OF_SCHEDULER, LOOP);

      si_vqueue_emit_wait(p->sctx, &tail);
      si_vqueue_emit_launch(&tail, &scheduler);
   }
   si_vqueue_end_with_slot(p->sctx, &tail, p->slots, ib == RELAY_1);

   assert(head.current.cdw + tail.current.cdw <= IB_DW);
   memcpy(map + IB_DW - tail.current.cdw, end, tail.current.cdw * 4);
}

static void
record(const struct probe *p)
{
   struct si_context *sctx = p->sctx;
   struct radeon_cmdbuf *cs = &sctx->gfx_cs;

   write_data(p);
   for (unsigned ib = 0; ib < NUM_IBS; ib++)
      write_ib(p, ib);

   si_vqueue_use_program(sctx, p->program);
   radeon_add_to_buffer_list(sctx, cs, p->commands, SI_VQUEUE_READ_WRITE);
   radeon_add_to_buffer_list(sctx, cs, p->slots, SI_VQUEUE_READ_WRITE);

   si_vqueue_begin_dispatches(sctx, NULL, &(struct si_vqueue_scratch){0});
   si_vqueue_prepare_loop(sctx);
   si_emit_barrier_direct(sctx);
   sctx->ws->cs_chain_through(cs, p->commands->gpu_address + ib_offset(p, LOOP), IB_DW,
                              ib_map(p, DONE) + IB_DW - sizeof(struct devenq_pm4_chain) / 4);
}

static enum pipe_loop_verdict
run(const struct probe *p)
{
   struct pipe_screen *screen = p->sctx->b.screen;
   struct pipe_fence_handle *fence = NULL;

   record(p);
   p->sctx->b.flush(&p->sctx->b, &fence, 0);

   const bool has_ended = fence && screen->fence_finish(screen, NULL, fence, OS_TIMEOUT_INFINITE) &&
                          !si_fence_failed(screen, fence);
   screen->fence_reference(screen, &fence, NULL);

   /* A submission that was refused, or cancelled for another's fault, has used no fuel. */
   if (!has_ended)
      return p->data->fuel[NUM_PASSES - 1] ? PIPE_LOOP_UNKNOWN : PIPE_LOOP_HUNG;

   bool is_right = p->data->shared.num_runs == DEVENQ_PROBE_RUNS;
   for (unsigned i = 0; i < DEVENQ_PROBE_RUNS; i++)
      is_right &= p->data->shared.runs[i].name == script[i].name;
   return is_right ? PIPE_LOOP_WORKS : PIPE_LOOP_STALE;
}

/* It has a context of its own, on the ring that host queues use, as a hang would lose that. */
enum pipe_loop_verdict
si_vqueue_run_probe(struct si_screen *sscreen)
{
   struct probe p = {.sctx = (struct si_context *)si_vqueue_create_context(&sscreen->b)};
   if (!p.sctx)
      return PIPE_LOOP_UNKNOWN;

   /* Each buffer is in the same kind of memory as a tree's. */
   p.program = si_vqueue_own_kernel(p.sctx, SI_VQUEUE_KERNEL_PROBE);
   p.data = si_vqueue_create_mapped(sscreen, SI_VQUEUE_HOST_IB_FLAGS, PIPE_USAGE_STAGING,
                                    ib_offset(&p, NUM_IBS), &p.commands);
   p.slots_map = si_vqueue_create_mapped(sscreen, SI_RESOURCE_FLAG_32BIT, PIPE_USAGE_DEFAULT,
                                         slot_offset(&p, NUM_SLOTS), &p.slots);

   const enum pipe_loop_verdict verdict =
      p.program && p.data && p.slots_map ? run(&p) : PIPE_LOOP_UNKNOWN;

   p.sctx->b.destroy(&p.sctx->b);
   si_resource_reference(&p.commands, NULL);
   si_resource_reference(&p.slots, NULL);
   return verdict;
}
