/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Turns the compute registers into a dispatch, and queues it. */

#include "sim_engine.h"

#define MAX_GROUP_SIZE 1024

static bool
is_set(const struct sim_engine *engine, unsigned reg)
{
   return BITSET_TEST(engine->cp.sh_regs_set, (reg - SI_SH_REG_OFFSET) / 4);
}

static uint32_t
get_named(struct sim_engine *engine, unsigned reg, const char *name)
{
   if (!is_set(engine, reg))
      sim_fault("the dispatch needs %s, which this submission has not set", name);
   return engine->cp.sh_regs[(reg - SI_SH_REG_OFFSET) / 4];
}

#define GET(reg) get_named(engine, reg, &#reg[sizeof("R_000000")])

static void
read_program(struct sim_engine *engine, struct sim_dispatch *dispatch, uint32_t initiator)
{
   dispatch->code_va = (uint64_t)GET(R_00B830_COMPUTE_PGM_LO) << 8;
   dispatch->code_va |= (uint64_t)G_00B834_DATA(GET(R_00B834_COMPUTE_PGM_HI)) << 40;
   dispatch->rsrc1 = GET(R_00B848_COMPUTE_PGM_RSRC1);
   dispatch->rsrc2 = GET(R_00B84C_COMPUTE_PGM_RSRC2);
   dispatch->wave_size =
      engine->chip->gfx_level >= GFX10 && G_00B800_CS_W32_EN(initiator) ? 32 : 64;
   dispatch->num_vgprs = MIN2(
      (G_00B848_VGPRS(dispatch->rsrc1) + 1) * (dispatch->wave_size == 32 ? 8 : 4), SIM_MAX_VGPRS);

   /* radeonsi sets PRIV on GFX11 because wave save and restore needs it (si_compute.c). */
   if (sim_options.save_waves && engine->chip->gfx_level == GFX11 &&
       !G_00B848_PRIV(dispatch->rsrc1))
      sim_fault("GFX11 cannot save and restore a wave whose COMPUTE_PGM_RSRC1 lacks PRIV");

   if (engine->chip->gfx_level >= GFX12 && G_00B84C_DYNAMIC_VGPR(dispatch->rsrc2))
      sim_fault("dynamic VGPRs are not simulated");

   dispatch->lds_B = G_00B84C_LDS_SIZE(dispatch->rsrc2) * 512;
   if (dispatch->lds_B > SIM_MAX_LDS_B)
      sim_fault("a group cannot have %u bytes of LDS", dispatch->lds_B);

   const unsigned num_user_sgprs = G_00B84C_USER_SGPR(dispatch->rsrc2);
   if (num_user_sgprs > SIM_MAX_USER_SGPRS)
      sim_fault("a dispatch cannot have %u user SGPRs", num_user_sgprs);

   /* LLVM asks for some that it never uses, so one that is not set is no error by itself. */
   for (unsigned i = 0; i < num_user_sgprs; i++) {
      const unsigned reg = R_00B900_COMPUTE_USER_DATA_0 + i * 4;
      dispatch->user_sgprs[i] = is_set(engine, reg) ? get_named(engine, reg, "") : SIM_POISON;
      dispatch->unset_user_sgprs |= !is_set(engine, reg) << i;
   }
}

/* Returns the number of waves in a full group. */
static unsigned
read_grid(struct sim_engine *engine, struct sim_dispatch *dispatch, const uint32_t size[3],
          uint32_t initiator)
{
   const uint32_t threads[3] = {
      GET(R_00B81C_COMPUTE_NUM_THREAD_X),
      GET(R_00B820_COMPUTE_NUM_THREAD_Y),
      GET(R_00B824_COMPUTE_NUM_THREAD_Z),
   };
   uint64_t group_threads = 1;

   for (unsigned i = 0; i < 3; i++) {
      const uint32_t full = engine->chip->gfx_level >= GFX12 && i < 2
                               ? G_00B81C_NUM_THREAD_FULL_GFX12(threads[i])
                               : G_00B81C_NUM_THREAD_FULL_GFX6(threads[i]);
      uint32_t last =
         G_00B800_PARTIAL_TG_EN(initiator) ? G_00B81C_NUM_THREAD_PARTIAL(threads[i]) : full;
      if (!last || last > full)
         sim_fault("groups of %u threads in dimension %u, the last of %u", full, i, last);

      dispatch->end_group[i] = size[i];
      if (G_00B800_USE_THREAD_DIMENSIONS(initiator) && size[i]) {
         dispatch->end_group[i] = (size[i] - 1) / full + 1;
         last = (size[i] - 1) % full + 1;
      }
      if (!G_00B800_FORCE_START_AT_000(initiator))
         dispatch->first_group[i] =
            get_named(engine, R_00B810_COMPUTE_START_X + i * 4, "COMPUTE_START");

      dispatch->next_group[i] = dispatch->first_group[i];
      dispatch->group_size[i] = full;
      dispatch->last_group_size[i] = last;
      group_threads *= full;
   }

   if (group_threads > MAX_GROUP_SIZE)
      sim_fault("a group cannot have %" PRIu64 " threads", group_threads);
   return DIV_ROUND_UP(group_threads, dispatch->wave_size);
}

static void
read_gfx12_grid(struct sim_engine *engine, struct sim_dispatch *dispatch)
{
   const uint32_t rsrc2 = dispatch->rsrc2;

   /* This only spreads groups over the shader engines, but radeonsi, RADV and PAL all set it. */
   GET(R_00B8BC_COMPUTE_DISPATCH_INTERLEAVE);

   /* The threads of a group may be dealt out to lanes in tiles (si_emit_dispatch_packets). */
   dispatch->tile[0] = 1 << G_00B81C_INTERLEAVE_BITS_X(GET(R_00B81C_COMPUTE_NUM_THREAD_X));
   dispatch->tile[1] = 1 << G_00B820_INTERLEAVE_BITS_Y(GET(R_00B820_COMPUTE_NUM_THREAD_Y));
   if (dispatch->group_size[0] % dispatch->tile[0] || dispatch->group_size[1] % dispatch->tile[1])
      sim_fault("the group is not made of tiles of %u by %u", dispatch->tile[0], dispatch->tile[1]);

   /* These two ids share one register ("Compute Shader" in 3.5.3 of the RDNA 4 manual). */
   if ((G_00B84C_TGID_Y_EN(rsrc2) && dispatch->end_group[1] > 1 << 16) ||
       (G_00B84C_TGID_Z_EN(rsrc2) && dispatch->end_group[2] > 1 << 16)) {
      sim_fault("the dispatch has %u by %u groups in y and z, and GFX12 has 16 bits for each id",
                dispatch->end_group[1], dispatch->end_group[2]);
   }
}

/* A group's waves are all on one compute unit or WGP at once ("Work-groups" in the RDNA manuals).
 * The register files, and the granules that they are dealt out in, are those of LLVM's
 * getTotalNumVGPRs and getVGPRAllocGranule.
 */
static void
check_registers(const struct sim_chip *chip, const struct sim_dispatch *dispatch, unsigned waves)
{
   const bool is_rdna = chip->gfx_level >= GFX10;
   const bool is_large = chip->info->radeon_family == CHIP_NAVI31 || chip->gfx_level >= GFX12;
   const unsigned file_size = (is_large ? 768 : is_rdna ? 512 : 256) * 64 / dispatch->wave_size;
   const unsigned granule = chip->gfx_level >= GFX10_3 ? file_size / 64 : 1;
   const unsigned simds = is_rdna && !G_00B848_WGP_MODE(dispatch->rsrc1) ? 2 : 4;

   if (DIV_ROUND_UP(waves, simds) * DIV_ROUND_UP(dispatch->num_vgprs, granule) * granule >
       file_size)
      sim_fault("a group of %u waves with %u VGPRs each can never start", waves,
                dispatch->num_vgprs);
}

/* The units are those of ac_get_scratch_tmpring_size. */
static void
read_scratch(struct sim_engine *engine, struct sim_dispatch *dispatch, unsigned waves_per_group)
{
   const uint32_t tmpring = GET(R_00B860_COMPUTE_TMPRING_SIZE);

   dispatch->scratch_wave_B =
      G_00B860_WAVESIZE(tmpring) * (engine->chip->gfx_level >= GFX11 ? 256 : 1024);
   if (!dispatch->scratch_wave_B)
      return;

   dispatch->scratch_waves = G_00B860_WAVES(tmpring);
   if (dispatch->scratch_waves < waves_per_group) {
      sim_fault("a group of %u waves can never start with scratch for %u", waves_per_group,
                dispatch->scratch_waves);
   }

   /* Before GFX11 a wave is told its place in one SGPR ("Initial Wave State" in the manuals). */
   if (engine->chip->gfx_level < GFX11 &&
       (uint64_t)dispatch->scratch_waves * dispatch->scratch_wave_B > 1ull << 32) {
      sim_fault("the scratch of %u waves of %u bytes is beyond a 32-bit offset",
                dispatch->scratch_waves, dispatch->scratch_wave_B);
   }

   if (engine->chip->gfx_level >= GFX11) {
      dispatch->scratch_waves *= engine->chip->info->dev.num_shader_engines;

      /* A shader may enable scratch and not use it. */
      dispatch->scratch_va = SIM_POISON * 0x100000001ull;
      if (is_set(engine, R_00B840_COMPUTE_DISPATCH_SCRATCH_BASE_LO)) {
         dispatch->scratch_va = (uint64_t)GET(R_00B840_COMPUTE_DISPATCH_SCRATCH_BASE_LO) << 8;
         dispatch->scratch_va |= (GET(R_00B844_COMPUTE_DISPATCH_SCRATCH_BASE_HI) & 0xffull) << 40;
      }
   }
}

void
sim_dispatch(struct sim_engine *engine, const uint32_t size[3], uint32_t initiator)
{
   struct sim_cores *cores = &engine->cores;
   struct sim_dispatch dispatch = {.packet_va = engine->cp.packet_va, .tile = {1, 1}};

   engine->shaders.stats.dispatches++;
   if (sim_inject_fault(SIM_HANG_DISPATCH)) {
      sim_cp_wait_idle(engine);
      engine->shaders.timer.ns = MAX2(engine->shaders.timer.ns, engine->deadline_ns + 1);
      return;
   }

   if (!G_00B800_COMPUTE_SHADER_EN(initiator))
      sim_fault("the dispatch initiator lacks COMPUTE_SHADER_EN");
   if (!size[0] || !size[1] || !size[2])
      return;

   read_program(engine, &dispatch, initiator);
   const unsigned waves_per_group = read_grid(engine, &dispatch, size, initiator);
   if (engine->chip->gfx_level >= GFX12)
      read_gfx12_grid(engine, &dispatch);
   check_registers(engine->chip, &dispatch, waves_per_group);
   if (G_00B84C_SCRATCH_EN(dispatch.rsrc2))
      read_scratch(engine, &dispatch, waves_per_group);

   for (unsigned i = 0; i < 3; i++) {
      if (dispatch.first_group[i] >= dispatch.end_group[i])
         return;
   }

   while (cores->dispatches_in_flight == BITFIELD64_MASK(SIM_MAX_DISPATCHES)) {
      if (!sim_cp_step_shaders(engine) && sim_engine_must_stop(engine))
         return;
   }

   const unsigned slot = ffsll(~cores->dispatches_in_flight) - 1;
   dispatch.id = ++cores->last_dispatch_id;
   cores->dispatches[slot] = dispatch;
   cores->spaces[slot] = engine->memory.space;
   cores->dispatches_in_flight |= BITFIELD64_BIT(slot);
   cores->dispatches_to_launch |= BITFIELD64_BIT(slot);
}
