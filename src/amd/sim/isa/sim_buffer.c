/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Accesses through a buffer descriptor, and scalar loads. "Buffer Addressing" in the ISA manuals.
 *
 * For a vector access src[0] is the index and offset in VGPRs, src[1] the descriptor, and src[2]
 * the offset in an SGPR. For a scalar load they are unused, the base, and the offset.
 */

#include "sim_texel.h"

static uint64_t
base_of(const uint32_t *descriptor)
{
   return sim_extend_va(descriptor[0] | (uint64_t)G_008F04_BASE_ADDRESS_HI(descriptor[1]) << 32);
}

/* Swizzling is simulated in the one form that compilers use, which is scratch. */
static void
access_swizzled(struct sim_wave *wave, const struct sim_inst *inst, const uint32_t *descriptor)
{
   const struct sim_access *access = &inst->access;
   uint32_t frame_B = sim_read32(wave, &inst->src[2]);
   uint64_t va = base_of(descriptor);

   if (!G_008F0C_ADD_TID_ENABLE(descriptor[3]) || G_008F04_STRIDE(descriptor[1]) ||
       8u << G_008F0C_INDEX_STRIDE(descriptor[3]) != wave->size || access->has_index ||
       (wave->gfx_level == GFX8 && G_008F0C_ELEMENT_SIZE(descriptor[3]) != 1)) {
      sim_fault("%08x %08x %08x %08x is not a scratch descriptor for wave%u", descriptor[0],
                descriptor[1], descriptor[2], descriptor[3], wave->size);
   }

   /* With a stride of 0, this check of GFX10 leaves no byte in range. */
   if (wave->gfx_level >= GFX10 &&
       G_008F0C_OOB_SELECT(descriptor[3]) == V_008F0C_OOB_SELECT_STRUCTURED_WITH_OFFSET)
      sim_fault("the scratch descriptor's OOB_SELECT puts all of it out of range");

   /* The hardware only adds the base and the scalar offset. LLVM puts the wave's offset in the
    * first, and ACO puts it in the second.
    */
   if (frame_B - wave->scratch_offset < wave->group->dispatch->scratch_wave_B &&
       (!wave->scratch.data || wave->scratch.va != va)) {
      va += wave->scratch_offset;
      frame_B -= wave->scratch_offset;
   }

   sim_access_scratch(wave, access, sim_exec(wave), va, frame_B,
                      access->has_offset ? wave->vgprs[inst->src[0].reg] : NULL, access->offset[0]);
}

/* Whether the bytes before `end` of a record are in range. "Range Checking" in the manuals. */
static bool
in_range(const struct sim_wave *wave, const uint32_t *descriptor, uint32_t index, uint64_t end,
         uint32_t scalar_offset)
{
   const uint32_t stride = G_008F04_STRIDE(descriptor[1]), num_records = descriptor[2];
   unsigned check = G_008F0C_OOB_SELECT(descriptor[3]);

   /* GFX8 counts bytes even if there is a stride; see radeonsi's si_make_buffer_descriptor. */
   if (wave->gfx_level == GFX8)
      return (uint64_t)index * stride + end + scalar_offset <= num_records;
   if (wave->gfx_level == GFX9)
      check = stride ? V_008F0C_OOB_SELECT_STRUCTURED : V_008F0C_OOB_SELECT_RAW;

   switch (check) {
   case V_008F0C_OOB_SELECT_STRUCTURED_WITH_OFFSET:
      return index < num_records && end <= stride;
   case V_008F0C_OOB_SELECT_STRUCTURED:
      return index < num_records;
   case V_008F0C_OOB_SELECT_DISABLED:
      return num_records;
   default:
      return end + scalar_offset <= num_records;
   }
}

/* Out of range, a lane reads zeros and writes nothing. */
static void
access_in_range(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                const uint64_t *va)
{
   static const uint8_t zeros[16];

   sim_access_global(wave, access, lanes, va);
   if (access->kind == SIM_LOAD || access->returns) {
      sim_foreach_lane (lane, sim_exec(wave) & ~lanes)
         sim_load_lane(access, access->size_B, &wave->vgprs[access->dst][lane], zeros);
   }
}

/* Where a lane's access is: in which record, how far into that, and at what address. */
struct position {
   uint32_t index, offset;
   uint64_t va;
};

static struct position
find_position(const struct sim_wave *wave, const struct sim_inst *inst, unsigned lane)
{
   const struct sim_access *access = &inst->access;
   const uint32_t *descriptor = &wave->sgprs[inst->src[1].reg];
   const unsigned reg = inst->src[0].reg;
   const uint32_t index = (access->has_index ? wave->vgprs[reg][lane] : 0) +
                          (G_008F0C_ADD_TID_ENABLE(descriptor[3]) ? lane : 0);
   const uint32_t offset =
      (access->has_offset ? wave->vgprs[reg + access->has_index][lane] : 0) + access->offset[0];

   return (struct position){index, offset,
                            base_of(descriptor) + sim_read32(wave, &inst->src[2]) + offset +
                               (uint64_t)index * G_008F04_STRIDE(descriptor[1])};
}

static void
check_stride_scale(const struct sim_wave *wave, const uint32_t *descriptor)
{
   if (wave->gfx_level >= GFX12 && G_008F0C_STRIDE_SCALE(descriptor[3]))
      sim_fault("a buffer descriptor's STRIDE_SCALE is not simulated");
}

static void
access_buffer(struct sim_wave *wave, const struct sim_inst *inst)
{
   const struct sim_access *access = &inst->access;
   const uint32_t *descriptor = &wave->sgprs[inst->src[1].reg];

   if (descriptor[0] == SIM_POISON || descriptor[3] == SIM_POISON)
      sim_fault("the buffer descriptor was never set");
   check_stride_scale(wave, descriptor);
   if (wave->gfx_level >= GFX11 ? G_008F04_SWIZZLE_ENABLE_GFX11(descriptor[1])
                                : G_008F04_SWIZZLE_ENABLE_GFX6(descriptor[1])) {
      access_swizzled(wave, inst, descriptor);
      return;
   }

   /* Each dword of a load or store is checked by itself. */
   const unsigned piece_B = access->kind == SIM_ATOMIC ? access->size_B : MIN2(access->size_B, 4);
   const unsigned num_pieces = access->size_B / piece_B;
   const uint32_t scalar_offset = sim_read32(wave, &inst->src[2]);
   uint64_t va[SIM_MAX_LANES], valid[4] = {0};

   sim_foreach_lane (lane, sim_exec(wave)) {
      const struct position at = find_position(wave, inst, lane);

      va[lane] = at.va;
      for (uint64_t i = 0; i < num_pieces; i++)
         valid[i] |= (uint64_t)in_range(wave, descriptor, at.index, at.offset + (i + 1) * piece_B,
                                        scalar_offset)
                     << lane;
   }

   if (valid[0] == valid[num_pieces - 1]) {
      access_in_range(wave, access, valid[0], va);
      return;
   }

   struct sim_access piece = *access;
   piece.size_B = piece_B;
   for (unsigned i = 0; i < num_pieces; i++, piece.dst++, piece.data[0]++) {
      access_in_range(wave, &piece, valid[i], va);
      sim_foreach_lane (lane, sim_exec(wave))
         va[lane] += piece_B;
   }
}

static void
execute_vector(struct sim_wave *wave, const struct sim_inst *inst)
{
   access_buffer(wave, inst);
   sim_issue(wave, sim_vector_queue(wave, &inst->access), sim_exec(wave));
}

static void
execute_typed(struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint32_t *descriptor = &wave->sgprs[inst->src[1].reg];
   const uint32_t word = descriptor[3];
   const unsigned code = wave->gfx_level >= GFX10
                            ? G_008F0C_FORMAT_GFX10(word)
                            : G_008F0C_DATA_FORMAT(word) | G_008F0C_NUM_FORMAT(word) << 8;
   const struct sim_format format = sim_find_format(wave->gfx_level, code, word);
   uint64_t va[SIM_MAX_LANES], valid = 0;

   check_stride_scale(wave, descriptor);
   sim_foreach_lane (lane, sim_exec(wave)) {
      const struct position at = find_position(wave, inst, lane);

      va[lane] = at.va;
      if (in_range(wave, descriptor, at.index, at.offset + format.size_B,
                   sim_read32(wave, &inst->src[2])))
         valid |= BITFIELD64_BIT(lane);
   }

   sim_move_texels(wave, &inst->typed, &format, valid, va);
   sim_issue(wave, sim_vector_queue(wave, &inst->access), sim_exec(wave));
}

static bool
parse_typed(const char *name, struct sim_typed_access *typed)
{
   const char *loaded = sim_after(name, "load_format_");
   const char *components = loaded ? loaded : sim_after(name, "store_format_");

   if (!components || !sim_name_in(components, "x xy xyz xyzw"))
      return false;

   typed->access.kind = loaded ? SIM_LOAD : SIM_STORE;
   typed->components = BITFIELD_MASK(strlen(components));
   return true;
}

bool
sim_bind_buffer(struct sim_asm *line, struct sim_inst *inst)
{
   const char *name = sim_after(line->mnemonic, "buffer_");
   struct sim_access *access = &inst->access;

   if (!name || !(parse_typed(name, &inst->typed) || sim_parse_access(name, access)))
      return false;

   const struct sim_asm_operand *data = &line->operands[0];
   sim_bind_cache_policy(line, access);
   access->offset[0] = sim_asm_number(line, "offset", 0);
   access->has_index = sim_asm_modifier(line, "idxen");
   access->has_offset = sim_asm_modifier(line, "offen");
   access->dst = access->data[0] = data->reg;
   access->data[1] = data->reg + data->num_regs - DIV_ROUND_UP(access->size_B, 4);
   for (unsigned i = 0; i < 3; i++)
      inst->src[i] = sim_asm_source(line, 1 + i, SIM_U32);

   inst->execute = inst->typed.components ? execute_typed : execute_vector;
   return true;
}

/* A scalar address is cut down to a multiple of four, or of the size of a narrower load. */
static int64_t
alignment_mask(const struct sim_access *access)
{
   return -(int64_t)MIN2(access->size_B, 4);
}

/* GFX12 cuts down each part of the address before it adds them ("Scalar Memory Addressing" in the
 * RDNA 4 manual).
 */
static int64_t
address_part(const struct sim_wave *wave, const struct sim_inst *inst, int64_t part)
{
   return wave->gfx_level >= GFX12 ? part & alignment_mask(&inst->access) : part;
}

/* Loads the first `valid_B` bytes, and gives zeros for the rest. */
static void
load_scalar(struct sim_wave *wave, const struct sim_access *access, uint64_t va, unsigned valid_B)
{
   uint32_t *dst = &wave->sgprs[access->dst];

   if (access->glc)
      sim_cache_evict(wave->scalar_caches.near, va);
   if (valid_B < MAX2(access->size_B, 4))
      memset(dst, 0, MAX2(access->size_B, 4));
   sim_cache_load(wave->memory, sim_load_path(wave, wave->scalar_caches, access),
                  va & alignment_mask(access), dst, valid_B);
   if (access->is_signed)
      *dst = util_sign_extend(*dst, access->size_B * 8);

   if (unlikely(wave->memory->saw_system_memory))
      sim_count_system_bytes(wave, 1, &va, valid_B);
   sim_watch_access(wave, SIM_SPACE_GLOBAL, access, 1);
   sim_issue(wave, SIM_QUEUE_SCALAR, UINT64_MAX);
   wave->credit--;
}

static int64_t
scalar_offset(const struct sim_wave *wave, const struct sim_inst *inst)
{
   const int64_t offset = address_part(wave, inst, sim_read32(wave, &inst->src[2])) +
                          address_part(wave, inst, inst->access.offset[0]);

   if (wave->gfx_level >= GFX12 && offset < 0)
      sim_fault("the offsets of a scalar load add up to %" PRId64 ", which is negative", offset);
   return offset;
}

static void
execute_scalar(struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint64_t base = address_part(wave, inst, sim_read64(wave, &inst->src[1]));

   load_scalar(wave, &inst->access, base + scalar_offset(wave, inst), inst->access.size_B);
}

static void
execute_scalar_buffer(struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint32_t *descriptor = &wave->sgprs[inst->src[1].reg];
   const int64_t offset = scalar_offset(wave, inst) & alignment_mask(&inst->access);
   const int64_t buffer_B = (int64_t)descriptor[2] * MAX2(G_008F04_STRIDE(descriptor[1]), 1);
   const unsigned size_B = inst->access.size_B;
   const int64_t end =
      wave->gfx_level >= GFX12 ? address_part(wave, inst, buffer_B) : ALIGN_POT(buffer_B, 4);

   load_scalar(wave, &inst->access, address_part(wave, inst, base_of(descriptor)) + offset,
               CLAMP(end - offset, 0, size_B));
}

bool
sim_bind_smem(struct sim_asm *line, struct sim_inst *inst)
{
   const bool buffer = sim_after(line->mnemonic, "s_buffer_load_");
   struct sim_access *access = &inst->access;

   if ((!buffer && !sim_after(line->mnemonic, "s_load_")) ||
       !sim_parse_access(strstr(line->mnemonic, "load"), access))
      return false;

   sim_bind_cache_policy(line, access);
   access->dst = sim_asm_destination(line, 0, SIM_U32).reg;
   inst->src[1] = sim_asm_source(line, 1, SIM_U64);
   inst->src[2] = sim_asm_source(line, 2, SIM_U32);

   /* A constant offset may be negative. */
   access->offset[0] = sim_asm_number(line, "offset", 0) + inst->src[2].constant;
   inst->src[2].constant = 0;

   inst->execute = buffer ? execute_scalar_buffer : execute_scalar;
   return access->dst + access->size_B / 4 <= SIM_NUM_SGPRS;
}
