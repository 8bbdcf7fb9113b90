/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Memory as one ring sees it: address translation, and the caches.
 *
 * Host memory stands for L2 and all behind it. The caches in front hold real copies, so they go
 * stale as the hardware's do. Writes that a reader may not see yet are tracked per dword. All of
 * this lasts from one job to the next.
 */

#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include "util/u_dynarray.h"
#include "util/u_math.h"

#include "sim_chip.h"
#include "sim_options.h"
#include "sim_report.h"
#include "sim_storage.h"

#define SIM_VA_MASK BITFIELD64_MASK(48)

#define SIM_LINE_B         64
#define SIM_LINES_PER_PAGE (SIM_PAGE_B / SIM_LINE_B)
#define SIM_CACHE_LINES    256
#define SIM_TLB_ENTRIES    512

/* The compute units come in pairs. A pair shares a scalar cache, and from GFX10 it is a
 * work-group processor, which before GFX12 has a GL1 cache of its own.
 */
#define SIM_NUM_CUS 4

/* A piece of a buffer in the GPU's address space. */
struct sim_range {
   uint64_t va;
   uint64_t size_B;
   struct sim_storage *storage;
   uint64_t offset;
   uint32_t flags; /* AMDGPU_VM_PAGE_* */
};

/* The part of the address space that a job may use. */
struct sim_address_space {
   struct util_dynarray ranges; /* struct sim_range, by address */
   /* Whether any buffer is at the address, in the job's list or not. Only a report asks. */
   bool (*is_mapped)(const struct sim_address_space *space, uint64_t va);
   struct sim_page *tlb[SIM_TLB_ENTRIES];
};

/* Why a reader may not see a write. Each is the position of a dword mask in sim_page::hidden. */
enum sim_hazard {
   SIM_READ_AHEAD = 0,  /* the CP may have fetched the dword before */
   SIM_IN_L2 = 16,      /* L2 has not been written back */
   SIM_THIS_EPOCH = 32, /* a shader wrote it since the shaders were last idle */
   SIM_LAST_EPOCH = 48, /* or just before that, and not every cache may have been invalidated */
};

#define SIM_CP_HAZARDS     (1u << SIM_READ_AHEAD | 1u << SIM_IN_L2)
#define SIM_SHADER_HAZARDS (SIM_CP_HAZARDS | 1ull << SIM_THIS_EPOCH)

struct sim_page {
   uint64_t va;
   uint8_t *data;
   uint32_t flags; /* AMDGPU_VM_PAGE_* */
   uint64_t storage_id;
   bool is_system;

   /* For each line, a mask of dwords for each hazard, as of sim_memory::hazard_time. */
   uint64_t hazard_time;
   uint64_t epoch;
   uint64_t hidden[SIM_LINES_PER_PAGE];

   /* A shader has loaded from the page, so L2 may hold it, if this is sim_memory::l2_generation.
    * The three fields below mean something only then.
    */
   uint64_t l2_generation;
   /* For each line, the dwords that were written behind L2's back; and whether there are any. */
   uint16_t behind_l2[SIM_LINES_PER_PAGE];
   bool any_behind_l2;
   /* Whether l2_copy has the page as the last job to use it left it. */
   bool has_l2_copy;
   uint32_t *l2_copy;

   /* For AMDGPU_SIM_STALE: the last job in which the CP fetched from the page, and the last in
    * which it kept the page as it was before a write. The copy is NULL, or a ralloc child of the
    * page.
    */
   uint64_t fetched_job, kept_job;
   uint8_t *kept;

   /* The instruction cache, which the waves fill. It is NULL, or a ralloc child of the page. */
   void *code;
   uint64_t code_generation;
};

struct sim_cache {
   /* Lines of an earlier generation are invalid. */
   uint64_t generation;
   uint64_t invalidated_in_epoch;
   struct sim_cache_tag {
      uint64_t va;
      uint64_t generation;
      /* The value of sim_memory::epoch when the line was last known to be fresh. */
      uint64_t epoch;
   } tags[SIM_CACHE_LINES];
   uint8_t lines[SIM_CACHE_LINES][SIM_LINE_B];
};

/* The caches that a load goes through, nearest first. Either may be NULL. */
struct sim_cache_path {
   struct sim_cache *near;
   struct sim_cache *far;
   /* The access goes to memory itself, as one of system scope does on GFX12. */
   bool skips_l2;
};

struct sim_memory {
   struct sim_chip *chip;
   /* That of the job whose packet or wave is running. */
   struct sim_address_space *space;

   struct hash_table_u64 *pages; /* owns them */
   unsigned num_pages;
   /* Set whenever an address in system memory is translated. Whoever counts those clears it. */
   bool saw_system_memory;

   /* Counts the jobs that the CP has started. */
   uint64_t job;

   /* Counts the times that the shaders went idle. */
   uint64_t epoch;
   uint64_t code_generation;
   uint64_t l2_generation;

   /* Counts the operations that end a hazard, and has the time of the last of each kind. */
   uint64_t hazard_time;
   uint64_t refetch_time;
   uint64_t write_back_time;

   struct sim_cache vector[SIM_NUM_CUS];
   struct sim_cache scalar[SIM_NUM_CUS / 2];
   struct sim_cache gl1[SIM_NUM_CUS / 2];
};

/* Where a store to one line goes. */
struct sim_line_store {
   uint8_t *memory;
   uint8_t *cached; /* NULL if the line is not in the writer's cache */
   uint64_t *hidden;
   uint64_t hazards; /* the caller adds these to `hidden`, for each dword that it writes */
};

/* The 64-bit address that a 48-bit one stands for. */
static inline uint64_t
sim_extend_va(uint64_t va)
{
   return util_mask_sign_extend(va, 48);
}

/* The dwords of its line that an access touches. */
static inline uint32_t
sim_dword_mask(unsigned offset_in_line, unsigned size_B)
{
   return (2u << ((offset_in_line + size_B - 1) / 4)) - (1u << (offset_in_line / 4));
}

static inline uint8_t *
sim_range_data(const struct sim_range *range, uint64_t va, uint64_t size_B)
{
   return sim_storage_data(range->storage, range->offset + (va & SIM_VA_MASK) - range->va, size_B);
}

/* sim_memory.c. An access is one of AMDGPU_VM_PAGE_READABLE, _WRITEABLE and _EXECUTABLE. */
void sim_memory_reset(struct sim_memory *memory);
void sim_memory_finish(struct sim_memory *memory);
const struct sim_range *sim_find_range(struct sim_memory *memory, uint64_t va, uint32_t access);
struct sim_page *sim_translate(struct sim_memory *memory, uint64_t va, uint32_t access);
uint64_t *sim_hidden_dwords(struct sim_memory *memory, struct sim_page *page, uint64_t va);
void sim_end_epoch(struct sim_memory *memory);
void sim_end_hazard(struct sim_memory *memory, enum sim_hazard hazard);
bool sim_is_hidden(struct sim_memory *memory, uint64_t va, enum sim_hazard hazard);
void sim_memory_read(struct sim_memory *memory, uint64_t va, void *data, uint64_t size_B);
void sim_memory_fetch(struct sim_memory *memory, uint64_t va, uint32_t *dwords, unsigned count);
void sim_keep_stale(const struct sim_memory *memory, struct sim_page *page);
void sim_memory_write(struct sim_memory *memory, uint64_t va, const void *data, uint64_t size_B,
                      uint32_t hazards);

/* sim_cache.c. The operations are a set of enum sim_sync_op. */
void sim_cache_operate(struct sim_memory *memory, unsigned ops);
void sim_cache_invalidate(const struct sim_memory *memory, struct sim_cache *cache);
void sim_cache_evict(struct sim_cache *cache, uint64_t va);
const uint8_t *sim_cache_load_line(struct sim_memory *memory, struct sim_cache_path path,
                                   uint64_t va);
void sim_cache_check_l2(struct sim_memory *memory, uint64_t va, unsigned size_B);
void sim_cache_load(struct sim_memory *memory, struct sim_cache_path path, uint64_t va, void *data,
                    unsigned size_B);
struct sim_line_store sim_cache_store_line(struct sim_memory *memory, struct sim_cache_path path,
                                           uint64_t va);

/* sim_l2.c */
bool sim_cp_uses_l2(const struct sim_chip *chip, bool asks_for_l2);
void sim_l2_begin_job(struct sim_memory *memory);
void sim_l2_end_job(struct sim_memory *memory, const struct sim_address_space *space);
void sim_l2_find_host_writes(const struct sim_memory *memory, struct sim_page *page);
void sim_l2_write(const struct sim_memory *memory, struct sim_page *page, uint64_t va,
                  uint32_t dwords, bool through_l2);

/* A driver can ask for pages that L2 does not keep (RADEON_FLAG_GL2_BYPASS in radeonsi). */
static inline bool
sim_is_uncached(const struct sim_page *page)
{
   return (page->flags & AMDGPU_VM_MTYPE_MASK) == AMDGPU_VM_MTYPE_UC;
}

/* Notes that a shader loads from a line, and returns the dwords of it that L2 may have stale. */
static inline uint32_t
sim_l2_load(const struct sim_memory *memory, struct sim_page *page, uint64_t va)
{
   if (unlikely(page->l2_generation != memory->l2_generation)) {
      page->l2_generation = memory->l2_generation;
      page->any_behind_l2 = false;
   }
   return unlikely(page->any_behind_l2) ? page->behind_l2[va % SIM_PAGE_B / SIM_LINE_B] : 0;
}

#endif
