/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The PM4 packets. Their layouts are those of Mesa's sid.h and of the code that emits them.
 *
 * A handler gets the packet's body, which is its dwords after the header.
 */

#include "util/os_time.h"

#include "sim_engine.h"

#define REWIND_VALID (1u << 31)

/* While the CP polls with nothing else to do, GPU time passes much more slowly than real time. A
 * busy host is thus not mistaken for a hang.
 */
#define POLL_GPU_NS  5000
#define POLL_REAL_US 100

static unsigned
body_dw(const struct sim_engine *engine)
{
   return PKT_COUNT_G(engine->cp.packet[0]) + 1;
}

static void
expect_size(struct sim_engine *engine, unsigned expected_dw)
{
   if (body_dw(engine) != expected_dw) {
      sim_fault("the packet has %u dwords after its header, where this ring takes %u",
                body_dw(engine), expected_dw);
   }
}

static NORETURN void
unknown_field(const char *field, unsigned value)
{
   sim_fault("%s %u is not simulated", field, value);
}

/* Returns those of a packet's operations that take effect. */
static unsigned
undropped(struct sim_engine *engine, unsigned ops)
{
   struct sim_cp *cp = &engine->cp;

   if (!(ops & sim_options.dropped_ops) || !cp->drop_countdown)
      return ops;
   return --cp->drop_countdown ? ops : ops & ~sim_options.dropped_ops;
}

/* Reads a packet's operand from memory. */
static void
read_dwords(struct sim_engine *engine, uint64_t va, uint32_t *data, unsigned count,
            uint32_t hazards)
{
   if (va % 4)
      sim_fault("the address 0x%" PRIx64 " is not aligned to a dword", va);
   for (unsigned i = 0; i < count; i++)
      sim_cp_check_visible(engine, va + i * 4, hazards);
   sim_memory_read(&engine->memory, va, data, count * 4);
}

/* The graphics ring reads some operands in the PFP, which runs ahead (si_memory_barrier). */
static uint32_t
front_end_hazards(const struct sim_engine *engine)
{
   return engine->graphics ? SIM_CP_HAZARDS : 1u << SIM_IN_L2;
}

/* Only the SH registers have a bearing on a dispatch. */
static void
write_register(struct sim_engine *engine, uint32_t offset_dw, uint32_t value)
{
   const uint32_t index = offset_dw - SI_SH_REG_OFFSET / 4;

   if (index < SIM_NUM_SH_REGS) {
      engine->cp.sh_regs[index] = value;
      BITSET_SET(engine->cp.sh_regs_set, index);
   }
}

static void
set_sh_reg(struct sim_engine *engine, const uint32_t *body)
{
   const unsigned first = body[0] & 0xffff, count = body_dw(engine) - 1;

   if (!count || first + count > SIM_NUM_SH_REGS)
      sim_fault("%u registers from offset 0x%x are not a range of SH registers", count, first);
   for (unsigned i = 0; i < count; i++)
      write_register(engine, SI_SH_REG_OFFSET / 4 + first + i, body[1 + i]);
}

/* Each two dwords hold an offset and its value. */
static void
set_sh_reg_pairs(struct sim_engine *engine, const uint32_t *body)
{
   if (body_dw(engine) % 2)
      sim_fault("%u dwords are not a number of pairs", body_dw(engine));

   for (const uint32_t *pair = body; pair < body + body_dw(engine); pair += 2)
      write_register(engine, SI_SH_REG_OFFSET / 4 + (pair[0] & 0xffff), pair[1]);
}

/* After the number of registers, each three dwords hold two offsets and then their two values. */
static void
set_sh_reg_packed(struct sim_engine *engine, const uint32_t *body)
{
   if (!body[0] || body[0] % 2 || body[0] > SIM_MAX_PACKET_DW)
      sim_fault("%u registers are not a number of pairs", body[0]);
   expect_size(engine, 1 + body[0] / 2 * 3);

   for (const uint32_t *pair = body + 1; pair < body + body_dw(engine); pair += 3) {
      write_register(engine, SI_SH_REG_OFFSET / 4 + (pair[0] & 0xffff), pair[1]);
      write_register(engine, SI_SH_REG_OFFSET / 4 + (pair[0] >> 16), pair[2]);
   }
}

/* For state that only draws, images and performance depend on. */
static void
no_effect(UNUSED struct sim_engine *engine, UNUSED const uint32_t *body)
{
}

static void
dispatch(struct sim_engine *engine, const uint32_t size[3], uint32_t initiator)
{
   if (engine->graphics && !PKT3_SHADER_TYPE_G(engine->cp.packet[0]))
      sim_fault("a dispatch on the graphics ring needs SHADER_TYPE in its header");
   sim_dispatch(engine, size, initiator);
}

static void
dispatch_direct(struct sim_engine *engine, const uint32_t *body)
{
   dispatch(engine, body, body[3]);
}

static void
set_base(struct sim_engine *engine, const uint32_t *body)
{
   if (body[0] != 1)
      unknown_field("BASE_INDEX", body[0]);
   engine->cp.indirect_base = sim_qword(&body[1]);
}

/* A compute ring takes an address, and the graphics ring an offset (radv_emit_dispatch_packets). */
static void
dispatch_indirect(struct sim_engine *engine, const uint32_t *body)
{
   uint32_t size[3];

   expect_size(engine, engine->graphics ? 2 : 3);
   read_dwords(engine, engine->graphics ? engine->cp.indirect_base + body[0] : sim_qword(body),
               size, 3, front_end_hazards(engine));
   dispatch(engine, size, body[body_dw(engine) - 1]);
}

static void
indirect_buffer(struct sim_engine *engine, const uint32_t *body)
{
   struct sim_cp *cp = &engine->cp;
   const bool chain = G_3F2_CHAIN(body[2]);

   if (!G_3F2_VALID(body[2]) && (chain || !engine->graphics))
      sim_fault("the packet's VALID bit is clear");

   if (chain) {
      if (cp->ib.va != cp->ib.end_va)
         sim_fault("a chain must be the last packet of its command buffer");
   } else if (!engine->graphics) {
      sim_fault("a compute ring has no IB2, and can only chain");
   } else if (cp->caller.end_va) {
      sim_fault("an IB2 cannot call another");
   } else {
      cp->caller = cp->ib;
   }
   sim_cp_jump(engine, sim_qword(body), G_3F2_IB_SIZE(body[2]));

   cp->num_chains += chain;
   const bool drops = chain && cp->num_chains >= sim_options.first_dropping_chain &&
                      cp->num_chains <= sim_options.last_dropping_chain;
   cp->drop_countdown = drops ? sim_options.dropped_nth : 0;
}

static void
cond_exec(struct sim_engine *engine, const uint32_t *body)
{
   struct sim_ib_cursor *ib = &engine->cp.ib;
   const uint64_t skip_B = (body[3] & 0x3fff) * 4;
   uint32_t condition;

   if (skip_B > ib->end_va - ib->va)
      sim_fault("the packet would skip past the end of its command buffer");
   read_dwords(engine, sim_qword(body), &condition, 1, front_end_hazards(engine));
   if (!condition)
      ib->va += skip_B;
}

/* Waits a little for a change in memory, which may also come from the host or another ring. */
static bool
poll_again(struct sim_engine *engine)
{
   if (!sim_cp_step_shaders(engine)) {
      sim_dma_finish(engine);
      engine->shaders.timer.ns += POLL_GPU_NS;
      os_time_sleep(POLL_REAL_US);
   }
   return !sim_engine_must_stop(engine);
}

/* REWIND waits until its own VALID bit is set in memory, and then fetches anew what follows. */
static void
rewind_packet(struct sim_engine *engine, const uint32_t *body)
{
   uint32_t control = body[0];

   while (!(control & REWIND_VALID) && poll_again(engine))
      read_dwords(engine, engine->cp.packet_va + 4, &control, 1, 1u << SIM_IN_L2);
   if (undropped(engine, SIM_REFETCH))
      sim_end_hazard(&engine->memory, SIM_READ_AHEAD);
}

/* This holds back the PFP, but does not take from it what it has fetched of the current buffer. */
static void
pfp_sync_me(struct sim_engine *engine, UNUSED const uint32_t *body)
{
   struct sim_memory *memory = &engine->memory;
   const struct sim_ib_cursor *ib = &engine->cp.ib;
   struct util_dynarray fetched = {0};

   if (!undropped(engine, SIM_REFETCH))
      return;

   for (uint64_t va = ib->va, step; va < ib->end_va; va += step) {
      struct sim_page *page = sim_translate(&engine->memory, va, AMDGPU_VM_PAGE_READABLE);
      step = *sim_hidden_dwords(memory, page, va) ? 4 : SIM_LINE_B - va % SIM_LINE_B;
      if (step == 4 && sim_is_hidden(&engine->memory, va, SIM_READ_AHEAD))
         util_dynarray_append(&fetched, uint64_t, va);
   }

   sim_end_hazard(memory, SIM_READ_AHEAD);

   util_dynarray_foreach (&fetched, uint64_t, va) {
      struct sim_page *page = sim_translate(&engine->memory, *va, AMDGPU_VM_PAGE_READABLE);
      *sim_hidden_dwords(memory, page, *va) |= sim_dword_mask(*va % SIM_LINE_B, 4)
                                               << SIM_READ_AHEAD;
   }
   util_dynarray_fini(&fetched);
}

static void
wait_reg_mem(struct sim_engine *engine, const uint32_t *body)
{
   /* For each function, whether it holds when the value is less, equal and greater. */
   static const uint8_t holds[] = {0x7, 0x1, 0x3, 0x2, 0x5, 0x6, 0x4};
   const unsigned function = body[0] & 7, space = body[0] >> 4 & 0xf;
   uint32_t value;

   if (function >= ARRAY_SIZE(holds))
      unknown_field("FUNCTION", function);
   if (space != 1)
      unknown_field("MEM_SPACE and OPERATION", space);
   if (!undropped(engine, SIM_WAIT_IDLE))
      return;

   engine->shaders.stats.idle_waits++;
   do {
      read_dwords(engine, sim_qword(&body[1]), &value, 1, 1u << SIM_IN_L2);
      value &= body[4];
   } while (!(holds[function] >> ((value >= body[3]) + (value > body[3])) & 1) &&
            poll_again(engine));

   /* A wait in the PFP keeps it from reading further operands and buffers. */
   if (engine->graphics && body[0] & WAIT_REG_MEM_PFP)
      pfp_sync_me(engine, body);
}

/* A bug of the compute rings' firmware, where waves can be saved and restored. PAL's
 * CanUseCsPartialFlush has the feature versions that mended it.
 */
static bool
partial_flush_returns_early(const struct sim_engine *engine)
{
   static const uint32_t mended_in[NUM_GFX_VERSIONS] = {
      [GFX8] = UINT32_MAX,
      [GFX9] = 52,
      [GFX10] = 32,
      [GFX10_3] = 35,
   };

   return sim_options.save_waves && !engine->graphics &&
          engine->chip->info->fw_gfx_me.feature < mended_in[engine->chip->gfx_level];
}

static void
event_write(struct sim_engine *engine, const uint32_t *body)
{
   const unsigned event = G_490_EVENT_TYPE(body[0]), index = G_490_EVENT_INDEX(body[0]);

   switch (event) {
   case V_028A90_CS_PARTIAL_FLUSH:
      if (index != 4)
         sim_fault("CS_PARTIAL_FLUSH needs EVENT_INDEX 4, not %u", index);
      engine->shaders.stats.idle_waits++;
      if (undropped(engine, SIM_WAIT_IDLE) && !partial_flush_returns_early(engine))
         sim_cp_wait_idle(engine);
      break;
   case V_028A90_PIPELINESTAT_START:
   case V_028A90_PIPELINESTAT_STOP:
      break;
   /* These concern draws, of which there are none. */
   case V_028A90_BREAK_BATCH:
   case V_028A90_FLUSH_AND_INV_CB_META:
   case V_028A90_FLUSH_AND_INV_DB_META:
   case V_028A90_FLUSH_DFSM:
   case V_028A90_PIXEL_PIPE_STAT_CONTROL:
   case V_028A90_PS_PARTIAL_FLUSH:
   case V_028A90_SQ_NON_EVENT:
   case V_028A90_VGT_FLUSH:
   case V_028A90_VS_PARTIAL_FLUSH:
   case V_028A90_ZPASS_DONE:
      if (!engine->graphics)
         sim_fault("a compute ring does not have event %u", event);
      break;
   default:
      unknown_field("EVENT_TYPE", event);
   }
}

/* CP_COHER_CNTL, before GFX10. L2 is written back by TC_WB together with TC or TC_NC, and not
 * by TC_WB alone (gfx6_emit_barrier).
 */
static unsigned
coher_cache_ops(uint32_t cntl)
{
   const bool write_back = G_0301F0_TC_WB_ACTION_ENA(cntl) &&
                           (G_0301F0_TC_ACTION_ENA(cntl) || G_0301F0_TC_NC_ACTION_ENA(cntl));

   return (G_0301F0_SH_ICACHE_ACTION_ENA(cntl) ? SIM_INVALIDATE_CODE : 0) |
          (G_0301F0_SH_KCACHE_ACTION_ENA(cntl) ? SIM_INVALIDATE_SCALAR : 0) |
          (G_0301F0_TCL1_ACTION_ENA(cntl) ? SIM_INVALIDATE_VECTOR : 0) |
          (G_0301F0_TC_ACTION_ENA(cntl) ? SIM_INVALIDATE_L2 : 0) |
          (write_back ? SIM_WRITE_BACK_L2 : 0);
}

static void
surface_sync(struct sim_engine *engine, const uint32_t *body)
{
   sim_engine_operate_caches(engine, undropped(engine, coher_cache_ops(body[0])));
}

/* This does not wait for the shaders (si_cp_acquire_mem). */
static void
acquire_mem(struct sim_engine *engine, const uint32_t *body)
{
   expect_size(engine, engine->chip->gfx_level >= GFX10 ? 7 : 6);
   if (engine->chip->gfx_level < GFX10) {
      surface_sync(engine, body);
      return;
   }

   /* Unless it is told to wait for an earlier RELEASE_MEM. */
   const bool waits = engine->chip->gfx_level >= GFX11 && G_585_PWS_ENA(body[5]);
   if (waits && !engine->graphics)
      sim_fault("a compute ring does not have PWS");
   while (waits && engine->cp.eop_events.size && sim_cp_step_shaders(engine))
      ;

   const uint32_t gcr = body[6];
   const unsigned ops = (G_586_GLI_INV(gcr) ? SIM_INVALIDATE_CODE : 0) |
                        (G_586_GLK_INV(gcr) ? SIM_INVALIDATE_SCALAR : 0) |
                        (G_586_GLV_INV(gcr) ? SIM_INVALIDATE_VECTOR : 0) |
                        (G_586_GL1_INV(gcr) ? SIM_INVALIDATE_GL1 : 0) |
                        (G_586_GL2_INV(gcr) ? SIM_INVALIDATE_L2 : 0) |
                        (G_586_GL2_WB(gcr) ? SIM_WRITE_BACK_L2 : 0);
   sim_engine_operate_caches(engine, undropped(engine, ops));

   if (engine->graphics &&
       (waits ? G_580_PWS_STAGE_SEL(body[0]) == V_580_CP_PFP : !(body[0] >> 31)))
      pfp_sync_me(engine, body);
}

static void
queue_eop_event(struct sim_engine *engine, uint32_t cntl, uint32_t selects, uint64_t va,
                uint64_t data)
{
   const unsigned data_sel = selects >> 29;
   struct sim_eop_event event = {
      .data_sel = data_sel,
      .va = va,
      .data = data,
      .to_l2 = selects & EOP_DST_SEL(EOP_DST_SEL_TC_L2),
   };

   if (data_sel > EOP_DATA_SEL_TIMESTAMP)
      unknown_field("DATA_SEL", data_sel);
   if (data_sel >= EOP_DATA_SEL_VALUE_64BIT && va % 8)
      sim_fault("the address 0x%" PRIx64 " is not aligned to 8 bytes", va);

   if (engine->chip->gfx_level >= GFX10) {
      event.cache_ops =
         (G_490_GLV_INV(cntl) ? SIM_INVALIDATE_VECTOR : 0) |
         (G_490_GL1_INV(cntl) ? SIM_INVALIDATE_GL1 : 0) |
         (G_490_GL2_INV(cntl) ? SIM_INVALIDATE_L2 : 0) |
         (G_490_GL2_WB(cntl) ? SIM_WRITE_BACK_L2 : 0) |
         (engine->chip->gfx_level >= GFX11 && G_490_GLK_INV(cntl) ? SIM_INVALIDATE_SCALAR : 0);
   } else {
      event.cache_ops = (cntl & EVENT_TCL1_ACTION_ENA ? SIM_INVALIDATE_VECTOR : 0) |
                        (cntl & EVENT_TC_ACTION_ENA ? SIM_INVALIDATE_L2 : 0) |
                        (cntl & EVENT_TC_WB_ACTION_ENA ? SIM_WRITE_BACK_L2 : 0);
   }
   event.cache_ops = undropped(engine, event.cache_ops);
   sim_cp_queue_eop_event(engine, event);
}

static void
release_mem(struct sim_engine *engine, const uint32_t *body)
{
   if (engine->chip->gfx_level == GFX8 && engine->graphics)
      sim_fault("the graphics ring of GFX8 does not have this packet");
   expect_size(engine, engine->chip->gfx_level >= GFX9 ? 7 : 6);
   queue_eop_event(engine, body[0], body[1], sim_qword(&body[2]), sim_qword(&body[4]));
}

static void
event_write_eop(struct sim_engine *engine, const uint32_t *body)
{
   queue_eop_event(engine, body[0], body[2], sim_qword(&body[1]) & SIM_VA_MASK,
                   sim_qword(&body[3]));
}

/* WRITE_DATA and COPY_DATA number their destinations alike. */
static void
write_to(struct sim_engine *engine, unsigned dst_sel, uint64_t address, const uint32_t *data,
         unsigned count)
{
   switch (dst_sel) {
   case V_370_MEM_MAPPED_REGISTER:
      for (unsigned i = 0; i < count; i++)
         write_register(engine, address + i, data[i]);
      break;
   case V_370_MEM_GRBM:
   case V_370_TC_L2:
   case V_370_MEM:
      sim_cp_write(engine, address, data, count * 4, dst_sel == V_370_TC_L2);
      break;
   default:
      unknown_field("DST_SEL", dst_sel);
   }
}

static void
write_data(struct sim_engine *engine, const uint32_t *body)
{
   if (body_dw(engine) < 4)
      sim_fault("the packet has no data");
   if (G_370_WR_ONE_ADDR(body[0]))
      unknown_field("WR_ONE_ADDR", 1);
   write_to(engine, G_370_DST_SEL(body[0]), sim_qword(&body[1]), &body[3], body_dw(engine) - 3);
}

static void
copy_data(struct sim_engine *engine, const uint32_t *body)
{
   const unsigned src_sel = COPY_DATA_SRC_SEL(body[0]);
   const unsigned count = body[0] & COPY_DATA_COUNT_SEL ? 2 : 1;
   uint32_t data[2] = {body[1], body[2]};

   switch (src_sel) {
   case COPY_DATA_IMM:
      break;
   case COPY_DATA_SRC_MEM:
   case COPY_DATA_TC_L2:
      read_dwords(engine, sim_qword(&body[1]), data, count,
                  src_sel == COPY_DATA_TC_L2 ? 0 : 1u << SIM_IN_L2);
      break;
   case COPY_DATA_TIMESTAMP:
      memcpy(data, &(uint64_t){sim_timestamp(&engine->shaders.timer)}, sizeof(data));
      break;
   default:
      unknown_field("SRC_SEL", src_sel);
   }
   write_to(engine, G_370_DST_SEL(body[0]), sim_qword(&body[3]), data, count);
}

static const struct packet {
   void (*execute)(struct sim_engine *engine, const uint32_t *body);
   uint8_t body_dw; /* 0 if it varies */
   bool graphics_only;
   enum amd_gfx_level first_level, last_level; /* CLASS_UNKNOWN is no limit */
} packets[256] = {
   [PKT3_ACQUIRE_MEM] = {.execute = acquire_mem},
   [PKT3_CLEAR_STATE] = {no_effect, 1, .graphics_only = true, .last_level = GFX11_5},
   [PKT3_COND_EXEC] = {.execute = cond_exec, .body_dw = 4},
   [PKT3_CONTEXT_CONTROL] = {.execute = no_effect, .body_dw = 2, .graphics_only = true},
   [PKT3_COPY_DATA] = {.execute = copy_data, .body_dw = 5},
   [PKT3_DISPATCH_DIRECT] = {.execute = dispatch_direct, .body_dw = 4},
   [PKT3_DISPATCH_INDIRECT] = {.execute = dispatch_indirect},
   [PKT3_DMA_DATA] = {.execute = sim_dma_data, .body_dw = 6},
   [PKT3_EVENT_WRITE] = {.execute = event_write},
   [PKT3_EVENT_WRITE_EOP] = {event_write_eop, 5, .graphics_only = true, .last_level = GFX8},
   [PKT3_INDIRECT_BUFFER] = {.execute = indirect_buffer, .body_dw = 3},
   [PKT3_PFP_SYNC_ME] = {.execute = pfp_sync_me, .body_dw = 1, .graphics_only = true},
   [PKT3_RELEASE_MEM] = {.execute = release_mem},
   [PKT3_REWIND] = {.execute = rewind_packet, .body_dw = 1},
   [PKT3_SET_BASE] = {.execute = set_base, .body_dw = 3, .graphics_only = true},
   [PKT3_SET_CONTEXT_REG] = {.execute = no_effect, .graphics_only = true},
   [PKT3_SET_CONTEXT_REG_PAIRS] = {no_effect, .graphics_only = true, .first_level = GFX12},
   [PKT3_SET_CONTEXT_REG_PAIRS_PACKED] = {no_effect, .graphics_only = true, .first_level = GFX11,
                                          .last_level = GFX11},
   [PKT3_SET_SH_REG] = {.execute = set_sh_reg},
   [PKT3_SET_SH_REG_INDEX] = {.execute = set_sh_reg},
   [PKT3_SET_SH_REG_PAIRS] = {set_sh_reg_pairs, .first_level = GFX12},
   [PKT3_SET_SH_REG_PAIRS_PACKED] = {set_sh_reg_packed, .graphics_only = true, .first_level = GFX11,
                                     .last_level = GFX11},
   [PKT3_SET_SH_REG_PAIRS_PACKED_N] = {set_sh_reg_packed, .graphics_only = true,
                                       .first_level = GFX11, .last_level = GFX11},
   [PKT3_SET_UCONFIG_REG] = {.execute = no_effect},
   [PKT3_SET_UCONFIG_REG_INDEX] = {.execute = no_effect, .graphics_only = true},
   [PKT3_SET_UCONFIG_REG_PAIRS] = {no_effect, .first_level = GFX12},
   [PKT3_SURFACE_SYNC] = {surface_sync, 4, .graphics_only = true, .last_level = GFX8},
   [PKT3_WAIT_REG_MEM] = {.execute = wait_reg_mem, .body_dw = 6},
   [PKT3_WRITE_DATA] = {.execute = write_data},
};

void
sim_execute_packet(struct sim_engine *engine)
{
   const unsigned opcode = PKT3_IT_OPCODE_G(engine->cp.packet[0]);
   const struct packet *packet = &packets[opcode];

   if (!packet->execute)
      sim_fault("unknown packet 0x%02x (%s)", opcode, sim_packet_name(opcode));
   if (packet->graphics_only && !engine->graphics)
      sim_fault("a compute ring does not have %s", sim_packet_name(opcode));
   if (engine->chip->gfx_level < packet->first_level ||
       (packet->last_level && engine->chip->gfx_level > packet->last_level))
      sim_fault("this generation does not have %s", sim_packet_name(opcode));
   if (packet->body_dw)
      expect_size(engine, packet->body_dw);

   packet->execute(engine, &engine->cp.packet[1]);
}
