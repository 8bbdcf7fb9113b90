/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "dependencies.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "util/os_file.h"
#include "util/ralloc.h"

void
devenq_scan_text(struct devenq_reply *reply, struct devenq_bytes text)
{
   static const char *const macros[] = {"__DATE__", "__TIME__", "__TIMESTAMP__"};

   for (unsigned i = 0; text.size_B && i < ARRAY_SIZE(macros); i++)
      reply->tells_time |= memmem(text.data, text.size_B, macros[i], strlen(macros[i])) != NULL;
}

/* Hashes the kind of thing that is at the path, and a file's contents, which it
 * returns for the caller to free.
 */
static char *
take_fingerprint(struct devenq_dependency *dependency, size_t *size_B)
{
   struct stat file;
   const mode_t kind = stat(dependency->path, &file) ? 0 : file.st_mode & S_IFMT;
   char *text = S_ISREG(kind) ? os_read_file(dependency->path, size_B) : NULL;
   struct mesa_sha1 hash;

   _mesa_sha1_init(&hash);
   _mesa_sha1_update(&hash, &kind, sizeof(kind));
   if (text)
      _mesa_sha1_update(&hash, text, *size_B);
   _mesa_sha1_final(&hash, dependency->fingerprint);
   return text;
}

void
devenq_add_dependency(struct devenq_reply *reply, const char *path)
{
   struct devenq_dependency dependency = {.path = ralloc_strdup(reply->dependencies.mem_ctx, path)};
   size_t size_B;
   char *text = take_fingerprint(&dependency, &size_B);

   if (text)
      devenq_scan_text(reply, (struct devenq_bytes){text, size_B});
   free(text);
   util_dynarray_append(&reply->dependencies, struct devenq_dependency, dependency);
}

bool
devenq_reply_is_current(const struct devenq_reply *reply)
{
   util_dynarray_foreach (&reply->dependencies, struct devenq_dependency, then) {
      struct devenq_dependency now = {.path = then->path};
      size_t size_B;

      free(take_fingerprint(&now, &size_B));
      if (memcmp(now.fingerprint, then->fingerprint, sizeof(now.fingerprint)) != 0)
         return false;
   }
   return !reply->tells_time;
}
