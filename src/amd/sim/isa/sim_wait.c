/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The wait instructions, and the rule that a result is not used before its wait. */

#include "sim_wait.h"

#define MAX_COUNT 0x3f

/* An instruction and a wave each have a filter, with the bits of the registers that the one names
 * and that the other is loading. Most instructions need no more checking than an AND of the two.
 */
static uint64_t
filter_of(struct sim_registers registers)
{
   uint64_t filter = 0;

   for (unsigned reg = registers.first; reg < registers.first + registers.count; reg++)
      filter |= BITFIELD64_BIT(registers.is_vgpr ? reg % 40 : 40 + reg % 24);
   return filter;
}

static void
add_registers(struct sim_inst *inst, struct sim_registers registers)
{
   inst->registers[inst->num_registers++] = registers;
   inst->register_filter |= filter_of(registers);
}

void
sim_bind_registers(const struct sim_asm *line, struct sim_inst *inst)
{
   for (unsigned i = 0; i < line->num_operands; i++) {
      const struct sim_asm_operand *operand = &line->operands[i];
      const struct sim_registers registers = {operand->reg, operand->num_regs,
                                              operand->kind == SIM_ASM_VGPR};
      if (operand->kind != SIM_ASM_VGPR && operand->kind != SIM_ASM_SGPR)
         continue;

      /* A buffer atomic returns its result in the registers that it takes its data from. */
      if (i == 0 && line->returns_later)
         inst->result = registers;
      if (i != 0 || !line->returns_later || sim_after(line->mnemonic, "buffer_atomic"))
         add_registers(inst, registers);
   }

   if (sim_asm_is(line, "s_cbranch_vccz s_cbranch_vccnz v_div_fmas_f32 v_div_fmas_f64 "
                        "v_dual_cndmask_b32"))
      add_registers(inst, (struct sim_registers){SIM_VCC, line->wave_size / 32, false});
   inst->result_filter = filter_of(inst->result);
}

const char *
sim_wait_name(const struct sim_wave *wave, enum sim_queue queue)
{
   static const char *const names[SIM_NUM_QUEUES][2] = {
      [SIM_QUEUE_VECTOR] = {"s_waitcnt vmcnt", "s_wait_loadcnt"},
      [SIM_QUEUE_LDS] = {"s_waitcnt lgkmcnt", "s_wait_dscnt"},
      [SIM_QUEUE_SCALAR] = {"s_waitcnt lgkmcnt", "s_wait_kmcnt"},
      [SIM_QUEUE_SAMPLE] = {"s_waitcnt vmcnt", "s_wait_samplecnt"},
      [SIM_QUEUE_STORE] = {"s_waitcnt vscnt", "s_wait_storecnt"},
   };
   return names[queue][wave->gfx_level >= GFX12];
}

/* Lanes count separately: while one side of a branch is loading a VGPR, ACO lets the other side
 * use that VGPR.
 */
static void
check_queue(const struct sim_wave *wave, enum sim_queue queue, struct sim_registers registers,
            uint64_t lanes)
{
   const struct sim_waits *waits = &wave->waits;

   for (unsigned reg = registers.first; reg < registers.first + registers.count; reg++) {
      const struct sim_pending_load *load = &waits->loads[queue][reg];
      if (load->ticket > waits->counters[queue].finished &&
          (load->direct_lanes | load->sampler_lanes) & lanes) {
         sim_fault("%c%u is used while it is being loaded: no %s covers the load at 0x%" PRIx64,
                   registers.is_vgpr ? 'v' : 's', reg, sim_wait_name(wave, queue), load->inst_va);
      }
   }
}

/* Checks VGPRs against each queue that loads them, apart from one. */
static void
check_vgprs(const struct sim_wave *wave, enum sim_queue exempt, struct sim_registers registers,
            uint64_t lanes)
{
   if (exempt != SIM_QUEUE_VECTOR)
      check_queue(wave, SIM_QUEUE_VECTOR, registers, lanes);
   if (exempt != SIM_QUEUE_LDS)
      check_queue(wave, SIM_QUEUE_LDS, registers, lanes);
   if (exempt != SIM_QUEUE_SAMPLE && wave->waits.counters[SIM_QUEUE_SAMPLE].filter)
      check_queue(wave, SIM_QUEUE_SAMPLE, registers, lanes);
}

void
sim_check_registers(const struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint64_t lanes =
      inst->picks_lane ? BITFIELD64_BIT(sim_picked_lane(wave, inst)) : sim_exec(wave);

   for (unsigned i = 0; i < inst->num_registers; i++) {
      if (inst->registers[i].is_vgpr)
         check_vgprs(wave, SIM_NUM_QUEUES, inst->registers[i], lanes);
      else
         check_queue(wave, SIM_QUEUE_SCALAR, inst->registers[i], UINT64_MAX);
   }
   if (inst->second)
      sim_check_registers(wave, inst->second);
}

void
sim_issue(struct sim_wave *wave, enum sim_queue queue, uint64_t lanes)
{
   const struct sim_inst *inst = wave->inst;
   const struct sim_registers result = inst->result;
   struct sim_waits *waits = &wave->waits;
   struct sim_counter *counter = &waits->counters[queue];

   counter->issued++;
   if (!result.count || !lanes)
      return;

   /* A second load to a register is safe only behind the first in a queue that keeps order. */
   if (waits->filter & inst->result_filter) {
      if (queue == SIM_QUEUE_SCALAR)
         check_queue(wave, queue, result, lanes);
      else
         check_vgprs(wave, queue, result, lanes);
   }

   /* On GFX12 only the counters of vector loads keep order, and their writes to VGPRs do not
    * ("Memory Dependency Counters" in the RDNA 4 manual; ACO's check_instr).
    */
   const enum sim_return_path path =
      wave->gfx_level >= GFX12 && (queue == SIM_QUEUE_VECTOR || queue == SIM_QUEUE_SAMPLE)
         ? SIM_RETURN_EITHER
         : inst->return_path;
   const uint64_t direct_lanes = path != SIM_RETURN_SAMPLER ? lanes : 0;
   const uint64_t sampler_lanes = path != SIM_RETURN_DIRECT ? lanes : 0;

   for (unsigned reg = result.first; reg < result.first + result.count; reg++) {
      struct sim_pending_load *load = &waits->loads[queue][reg];

      if (load->ticket <= counter->finished)
         load->direct_lanes = load->sampler_lanes = 0;
      if ((load->direct_lanes & sampler_lanes) | (load->sampler_lanes & direct_lanes)) {
         sim_fault("v%u may be loaded out of order: no %s covers the load at 0x%" PRIx64, reg,
                   sim_wait_name(wave, queue), load->inst_va);
      }

      load->direct_lanes |= direct_lanes;
      load->sampler_lanes |= sampler_lanes;
      load->ticket = counter->issued;
      load->inst_va = wave->inst_va;
   }
   counter->filter |= inst->result_filter;
   waits->filter |= inst->result_filter;
}

/* Waits until at most `count` operations of the queue are unfinished. */
static void
wait_for(struct sim_waits *waits, enum sim_queue queue, unsigned count)
{
   struct sim_counter *counter = &waits->counters[queue];

   if (counter->issued - counter->finished <= count)
      return;
   counter->finished = counter->issued - count;

   if (!count) {
      counter->filter = 0;
      waits->filter =
         waits->counters[SIM_QUEUE_VECTOR].filter | waits->counters[SIM_QUEUE_LDS].filter |
         waits->counters[SIM_QUEUE_SCALAR].filter | waits->counters[SIM_QUEUE_SAMPLE].filter;
   }
}

/* Scalar loads share the counter of LDS and return in any order, so only 0 covers them. */
static void
wait_for_lgkm(struct sim_waits *waits, unsigned count)
{
   wait_for(waits, SIM_QUEUE_LDS, count);
   if (!count)
      wait_for(waits, SIM_QUEUE_SCALAR, 0);
}

/* Tickets keep counting from one wave to the next, so the old wave's loads need no clearing. */
static void
wait_idle(struct sim_wave *wave, UNUSED const struct sim_inst *inst)
{
   for (enum sim_queue queue = 0; queue < SIM_NUM_QUEUES; queue++)
      wait_for(&wave->waits, queue, 0);
}

void
sim_waits_reset(struct sim_wave *wave)
{
   wait_idle(wave, NULL);
   wave->waits.num_barriers = wave->waits.num_stores = 0;
   wave->shaders->waves_with_late_stores &= ~sim_wave_bit(wave);
}

/* The fields are those of wait_imm::pack in ACO. */
static void
wait_counts(struct sim_wave *wave, const struct sim_inst *inst)
{
   const unsigned bits = inst->simm16;

   if (wave->gfx_level >= GFX12) {
      /* There the operand is ignored (S_WAITCNT in the RDNA 4 manual). */
      wait_idle(wave, inst);
   } else if (wave->gfx_level >= GFX11) {
      wait_for(&wave->waits, SIM_QUEUE_VECTOR, bits >> 10);
      wait_for_lgkm(&wave->waits, bits >> 4 & 0x3f);
   } else {
      wait_for(&wave->waits, SIM_QUEUE_VECTOR,
               (bits & 0xf) | (wave->gfx_level >= GFX9 ? bits >> 14 << 4 : 0));
      wait_for_lgkm(&wave->waits, bits >> 8 & (wave->gfx_level >= GFX10 ? 0x3f : 0xf));
   }
}

/* Before GFX12, the instructions for a single counter add an SGPR to their constant. */
static unsigned
single_count(const struct sim_wave *wave, const struct sim_inst *inst)
{
   return (sim_read32(wave, &inst->src[0]) & MAX_COUNT) + inst->simm16;
}

static void
wait_vmcnt(struct sim_wave *wave, const struct sim_inst *inst)
{
   wait_for(&wave->waits, SIM_QUEUE_VECTOR, single_count(wave, inst));
}

static void
wait_vscnt(struct sim_wave *wave, const struct sim_inst *inst)
{
   wait_for(&wave->waits, SIM_QUEUE_STORE, single_count(wave, inst));
}

static void
wait_lgkmcnt(struct sim_wave *wave, const struct sim_inst *inst)
{
   wait_for_lgkm(&wave->waits, single_count(wave, inst));
}

static void
wait_dscnt(struct sim_wave *wave, const struct sim_inst *inst)
{
   wait_for(&wave->waits, SIM_QUEUE_LDS, inst->simm16);
}

static void
wait_samplecnt(struct sim_wave *wave, const struct sim_inst *inst)
{
   wait_for(&wave->waits, SIM_QUEUE_SAMPLE, inst->simm16);
}

/* Scalar loads return in any order, so only 0 covers them. */
static void
wait_kmcnt(struct sim_wave *wave, const struct sim_inst *inst)
{
   if (!inst->simm16)
      wait_for(&wave->waits, SIM_QUEUE_SCALAR, 0);
}

static void
wait_loadcnt_dscnt(struct sim_wave *wave, const struct sim_inst *inst)
{
   wait_for(&wave->waits, SIM_QUEUE_VECTOR, inst->simm16 >> 8);
   wait_for(&wave->waits, SIM_QUEUE_LDS, inst->simm16 & MAX_COUNT);
}

static void
wait_storecnt_dscnt(struct sim_wave *wave, const struct sim_inst *inst)
{
   wait_for(&wave->waits, SIM_QUEUE_STORE, inst->simm16 >> 8);
   wait_for(&wave->waits, SIM_QUEUE_LDS, inst->simm16 & MAX_COUNT);
}

bool
sim_bind_wait(struct sim_asm *line, struct sim_inst *inst)
{
   static const struct {
      const char *names;
      void (*execute)(struct sim_wave *wave, const struct sim_inst *inst);
      uint16_t fields; /* the bits of simm16 that have a meaning */
   } ops[] = {
      {"s_waitcnt", wait_counts, UINT16_MAX},
      {"s_waitcnt_vmcnt s_wait_loadcnt", wait_vmcnt, MAX_COUNT},
      {"s_waitcnt_vscnt s_wait_storecnt", wait_vscnt, MAX_COUNT},
      {"s_waitcnt_lgkmcnt", wait_lgkmcnt, MAX_COUNT},
      {"s_wait_dscnt", wait_dscnt, MAX_COUNT},
      {"s_wait_samplecnt", wait_samplecnt, MAX_COUNT},
      {"s_wait_kmcnt", wait_kmcnt, MAX_COUNT >> 1},
      {"s_wait_loadcnt_dscnt", wait_loadcnt_dscnt, MAX_COUNT << 8 | MAX_COUNT},
      {"s_wait_storecnt_dscnt", wait_storecnt_dscnt, MAX_COUNT << 8 | MAX_COUNT},
      {"s_wait_idle", wait_idle, MAX_COUNT},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(ops); i++) {
      if (sim_asm_is(line, ops[i].names)) {
         inst->execute = ops[i].execute;
         inst->src[0] = line->gfx_level >= GFX12 ? (struct sim_operand){.reg = SIM_ZERO}
                                                 : sim_asm_source(line, 0, SIM_U32);
         return !(inst->simm16 & ~ops[i].fields);
      }
   }
   return false;
}
