/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The lanes' private memory.
 *
 * A wave's scratch is interleaved: dword N of each lane, then dword N + 1 of each. A row of it is
 * thus laid out like a VGPR. No other wave may see it, so it bypasses the cache model.
 */

#include "sim_access.h"
#include "sim_valu.h"

/* WAVESIZE is the stride of the buffer, and must not change while any wave is using it
 * (ac_get_scratch_tmpring_size).
 */
static void
check_not_shared(struct sim_wave *wave, uint64_t va, unsigned size_B)
{
   const struct sim_shaders *shaders = wave->shaders;

   u_foreach_bit64 (i, shaders->resident_waves) {
      const struct sim_wave *other = &shaders->waves[i];
      if (other != wave && other->scratch.data && other->scratch.va < va + size_B &&
          va < other->scratch.va + other->group->dispatch->scratch_wave_B) {
         sim_fault("the scratch at 0x%" PRIx64 " overlaps that of a running wave, from the "
                   "dispatch at 0x%" PRIx64,
                   va, other->group->dispatch->packet_va);
      }
   }
}

static ATTRIBUTE_NOINLINE void
attach(struct sim_wave *wave, uint64_t va)
{
   const unsigned size_B = wave->group->dispatch->scratch_wave_B;
   if (!size_B)
      sim_fault("the wave uses scratch, and the dispatch allocated none");

   const struct sim_range *range = sim_find_range(wave->memory, va, AMDGPU_VM_PAGE_WRITEABLE);
   const uint64_t offset = (va & SIM_VA_MASK) - range->va;
   if (offset + size_B > range->size_B)
      sim_fault("the scratch at 0x%" PRIx64 " runs past the end of its buffer", va);

   check_not_shared(wave, va, size_B);
   wave->scratch = (struct sim_scratch){
      .va = va,
      .data = sim_range_data(range, va, size_B),
   };
}

/* Scratch is poisoned as far as the wave has reached. */
static ATTRIBUTE_NOINLINE void
reach(struct sim_wave *wave, uint32_t row)
{
   const unsigned size_B = wave->group->dispatch->scratch_wave_B, row_B = wave->size * 4;
   struct sim_scratch *scratch = &wave->scratch;

   if (row > size_B - row_B) {
      sim_fault("scratch offset %d is beyond the %u bytes that each lane was given",
                (int32_t)row / (int)wave->size, size_B / wave->size);
   }
   sim_fill((uint32_t *)(scratch->data + scratch->poisoned_B), SIM_POISON,
            (row + row_B - scratch->poisoned_B) / 4);
   scratch->poisoned_B = row + row_B;
}

static ALWAYS_INLINE uint8_t *
row_of(struct sim_wave *wave, uint32_t frame_B, uint32_t offset)
{
   const uint32_t row = frame_B + (offset & ~3) * wave->size;

   if (unlikely((uint64_t)row + wave->size * 4 > wave->scratch.poisoned_B))
      reach(wave, row);
   return wave->scratch.data + row;
}

static ATTRIBUTE_NOINLINE void
access_unaligned(struct sim_wave *wave, const struct sim_access *access, unsigned lane,
                 uint32_t frame_B, uint32_t offset)
{
   const unsigned size_B = access->size_B;
   uint8_t bytes[16] = {0};

   if (access->kind == SIM_STORE)
      sim_store_lane(access, size_B, &wave->vgprs[access->data[0]][lane], bytes);

   for (unsigned i = 0; i < size_B; i++) {
      uint8_t *byte = row_of(wave, frame_B, offset + i) + lane * 4 + (offset + i) % 4;
      if (access->kind == SIM_STORE)
         *byte = bytes[i];
      else
         bytes[i] = *byte;
   }

   if (access->kind == SIM_LOAD)
      sim_load_lane(access, size_B, &wave->vgprs[access->dst][lane], bytes);
}

static ALWAYS_INLINE void
access_lanes(unsigned size_B, struct sim_wave *wave, const struct sim_access *access,
             uint64_t lanes, uint32_t frame_B, const uint32_t *offsets, uint32_t base)
{
   const unsigned piece_B = MIN2(size_B, 4);

   sim_foreach_lane (lane, lanes) {
      const uint32_t offset = base + (offsets ? offsets[lane] : 0);
      if (unlikely(offset % piece_B)) {
         access_unaligned(wave, access, lane, frame_B, offset);
         continue;
      }

      for (unsigned i = 0; i < size_B / piece_B; i++) {
         uint8_t *piece = row_of(wave, frame_B, offset + i * 4) + lane * 4 + offset % 4;
         if (access->kind == SIM_STORE)
            sim_store_lane(access, piece_B, &wave->vgprs[access->data[0] + i][lane], piece);
         else
            sim_load_lane(access, piece_B, &wave->vgprs[access->dst + i][lane], piece);
      }
   }
}

static ALWAYS_INLINE void
access_rows(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
            uint32_t frame_B, uint32_t offset)
{
   const unsigned end = util_last_bit64(lanes);

   for (unsigned i = 0; i < access->size_B / 4; i++) {
      uint32_t *row = (uint32_t *)row_of(wave, frame_B, offset + i * 4);
      uint32_t *to = access->kind == SIM_STORE ? row : wave->vgprs[access->dst + i];
      const uint32_t *from = access->kind == SIM_STORE ? wave->vgprs[access->data[0] + i] : row;

      for (unsigned lane = 0; lane < end; lane += SIM_CHUNK)
         sim_store_chunk(to + lane, from + lane, lanes >> lane);
   }
}

static ALWAYS_INLINE bool
all_equal(const uint32_t *values, uint64_t lanes)
{
   const uint32_t first = values[__builtin_ctzll(lanes)];
   uint32_t difference = 0;

   for (unsigned i = 0; i < util_last_bit64(lanes); i += SIM_CHUNK) {
      const uint32_t active = lanes >> i;
      const uint32_t *chunk = values + i;
      SIM_FOREACH_IN_CHUNK (j)
         difference |= (chunk[j] ^ first) & (active & sim_chunk_bit[j] ? UINT32_MAX : 0);
   }
   return !difference;
}

SIM_VECTORIZED void
sim_access_scratch(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                   uint64_t va, uint32_t frame_B, const uint32_t *offsets, uint32_t offset)
{
   if (!lanes)
      return;
   if (unlikely(access->kind == SIM_ATOMIC))
      sim_fault("scratch has no atomics");
   if (unlikely(!wave->scratch.data || wave->scratch.va != va))
      attach(wave, va);
   sim_watch_access(wave, SIM_SPACE_SCRATCH, access, lanes);

   if (offsets && all_equal(offsets, lanes)) {
      offset += offsets[__builtin_ctzll(lanes)];
      offsets = NULL;
   }

   if (!offsets && (offset | access->size_B) % 4 == 0)
      access_rows(wave, access, lanes, frame_B, offset);
   else
      SIM_WITH_SIZE(access->size_B, access_lanes, wave, access, lanes, frame_B, offsets, offset);
}
