/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Instructions that steer a wave: branches, barriers, modes, clocks and cache control. */

#include "util/u_math.h"

#include "sim_wait.h"
#include "sim_watch.h"

enum hardware_register {
   HW_REG_MODE = 1,
   HW_REG_SH_MEM_BASES = 15,
   HW_REG_FLAT_SCR_LO = 20,
   HW_REG_FLAT_SCR_HI = 21,
   HW_REG_SHADER_CYCLES = 29,
   HW_REG_SHADER_CYCLES_HI = 30,
};

#define GROUP_BARRIER (-1)

#define MSG_DEALLOC_VGPRS    3
#define MSG_RTN_GET_REALTIME 0x83

/* s_sleep counts in units of 64 cycles. */
#define SLEEP_UNIT_NS 40

static void
nop(UNUSED struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
}

static void
end_program(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   /* "Barrier Complete" in the RDNA 4 manual forbids this. */
   if (wave->group->signalled & sim_wave_bit(wave))
      sim_fault("the wave ends after it signalled a barrier, which it did not wait for");
   wave->state = SIM_WAVE_ENDED;
   wave->credit = 0;
   if (sim_watcher.end)
      sim_watcher.end(&wave->watched);
}

/* Without a thread trace, this does nothing ("S_TTRACEDATA" in the ISA manuals). */
static void
trace_data(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   if (sim_watcher.trace_data)
      sim_watcher.trace_data(&wave->watched, wave->sgprs[SIM_M0], sim_exec(wave));
}

/* Barriers complete between turns, so both halves end the turn. */
static void
signal_barrier(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   struct sim_group *group = wave->group;

   if ((group->signalled | group->released) & sim_wave_bit(wave))
      sim_fault("the wave signals a barrier twice, with no wait between");
   sim_waits_at_barrier(wave);
   group->signalled |= sim_wave_bit(wave);
   wave->credit = 0;
}

static void
wait_for_barrier(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   if (!((wave->group->signalled | wave->group->released) & sim_wave_bit(wave)))
      sim_fault("the wave waits for a barrier that it has not signalled");
   wave->state = SIM_WAVE_AT_BARRIER;
   wave->credit = 0;
}

static void
barrier(struct sim_wave *wave, const struct sim_inst *inst)
{
   signal_barrier(wave, inst);
   wait_for_barrier(wave, inst);
}

static void
go_to_sleep(struct sim_wave *wave, const struct sim_inst *inst)
{
   wave->shaders->timer.ns += (inst->simm16 & 0x7f) * SLEEP_UNIT_NS;
   wave->credit = 0;
}

static void
trap(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   sim_fault("the shader trapped or ran past its end");
}

#define BRANCH(name, condition)                                                                    \
   static void name(struct sim_wave *wave, const struct sim_inst *inst)                            \
   {                                                                                               \
      if (condition)                                                                               \
         wave->pc += (int16_t)inst->simm16 * 4;                                                    \
   }

BRANCH(branch, true)
BRANCH(branch_scc0, !wave->sgprs[SIM_SCC])
BRANCH(branch_scc1, wave->sgprs[SIM_SCC])
BRANCH(branch_vccz, !sim_lane_mask(wave, SIM_VCC))
BRANCH(branch_vccnz, sim_lane_mask(wave, SIM_VCC))
BRANCH(branch_execz, !sim_exec(wave))
BRANCH(branch_execnz, sim_exec(wave))

/* The PC has 48 bits, and reads sign-extended ("Program Counter" in the RDNA 3 manual). LLVM
 * counts on that for every chip before GFX12, which extends it with zeros (hasGetPCZeroExtension).
 */
static uint64_t
read_pc(const struct sim_wave *wave)
{
   return wave->gfx_level >= GFX12 ? wave->pc & SIM_VA_MASK : sim_extend_va(wave->pc);
}

static void
get_pc(struct sim_wave *wave, const struct sim_inst *inst)
{
   sim_set_sgpr_pair(wave, inst->dst.reg, read_pc(wave));
}

static void
set_pc(struct sim_wave *wave, const struct sim_inst *inst)
{
   wave->pc = sim_read64(wave, &inst->src[0]) & SIM_VA_MASK & ~3ull;
}

static void
swap_pc(struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint64_t next = read_pc(wave);
   set_pc(wave, inst);
   sim_set_sgpr_pair(wave, inst->dst.reg, next);
}

static void
call(struct sim_wave *wave, const struct sim_inst *inst)
{
   get_pc(wave, inst);
   branch(wave, inst);
}

/* The clock moves between turns, so this ends the turn. */
static uint64_t
read_clock(struct sim_wave *wave)
{
   wave->credit = 0;
   return sim_timestamp(&wave->shaders->timer);
}

static void
get_time(struct sim_wave *wave, const struct sim_inst *inst)
{
   sim_set_sgpr_pair(wave, inst->dst.reg, read_clock(wave));
   sim_issue(wave, SIM_QUEUE_SCALAR, UINT64_MAX);
}

static void
send_message(struct sim_wave *wave, const struct sim_inst *inst)
{
   if (wave->gfx_level < GFX11 || inst->simm16 != MSG_DEALLOC_VGPRS)
      sim_fault("this message is not simulated");
   wave->num_vgprs = 0;
}

static void
ask_message(struct sim_wave *wave, const struct sim_inst *inst)
{
   if ((inst->simm16 & 0xff) != MSG_RTN_GET_REALTIME)
      sim_fault("this message is not simulated");

   const uint64_t time = read_clock(wave);
   memcpy(&wave->sgprs[inst->dst.reg], &time, strstr(inst->text, "_b64") ? 8 : 4);
   sim_issue(wave, SIM_QUEUE_SCALAR, UINT64_MAX);
}

static uint32_t
hardware_register(struct sim_wave *wave, enum hardware_register id)
{
   const bool is_gfx12 = wave->gfx_level >= GFX12;

   switch (id) {
   case HW_REG_MODE:
      return wave->mode;
   case HW_REG_SH_MEM_BASES:
      if (is_gfx12)
         break;
      return SIM_SHARED_APERTURE >> 32 | SIM_PRIVATE_APERTURE >> 48;
   case HW_REG_FLAT_SCR_LO:
   case HW_REG_FLAT_SCR_HI:
      return wave->sgprs[SIM_FLAT_SCRATCH + id - HW_REG_FLAT_SCR_LO];
   case HW_REG_SHADER_CYCLES:
      return read_clock(wave) & BITFIELD_MASK(is_gfx12 ? 32 : 20);
   case HW_REG_SHADER_CYCLES_HI:
      if (!is_gfx12)
         break;
      return read_clock(wave) >> 32;
   default:
      break;
   }
   sim_fault("hardware register %u is not simulated", id);
}

/* simm16 has the register in bits 5:0, the field's offset in 10:6, and its size - 1 in 15:11. */
static void
get_register(struct sim_wave *wave, const struct sim_inst *inst)
{
   wave->sgprs[inst->dst.reg] =
      hardware_register(wave, inst->simm16 & 0x3f) >> (inst->simm16 >> 6 & 0x1f) &
      BITFIELD_MASK((inst->simm16 >> 11) + 1);
}

static void
set_register(struct sim_wave *wave, const struct sim_inst *inst)
{
   const enum hardware_register id = inst->simm16 & 0x3f;
   const unsigned offset = inst->simm16 >> 6 & 0x1f;
   const uint32_t field = BITFIELD_MASK((inst->simm16 >> 11) + 1) << offset;
   const uint32_t value =
      (hardware_register(wave, id) & ~field) | (sim_read32(wave, &inst->src[0]) << offset & field);

   if (id == HW_REG_MODE)
      sim_wave_set_mode(wave, value);
   else if (wave->gfx_level < GFX12 && (id == HW_REG_FLAT_SCR_LO || id == HW_REG_FLAT_SCR_HI))
      wave->sgprs[SIM_FLAT_SCRATCH + id - HW_REG_FLAT_SCR_LO] = value;
   else
      sim_fault("hardware register %u is read-only", id);
}

static void
set_round_mode(struct sim_wave *wave, const struct sim_inst *inst)
{
   sim_wave_set_mode(wave, (wave->mode & ~SIM_MODE_ROUND) | (inst->simm16 & 0xf));
}

static void
set_denorm_mode(struct sim_wave *wave, const struct sim_inst *inst)
{
   sim_wave_set_mode(wave, (wave->mode & ~SIM_MODE_DENORM) | (inst->simm16 & 0xf) << 4);
}

/* M0 has the index in bits 7:0, and the operands that it applies to in 15:12. */
static void
set_index(struct sim_wave *wave, const struct sim_inst *inst)
{
   wave->sgprs[SIM_M0] = (wave->sgprs[SIM_M0] & ~0xff) | (sim_read32(wave, &inst->src[0]) & 0xff);
}

static void
index_on(struct sim_wave *wave, const struct sim_inst *inst)
{
   set_index(wave, inst);
   wave->sgprs[SIM_M0] = (wave->sgprs[SIM_M0] & ~0xf000) | (inst->simm16 >> 8 & 0xf) << 12;
   wave->index_vgprs = true;
}

static void
index_off(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   wave->index_vgprs = false;
}

/* Moves one or two SGPRs, with M0 added to the number of the source or of the destination. */
static void
move_relative(struct sim_wave *wave, const struct sim_inst *inst)
{
   const unsigned count = strstr(inst->text, "_b64") ? 2 : 1;
   struct sim_operand src = inst->src[0], dst = inst->dst;
   struct sim_operand *moved = sim_after(inst->text, "s_movrels") ? &src : &dst;

   /* Out of range, a source reads s0 and a destination is dropped. */
   const uint64_t reg = (uint64_t)moved->reg + wave->sgprs[SIM_M0];
   moved->reg = reg + count <= SIM_VCC ? reg : moved == &src ? 0 : SIM_SINK;
   memcpy(&wave->sgprs[dst.reg], &(uint64_t){sim_read64(wave, &src)}, count * 4);
}

static void
invalidate_scalar(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   sim_cache_invalidate(wave->memory, wave->scalar_caches.near);
}

static void
invalidate_vector(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   sim_cache_invalidate(wave->memory, wave->vector_caches.near);
}

static void
invalidate_gl1(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   sim_cache_invalidate(wave->memory, wave->vector_caches.far);
}

static void
invalidate_code(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   sim_cache_operate(wave->memory, SIM_INVALIDATE_CODE);
   wave->credit = 0;
}

static const struct {
   const char *names;
   void (*execute)(struct sim_wave *wave, const struct sim_inst *inst);
   /* Which operand is the source. The destination, if there is one, is the first. */
   unsigned src;
} ops[] = {
   {"s_waitcnt_expcnt s_wait_expcnt s_wait_bvhcnt s_waitcnt_depctr s_wait_alu s_delay_alu "
    "s_singleuse_vdst s_nop v_nop s_clause s_setprio "
    "s_inst_prefetch s_set_inst_prefetch_distance s_wakeup s_dcache_wb s_dcache_wb_vol",
    nop, 0},
   {"s_endpgm", end_program, 0},
   {"s_ttracedata", trace_data, 0},
   {"s_barrier", barrier, 0},
   {"s_barrier_signal", signal_barrier, 0},
   {"s_barrier_wait", wait_for_barrier, 0},
   {"s_sleep", go_to_sleep, 0},
   {"s_trap s_sethalt s_code_end", trap, 0},
   {"s_branch", branch, 0},
   {"s_cbranch_scc0", branch_scc0, 0},
   {"s_cbranch_scc1", branch_scc1, 0},
   {"s_cbranch_vccz", branch_vccz, 0},
   {"s_cbranch_vccnz", branch_vccnz, 0},
   {"s_cbranch_execz", branch_execz, 0},
   {"s_cbranch_execnz", branch_execnz, 0},
   {"s_getpc_b64", get_pc, 0},
   {"s_setpc_b64", set_pc, 0},
   {"s_swappc_b64", swap_pc, 1},
   {"s_call_b64", call, 0},
   {"s_memtime s_memrealtime", get_time, 0},
   {"s_sendmsg", send_message, 0},
   {"s_sendmsg_rtn_b32 s_sendmsg_rtn_b64", ask_message, 0},
   {"s_getreg_b32", get_register, 0},
   {"s_setreg_b32 s_setreg_imm32_b32", set_register, 1},
   {"s_round_mode", set_round_mode, 0},
   {"s_denorm_mode", set_denorm_mode, 0},
   {"s_set_gpr_idx_on", index_on, 0},
   {"s_set_gpr_idx_idx", set_index, 0},
   {"s_set_gpr_idx_off", index_off, 0},
   {"s_movrels_b32 s_movrels_b64 s_movreld_b32 s_movreld_b64", move_relative, 1},
   {"s_dcache_inv s_dcache_inv_vol", invalidate_scalar, 0},
   {"buffer_wbinvl1 buffer_wbinvl1_vol buffer_gl0_inv", invalidate_vector, 0},
   {"buffer_gl1_inv s_gl1_inv", invalidate_gl1, 0},
   {"s_icache_inv", invalidate_code, 0},
};

/* The bits of simm16 to which the manuals give no meaning. */
static uint16_t
reserved_bits(const struct sim_asm *line)
{
   return sim_asm_is(line, "s_round_mode s_denorm_mode") ? 0xfff0
          : sim_asm_is(line, "s_sleep")                  ? 0xff80
          : sim_asm_is(line, "s_set_gpr_idx_on")         ? 0xf000
                                                         : 0;
}

bool
sim_bind_control(struct sim_asm *line, struct sim_inst *inst)
{
   for (unsigned i = 0; i < ARRAY_SIZE(ops); i++) {
      if (sim_asm_is(line, ops[i].names)) {
         inst->execute = ops[i].execute;
         inst->dst = sim_asm_destination(line, 0, SIM_U32);
         inst->src[0] = sim_asm_source(line, ops[i].src, SIM_U32);
         line->returns_later = inst->execute == get_time || inst->execute == ask_message;

         /* The only other barrier is the trap handler's. */
         if (sim_after(line->mnemonic, "s_barrier_"))
            return (int16_t)inst->src[0].constant == GROUP_BARRIER && inst->size_B == 4;
         return !(inst->simm16 & reserved_bits(line));
      }
   }
   return false;
}
