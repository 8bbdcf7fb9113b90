/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_access.h"

#include <math.h>
#include <stdio.h>

#include "util/u_math.h"

static bool
parse_size(const char *word, struct sim_access *access)
{
   static const struct {
      const char *names;
      uint8_t size_B;
   } sizes[] = {
      {"byte ubyte sbyte b8 u8 i8", 1},
      {"short ushort sshort b16 u16 i16", 2},
      {"dword b32 u32 i32 f32", 4},
      {"dwordx2 x2 b64 u64 i64 f64", 8},
      {"dwordx3 b96", 12},
      {"dwordx4 b128", 16},
      {"dwordx8 b256", 32},
      {"dwordx16 b512", 64},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(sizes); i++) {
      if (sim_name_in(word, sizes[i].names)) {
         access->size_B = sizes[i].size_B;
         access->is_signed |= word[0] == 'i' || sim_name_in(word, "sbyte sshort");
         access->is_float |= word[0] == 'f';
         return true;
      }
   }
   return false;
}

static bool
parse_atomic(const char *word, struct sim_access *access)
{
   static const char *const names[] = {
      [SIM_ATOMIC_SWAP] = "swap wrxchg wrxchg2 wrxchg2st64 storexchg",
      [SIM_ATOMIC_CMPSWAP] = "cmpswap fcmpswap cmpst cmpstore",
      [SIM_ATOMIC_ADD] = "add",
      [SIM_ATOMIC_SUB] = "sub",
      [SIM_ATOMIC_RSUB] = "rsub",
      [SIM_ATOMIC_CSUB] = "csub clamp",
      [SIM_ATOMIC_COND_SUB] = "cond",
      [SIM_ATOMIC_MIN] = "min umin smin fmin",
      [SIM_ATOMIC_MAX] = "max umax smax fmax",
      [SIM_ATOMIC_AND] = "and",
      [SIM_ATOMIC_OR] = "or",
      [SIM_ATOMIC_XOR] = "xor",
      [SIM_ATOMIC_MSKOR] = "mskor",
      [SIM_ATOMIC_INC] = "inc",
      [SIM_ATOMIC_DEC] = "dec",
   };

   for (unsigned i = 0; i < ARRAY_SIZE(names); i++) {
      if (sim_name_in(word, names[i])) {
         access->kind = SIM_ATOMIC;
         access->atomic = i;
         access->is_signed = sim_name_in(word, "smin smax");
         access->is_float = word[0] == 'f';
         return true;
      }
   }
   return false;
}

/* Reads a mnemonic from after its address space: "load_d16_hi_u8", "atomic_smin_x2",
 * "add_rtn_u64". The generations differ in their words and in the order of them.
 */
bool
sim_parse_access(const char *name, struct sim_access *access)
{
   char words[64], *rest = words;

   snprintf(words, sizeof(words), "%s", name);
   access->size_B = 4;

   for (const char *word; (word = strsep(&rest, "_"));) {
      if (sim_name_in(word, "load read load2 read2 read2st64")) {
         access->kind = SIM_LOAD;
      } else if (sim_name_in(word, "store write write2 write2st64")) {
         access->kind = SIM_STORE;
      } else if (!strcmp(word, "d16")) {
         access->keep = 0xffff0000;
      } else if (!strcmp(word, "hi")) {
         access->keep = 0x0000ffff;
         access->shift = 16;
      } else if (!strcmp(word, "rtn")) {
         access->returns = true;
      } else if (!strcmp(word, "sub") && access->atomic == SIM_ATOMIC_COND_SUB) {
         /* This is the second half of "cond_sub". */
      } else if (!sim_name_in(word, "atomic 2addr stride64 num") && !parse_size(word, access) &&
                 !parse_atomic(word, access)) {
         return false;
      }
   }
   return true;
}

/* On an atomic, GLC asks for the old value. SLC is only a hint. */
static void
bind_cache_bits(struct sim_asm *line, struct sim_access *access)
{
   access->glc = sim_asm_modifier(line, "glc");
   access->dlc = sim_asm_modifier(line, "dlc");
   access->returns = access->kind == SIM_ATOMIC && access->glc;
   sim_asm_modifier(line, "slc");
}

/* GFX12 has a scope and a temporal hint in their place ("Cache Controls" in the RDNA 4 manual).
 * LLVM prints no scope for that of the compute unit. On an atomic, one bit of the hint asks for
 * the old value. Another puts off its scope until a later release, which is not simulated.
 */
static void
bind_scope(struct sim_asm *line, struct sim_access *access)
{
   const char *scope = sim_asm_modifier(line, "scope");

   access->glc = scope;
   access->has_system_scope = scope && !strcmp(scope, "SCOPE_SYS");

   for (unsigned i = 0; i < line->num_modifiers; i++) {
      const char *hint = sim_after(line->modifiers[i], "th:TH_");
      if (hint && !strstr(hint, "CASCADE")) {
         access->returns = strstr(hint, "RETURN");
         sim_asm_modifier(line, "th");
      }
   }
}

void
sim_bind_cache_policy(struct sim_asm *line, struct sim_access *access)
{
   if (line->gfx_level >= GFX12)
      bind_scope(line, access);
   else
      bind_cache_bits(line, access);
   line->returns_later = access->kind == SIM_LOAD || access->returns;
}

/* GLC makes a load miss in the first cache. GL1 is missed with DLC on GFX10, and with GLC on
 * GFX11 ("Cache Controls" in the RDNA manuals).
 */
struct sim_cache_path
sim_load_path(const struct sim_wave *wave, struct sim_cache_path caches,
              const struct sim_access *access)
{
   struct sim_cache *gl1 =
      (wave->gfx_level >= GFX11 ? access->glc : access->dlc) ? NULL : caches.far;
   return (struct sim_cache_path){
      .near = access->glc ? gl1 : caches.near,
      .far = access->glc ? NULL : gl1,
      .skips_l2 = access->has_system_scope,
   };
}

static uint64_t
read_operand(const struct sim_wave *wave, const struct sim_access *access, unsigned index,
             unsigned lane)
{
   const uint32_t *reg = &wave->vgprs[access->data[index]][lane];
   return *reg | (access->size_B == 8 ? (uint64_t)reg[SIM_MAX_LANES] << 32 : 0);
}

static uint64_t
float_atomic(const struct sim_access *access, uint64_t old, uint64_t data, uint64_t compare)
{
   const bool wide = access->size_B == 8;
   const double a = wide ? uid(old) : uif(old), b = wide ? uid(data) : uif(data);

   switch (access->atomic) {
   case SIM_ATOMIC_ADD:
      return wide ? dui(a + b) : fui(a + b);
   case SIM_ATOMIC_MIN:
      return b < a || isnan(a) ? data : old;
   case SIM_ATOMIC_MAX:
      return b > a || isnan(a) ? data : old;
   default:
      return a == (wide ? uid(compare) : uif(compare)) ? data : old;
   }
}

/* The value that one lane's atomic leaves in memory. */
uint64_t
sim_atomic_result(const struct sim_wave *wave, const struct sim_access *access, unsigned lane,
                  uint64_t old)
{
   const uint64_t data = read_operand(wave, access, 0, lane);
   const uint64_t bias = (uint64_t)access->is_signed << (access->size_B * 8 - 1);

   if (access->is_float)
      return float_atomic(access, old, data, read_operand(wave, access, 1, lane));

   switch (access->atomic) {
   case SIM_ATOMIC_SWAP:
      return data;
   case SIM_ATOMIC_CMPSWAP:
      return old == read_operand(wave, access, 1, lane) ? data : old;
   case SIM_ATOMIC_ADD:
      return old + data;
   case SIM_ATOMIC_SUB:
      return old - data;
   case SIM_ATOMIC_RSUB:
      return data - old;
   case SIM_ATOMIC_CSUB:
      return old < data ? 0 : old - data;
   case SIM_ATOMIC_COND_SUB:
      return old < data ? old : old - data;
   case SIM_ATOMIC_MIN:
      return (data ^ bias) < (old ^ bias) ? data : old;
   case SIM_ATOMIC_MAX:
      return (data ^ bias) > (old ^ bias) ? data : old;
   case SIM_ATOMIC_AND:
      return old & data;
   case SIM_ATOMIC_OR:
      return old | data;
   case SIM_ATOMIC_XOR:
      return old ^ data;
   case SIM_ATOMIC_MSKOR:
      return (old & ~data) | read_operand(wave, access, 1, lane);
   case SIM_ATOMIC_INC:
      return old >= data ? 0 : old + 1;
   default:
      return !old || old > data ? data : old - 1;
   }
}
