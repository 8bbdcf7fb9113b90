/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The bytes of a buffer. All buffers are pieces of one sparse file, which the simulator and the
 * application both map. Any thread may call these functions.
 */

#ifndef SIM_STORAGE_H
#define SIM_STORAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "util/bitset.h"

#define SIM_PAGE_B 4096

/* What registers, LDS, scratch and buffers hold until they are written. As an address it is
 * never mapped, and as a command it is not a packet.
 */
#define SIM_POISON 0x7fbadbadu

struct sim_storage {
   uint64_t id; /* no other buffer has ever had it */
   uint8_t *data;
   uint64_t size_B;
   bool is_system; /* It cannot be in VRAM, so a discrete GPU reaches it across PCIe. */
   /* Where the data is in the file, or 0 if it is the application's own memory. */
   uint64_t file_offset;
   /* The chunks that have had their poison, or NULL if the buffer gets none. */
   BITSET_WORD *poisoned;
};

bool sim_storage_init(struct sim_storage *storage, uint64_t size_B, bool cleared);
void sim_storage_init_user(struct sim_storage *storage, void *data, uint64_t size_B);
void sim_storage_finish(struct sim_storage *storage);

/* Replaces what was written with zeros. */
void sim_storage_lose(const struct sim_storage *storage);

/* Returns a part of the buffer, with poison wherever nothing has been written. */
uint8_t *sim_storage_data(struct sim_storage *storage, uint64_t offset, uint64_t size_B);

/* Maps the start of the buffer for the application, as mmap() does. */
void *sim_storage_map(struct sim_storage *storage, uint64_t size_B, int prot, int flags);

#endif
