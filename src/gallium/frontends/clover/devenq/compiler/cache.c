/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Keeps the compiler's replies in Mesa's disk cache.
 *
 * The key is the request and the identity of the compiler. Which files a program
 * includes is known only after it is compiled, so the reply lists them, and is used
 * only while they are unchanged.
 */

#include <stdlib.h>
#include <sys/stat.h>

#include "util/crc32.h"
#include "util/disk_cache.h"
#include "util/ralloc.h"

#include "dependencies.h"
#include "process.h"

/* For a file that is too large to hash at each build. */
static void
write_identity(struct blob *blob, const char *path)
{
   struct stat file = {0};

   stat(path, &file);
   blob_write_uint64(blob, file.st_size);
   blob_write_uint64(blob, file.st_mtim.tv_sec);
   blob_write_uint64(blob, file.st_mtim.tv_nsec);
}

static void
write_compiler_identity(struct blob *blob)
{
   write_identity(blob, devenq_compiler_path());
   write_identity(blob, devenq_libclc_path());
   write_identity(blob, DEVENQ_CLANG_LIBRARY);
   write_identity(blob, DEVENQ_LLVM_LIBRARY);
}

uint32_t
devenq_compiler_crc(void)
{
   uint64_t words[16];
   struct blob blob;

   blob_init_fixed(&blob, words, sizeof(words));
   write_compiler_identity(&blob);
   assert(!blob.out_of_memory);
   return util_hash_crc32(blob.data, blob.size);
}

/* The cache itself adds the build of the Gallium driver to each key. */
static bool
compute_key(struct disk_cache *cache, struct devenq_request request, cache_key key)
{
   struct blob blob;

   /* The library is part of the Gallium driver. */
   request.target.library[0].size_B = request.target.library[1].size_B = 0;

   blob_init(&blob);
   devenq_request_write(&blob, &request);
   write_compiler_identity(&blob);
   if (request.is_spirv || request.steps & DEVENQ_INSPECT) {
      write_identity(&blob, devenq_translator_path());
      write_identity(&blob, DEVENQ_TRANSLATOR_LIBRARY);
   }

   const bool is_complete = !blob.out_of_memory;
   disk_cache_compute_key(cache, blob.data, blob.size, key);
   blob_finish(&blob);
   return is_complete;
}

static bool
look_up(void *mem_ctx, struct disk_cache *cache, const cache_key key, struct devenq_reply *reply)
{
   size_t size_B;
   void *entry = disk_cache_get(cache, key, &size_B);
   if (!entry)
      return false;

   const struct devenq_bytes message = {ralloc_memdup(mem_ctx, entry, size_B), size_B};
   free(entry);
   if (message.data && devenq_reply_read(mem_ctx, message, reply) && devenq_reply_is_current(reply))
      return true;

   /* The cache does not replace an entry that it has. */
   disk_cache_remove(cache, key);
   return false;
}

static void
store(struct disk_cache *cache, const cache_key key, const struct devenq_reply *reply)
{
   struct blob blob;

   blob_init(&blob);
   devenq_reply_write(&blob, reply);
   if (!blob.out_of_memory)
      disk_cache_put(cache, key, blob.data, blob.size, NULL);
   blob_finish(&blob);
}

struct devenq_result
devenq_build(void *mem_ctx, const struct devenq_request *request, struct disk_cache *cache)
{
   cache_key key;
   const bool has_key = cache && compute_key(cache, *request, key);
   struct devenq_reply reply;

   if (has_key && look_up(mem_ctx, cache, key, &reply))
      return reply.result;

   /* A failure may be for want of time or memory, and a file may change during a build. */
   reply = devenq_run_compiler(mem_ctx, request);
   if (has_key && reply.result.status == DEVENQ_BUILT && devenq_reply_is_current(&reply))
      store(cache, key, &reply);
   return reply.result;
}
