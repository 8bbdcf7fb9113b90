/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The profiler's hooks. Several rings may count at once, so the counters are atomic. */

#include "profile.h"
#include "util/u_atomic.h"

#define VA_MASK BITFIELD64_MASK(48)

static struct counts other_counts;
static struct devenq_code_profile other_profile = {.counts = &other_counts};
static struct devenq_watched_code other_code = {.profile = &other_profile};

/* The launches that have been recorded and have not ended, each as the counter that it will add to.
 */
static struct hash_table_u64 *launches;

static void
add_code(struct devenq_watched_code *code, const struct devenq_watched_upload *upload)
{
   struct devenq_code_profile *profile = code->profile = rzalloc(code, struct devenq_code_profile);
   const unsigned num_routines = devenq_num_routines(&code->notes);

   profile->counts = rzalloc_array(profile, struct counts, num_routines ? code->size_B / 4 : 1);
   if (!num_routines)
      return;

   profile->launches = rzalloc_array(profile, uint64_t, num_routines);
   profile->offsets = rzalloc_array(profile, uint32_t, num_routines);
   profile->elf = ralloc_memdup(profile, upload->elf, upload->elf_B);
   profile->elf_B = upload->elf_B;

   for (unsigned i = 0; i < code->num_kernels; i++)
      profile->offsets[i] = upload->program->kernels[i].code_offset;
   for (unsigned i = 0; i < num_routines - code->num_kernels; i++)
      profile->offsets[code->num_kernels + i] =
         i < upload->program->num_blocks ? upload->program->blocks[i].code_offset : UINT32_MAX;
}

static uint32_t
begin_launch(struct devenq_watched_code *code, unsigned kernel,
             const struct devenq_watched_arg *args, uint64_t globals)
{
   static uint32_t last_number;

   simple_mtx_lock(&devenq_watch_lock);
   const uint32_t number = ++last_number ?: ++last_number;
   launches = launches ? launches : _mesa_hash_table_u64_create(NULL);
   if (code->profile->launches)
      _mesa_hash_table_u64_insert(launches, number, &code->profile->launches[kernel]);
   simple_mtx_unlock(&devenq_watch_lock);
   return number;
}

static void
end_launch(uint32_t number, bool has_run)
{
   simple_mtx_lock(&devenq_watch_lock);
   uint64_t *count = _mesa_hash_table_u64_search(launches, number);
   if (count)
      *count += has_run;
   _mesa_hash_table_u64_remove(launches, number);
   simple_mtx_unlock(&devenq_watch_lock);
}

static ATTRIBUTE_NOINLINE struct devenq_watched_code *
find_code(const struct sim_watched_wave *wave)
{
   struct devenq_watched_code *found = &other_code;

   simple_mtx_lock(&devenq_watch_lock);
   list_for_each_entry (struct devenq_watched_code, code, &devenq_watched_codes, link) {
      if (!code->is_removed && code->pci_bus == wave->pci_bus &&
          ((wave->code_va - code->address) & VA_MASK) < code->size_B) {
         found = code;
         break;
      }
   }
   simple_mtx_unlock(&devenq_watch_lock);
   return found;
}

static uint64_t *
counters_at(struct sim_watched_wave *wave, uint64_t va)
{
   if (unlikely(!wave->data))
      wave->data = find_code(wave);

   const struct devenq_watched_code *code = wave->data;
   return code->profile->counts[code->profile->elf ? ((va - code->address) & VA_MASK) / 4 : 0].of;
}

static void
on_instruction(struct sim_watched_wave *wave, uint64_t va, int num_lanes)
{
   uint64_t *counters = counters_at(wave, va);

   p_atomic_inc(&counters[INSTRUCTIONS]);
   if (num_lanes >= 0) {
      p_atomic_add(&counters[VECTOR_LANES], wave->size);
      p_atomic_add(&counters[ACTIVE_LANES], num_lanes);
   }
}

static void
on_access(struct sim_watched_wave *wave, uint64_t va, enum sim_space space, unsigned size_B,
          unsigned num_atomics)
{
   uint64_t *counters = counters_at(wave, va);

   p_atomic_add(&counters[GLOBAL_B + space], size_B);
   p_atomic_add(&counters[space == SIM_SPACE_GLOBAL ? GLOBAL_ATOMICS : LOCAL_ATOMICS], num_atomics);
}

static void
on_trace_data(struct sim_watched_wave *wave, uint32_t m0, uint64_t lanes)
{
   const struct devenq_watched_code *code = wave->data;
   const unsigned routine = m0 >> DEVENQ_ROUTINE_SHIFT;

   if (lanes && routine < devenq_num_routines(&code->notes))
      p_atomic_add(&code->profile->launches[routine], m0 & BITFIELD_MASK(DEVENQ_ROUTINE_SHIFT));
}

static void
finish(void)
{
   struct profile *profile = devenq_gather_profile(&other_counts);

   devenq_write_profile(profile);
   ralloc_free(profile);
}

const struct devenq_tool devenq_profiler = {
   .runtime = {.watch = DEVENQ_WATCH_PROFILE,
               .begin_launch = begin_launch,
               .end_launch = end_launch},
   .simulator = {.instruction = on_instruction, .access = on_access, .trace_data = on_trace_data},
   .add_code = add_code,
   .finish = finish,
};
