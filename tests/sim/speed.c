/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: devenq-run --sim GPU sim-speed
 *
 * Measures the simulator in processor time, which a busy machine distorts less.
 */

#include <stdio.h>
#include <time.h>

#include "gpu.h"

static const struct workload {
   const char *name;
   const char *body;
   unsigned instructions; /* in the body */
   unsigned iterations;
   unsigned groups;
} workloads[] = {
   {"arithmetic",
    "v_mul_lo_u32 v1, v1, v0\n v_xor_b32 v1, s10, v1\n v_lshrrev_b32 v2, 9, v1\n"
    "v_cvt_f32_u32 v2, v2\n v_fma_f32 v3, v2, 0.5, v3\n v_max_u32 v4, v1, v4",
    6, 10000, 64},
   {"scalar", "s_mul_i32 s11, s11, s10\n s_xor_b32 s11, s11, s8\n s_lshr_b32 s12, s11, 9", 3, 40000,
    64},
   {"global memory", "flat_load_dword v1, v[30:31]\n s_waitcnt 0\n flat_store_dword v[30:31], v1",
    3, 4000, 64},
   {"LDS", "ds_read_b32 v1, v5\n s_waitcnt 0\n ds_write_b32 v5, v1", 3, 4000, 64},
   {"scratch", "load_private v1, v6\n s_waitcnt 0\n store_private v1, v6", 3, 20000, 64},
   {"short waves", "", 0, 1, 100000},
};

static void
measure(const struct workload *workload, const struct buffer *data, const struct buffer *scratch)
{
   const bool wave32 = gpu.gfx_level >= GFX10;
   const unsigned threads = 256, waves = workload->groups * threads / (wave32 ? 32 : 64);
   struct buffer *cs = page_create();

   LAUNCH(cs,
          (wave32 ? assemble_wave32 : assemble)(
             "setup_scratch\n locate 0, v0\n v_lshlrev_b32 v5, 2, v0\n v_mov_b32 v6, 0\n"
             "s_mov_b32 m0, -1\n s_mov_b32 s10, %u\n"
             "loop: %s\n s_sub_u32 s10, s10, 1\n s_cbranch_scc0 loop",
             workload->iterations - 1, workload->body),
          {data->va}, .groups = workload->groups, .threads = threads, .wave32 = wave32,
          .lds_B = 1024, .scratch = scratch, .scratch_wave_B = 1024, .scratch_waves = 64);

   const clock_t start = clock();
   run(cs);
   const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

   if (workload->instructions) {
      printf("%-14s %6.1f million wave instructions a second\n", workload->name,
             1e-6 * waves * workload->iterations * (workload->instructions + 2) / seconds);
   } else {
      printf("%-14s %6.1f million waves a second\n", workload->name, 1e-6 * waves / seconds);
   }
}

int
main(void)
{
   gpu_identify();
   gpu_open();

   const struct buffer *data = page_create(), *scratch = buffer_create(1 << 20, 0);
   for (unsigned i = 0; i < ARRAY_SIZE(workloads); i++)
      measure(&workloads[i], data, scratch);
   return 0;
}
