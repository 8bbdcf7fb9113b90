/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the memory instructions share: their names, and the moving of one lane's data. */

#ifndef SIM_ACCESS_H
#define SIM_ACCESS_H

#include "sim_wait.h"
#include "sim_watch.h"

/* Atomics use up a turn faster, as that is where the order of waves shows. */
#define SIM_ATOMIC_CREDIT 4

/* sim_access.c */
bool sim_parse_access(const char *name, struct sim_access *access);
void sim_bind_cache_policy(struct sim_asm *line, struct sim_access *access);
struct sim_cache_path sim_load_path(const struct sim_wave *wave, struct sim_cache_path caches,
                                    const struct sim_access *access);
uint64_t sim_atomic_result(const struct sim_wave *wave, const struct sim_access *access,
                           unsigned lane, uint64_t old);

/* Each of these performs the access for some lanes, at an address for each. */
void sim_access_global(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                       const uint64_t *va);
void sim_access_lds(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                    const uint32_t *offsets);

/* Adds to the totals what an access that has been made moved in system memory. */
void sim_count_system_bytes(struct sim_wave *wave, uint64_t lanes, const uint64_t *va,
                            unsigned size_B);

#define SIM_MAX_TEXEL_B 16

/* A global load or store whose data is in `bytes`, and not in VGPRs. */
void sim_access_bytes(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                      const uint64_t *va, uint8_t bytes[][SIM_MAX_TEXEL_B]);

/* `offsets` are within a lane's private memory, or NULL if they are all 0; `offset` is added to
 * them. The wave's scratch starts at `va`, and the lanes' memory at `frame_B` bytes into it.
 */
void sim_access_scratch(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                        uint64_t va, uint32_t frame_B, const uint32_t *offsets, uint32_t offset);

/* `reg` is one lane of a VGPR; wider data goes on in the same lane of the next. */
static ALWAYS_INLINE void
sim_load_lane(const struct sim_access *access, unsigned size_B, uint32_t *reg, const uint8_t *from)
{
   if (size_B == 1 || size_B == 2) {
      uint32_t value = 0;
      memcpy(&value, from, size_B);

      const uint32_t sign = (uint32_t)access->is_signed << (size_B * 8 - 1);
      *reg = (*reg & access->keep) | (((value ^ sign) - sign) << access->shift & ~access->keep);
   }
   for (unsigned i = 0; i < size_B / 4; i++)
      memcpy(reg + i * SIM_MAX_LANES, from + i * 4, 4);
}

static ALWAYS_INLINE void
sim_store_lane(const struct sim_access *access, unsigned size_B, const uint32_t *reg, uint8_t *to)
{
   if (size_B < 4)
      memcpy(to, &(uint32_t){*reg >> access->shift}, size_B);
   for (unsigned i = 0; i < size_B / 4; i++)
      memcpy(to + i * 4, reg + i * SIM_MAX_LANES, 4);
}

/* Calls function(size, ...) with the size as a constant, for the compiler to specialise. */
#define SIM_WITH_SIZE(size_B, function, ...)                                                       \
   ((size_B) == 4    ? function(4, __VA_ARGS__)                                                    \
    : (size_B) == 8  ? function(8, __VA_ARGS__)                                                    \
    : (size_B) == 16 ? function(16, __VA_ARGS__)                                                   \
    : (size_B) == 1  ? function(1, __VA_ARGS__)                                                    \
    : (size_B) == 2  ? function(2, __VA_ARGS__)                                                    \
                     : function(12, __VA_ARGS__))

#endif
