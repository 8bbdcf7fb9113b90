/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Keeps what the probe found in the disk cache, so that only one process has to run it.
 *
 * A hang may take the process with it. So a mark is stored before the probe starts, and is removed
 * once the verdict is there. A mark that stays without a verdict means that the probe hung. The two
 * are separate entries because the cache never replaces one.
 */

#include <sys/utsname.h>
#include <time.h>

#include "util/disk_cache.h"
#include "util/os_time.h"

#include "si_vqueue_private.h"

/* A mark that is younger than this may be that of a process whose probe is still running. */
#define PROBE_SECONDS 3
#define POLL_US       5000

/* The cache adds the chip's name and the driver's build to every key. */
static void
compute_key(struct si_screen *sscreen, const char *entry, cache_key key)
{
   const struct radeon_info *info = &sscreen->info;
   struct utsname system = {0};
   char text[512];

   uname(&system);
   snprintf(text, sizeof(text),
            "loop %s: chip %x.%x, ME %u.%u, PFP %u.%u, MEC %u.%u, DRM %u, %s %s", entry,
            info->pci_id, info->pci_rev_id, info->me_fw_version, info->me_fw_feature,
            info->pfp_fw_version, info->pfp_fw_feature, info->mec_fw_version, info->mec_fw_feature,
            info->drm_minor, system.release, system.version);
   disk_cache_compute_key(sscreen->disk_shader_cache, text, strlen(text), key);
}

/* Returns 0 if there is no such entry. */
static int64_t
load(struct disk_cache *cache, const cache_key key)
{
   size_t size_B;
   int64_t *entry = disk_cache_get(cache, key, &size_B);
   const int64_t value = entry && size_B == sizeof(*entry) ? *entry : 0;

   free(entry);
   return value;
}

static void
store(struct disk_cache *cache, const cache_key key, int64_t value)
{
   disk_cache_put(cache, key, &value, sizeof(value), NULL);
   disk_cache_wait_for_idle(cache);
}

/* Returns PIPE_LOOP_UNKNOWN if the probe is yet to be run. */
static enum pipe_loop_verdict
recall(struct disk_cache *cache, const cache_key mark_key, const cache_key verdict_key)
{
   for (;; os_time_sleep(POLL_US)) {
      /* In the other order, both could be missed while another process ends its probe. */
      const int64_t marked_at = load(cache, mark_key);
      const enum pipe_loop_verdict verdict = load(cache, verdict_key);

      if (verdict != PIPE_LOOP_UNKNOWN || !marked_at)
         return verdict;
      if (llabs(time(NULL) - marked_at) >= PROBE_SECONDS)
         return PIPE_LOOP_HUNG;
   }
}

enum pipe_loop_verdict
si_vqueue_probe_loop(struct pipe_screen *screen)
{
   struct si_screen *sscreen = si_screen(screen);
   struct disk_cache *cache = sscreen->disk_shader_cache;
   cache_key mark_key, verdict_key;

   if (!cache)
      return si_vqueue_run_probe(sscreen);

   compute_key(sscreen, "mark", mark_key);
   compute_key(sscreen, "verdict", verdict_key);

   enum pipe_loop_verdict verdict = recall(cache, mark_key, verdict_key);
   if (verdict != PIPE_LOOP_UNKNOWN)
      return verdict;

   store(cache, mark_key, time(NULL));
   verdict = si_vqueue_run_probe(sscreen);
   if (verdict != PIPE_LOOP_UNKNOWN)
      store(cache, verdict_key, verdict);
   disk_cache_remove(cache, mark_key);
   return verdict;
}
