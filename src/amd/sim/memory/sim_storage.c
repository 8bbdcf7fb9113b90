/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_storage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "util/anon_file.h"
#include "util/simple_mtx.h"
#include "util/u_atomic.h"
#include "util/u_memset.h"
#include "util/vma.h"

#define FILE_B (1ull << 40)

/* Poison is written on first use, so that the unused part of a large buffer costs nothing. */
#define POISON_CHUNK_B (64 * 1024)

/* We are not told which pages of a mapping the application uses. So only this much at each end of
 * one gets poison, and what lies between them keeps the file's zeros.
 */
#define MAPPED_POISON_B (8ull << 20)

/* Guards the file, its heap, and each buffer's `poisoned`. */
static simple_mtx_t lock = SIMPLE_MTX_INITIALIZER;
static struct util_vma_heap file_heap;
static int file = -1;

static uint64_t last_id;

bool
sim_storage_init(struct sim_storage *storage, uint64_t size_B, bool cleared)
{
   simple_mtx_lock(&lock);
   if (file < 0) {
      file = os_create_anonymous_file(FILE_B, "amdgpu-sim");
      util_vma_heap_init(&file_heap, SIM_PAGE_B, FILE_B - SIM_PAGE_B);
   }
   const uint64_t offset = util_vma_heap_alloc(&file_heap, size_B, SIM_PAGE_B);
   simple_mtx_unlock(&lock);
   if (!offset)
      return false;

   const size_t num_words = BITSET_WORDS(DIV_ROUND_UP(size_B, POISON_CHUNK_B));
   *storage = (struct sim_storage){
      .id = p_atomic_inc_return(&last_id),
      .data = mmap(NULL, size_B, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset),
      .size_B = size_B,
      .file_offset = offset,
      .poisoned = cleared ? NULL : calloc(num_words, sizeof(BITSET_WORD)),
   };
   if (storage->data != MAP_FAILED && (cleared || storage->poisoned))
      return true;

   sim_storage_finish(storage);
   return false;
}

void
sim_storage_init_user(struct sim_storage *storage, void *data, uint64_t size_B)
{
   *storage = (struct sim_storage){
      .id = p_atomic_inc_return(&last_id),
      .data = data,
      .size_B = size_B,
      .is_system = true,
   };
}

void
sim_storage_lose(const struct sim_storage *storage)
{
   fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, storage->file_offset,
             storage->size_B);
}

void
sim_storage_finish(struct sim_storage *storage)
{
   if (!storage->file_offset)
      return;

   if (storage->data != MAP_FAILED)
      munmap(storage->data, storage->size_B);
   sim_storage_lose(storage);
   free(storage->poisoned);

   simple_mtx_lock(&lock);
   util_vma_heap_free(&file_heap, storage->file_offset, storage->size_B);
   simple_mtx_unlock(&lock);
}

/* Makes sure that the chunks of a range get no poison later, and may give it to them now. */
static void
claim(struct sim_storage *storage, uint64_t offset, uint64_t size_B, bool poison)
{
   if (!storage->poisoned)
      return;

   simple_mtx_lock(&lock);
   for (uint64_t i = offset / POISON_CHUNK_B; i * POISON_CHUNK_B < offset + size_B; i++) {
      const uint64_t start = i * POISON_CHUNK_B;
      if (poison && !BITSET_TEST(storage->poisoned, i)) {
         util_memset32(storage->data + start, SIM_POISON,
                       MIN2(POISON_CHUNK_B, storage->size_B - start) / 4);
      }
      BITSET_SET(storage->poisoned, i);
   }
   simple_mtx_unlock(&lock);
}

uint8_t *
sim_storage_data(struct sim_storage *storage, uint64_t offset, uint64_t size_B)
{
   claim(storage, offset, size_B, true);
   return storage->data + offset;
}

void *
sim_storage_map(struct sim_storage *storage, uint64_t size_B, int prot, int flags)
{
   const uint64_t end_B = MIN2(size_B, MAPPED_POISON_B);

   claim(storage, 0, end_B, true);
   claim(storage, size_B - end_B, end_B, true);
   claim(storage, 0, size_B, false);
   return mmap(NULL, size_B, prot, flags, file, storage->file_offset);
}
