/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A minimal user-mode driver over libdrm_amdgpu, with which tests write their own packets and
 * machine code.
 */

#ifndef TESTS_SIM_GPU_H
#define TESTS_SIM_GPU_H

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <stdbool.h>
#include <stdint.h>

#include "amd_family.h"
#include "sid.h"
#include "util/macros.h"

#define POISON 0x7fbadbadu

#define CHECK(condition)              ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
#define CHECK_EQUAL(actual, expected) check_equal(actual, expected, #actual, __FILE__, __LINE__)

NORETURN void check_failed(const char *text, const char *file, int line);
void check_equal(uint64_t actual, uint64_t expected, const char *text, const char *file, int line);

struct gpu {
   enum amd_gfx_level gfx_level;
   const char *processor;
   /* Which ring the commands go to. */
   bool graphics;

   int fd;
   amdgpu_device_handle device;
   amdgpu_context_handle context;

   /* AMDGPU_IB_FLAG_*. Unless a test changes them, every job starts with empty caches. */
   uint32_t ib_flags;
   /* Where the jobs write their user fence, or NULL. */
   const struct buffer *user_fence;
   /* A shorter list of buffers is filled up with its first entry. */
   unsigned min_list_length;
   /* The number that the kernel driver gave to the last job. */
   uint64_t last_job;
};

extern struct gpu gpu;

static inline bool
cp_uses_l2(void)
{
   return gpu.gfx_level > GFX8 && gpu.gfx_level < GFX12;
}

void gpu_identify(void);
void gpu_open(void);
void gpu_open_node(const char *path);
void gpu_switch_context(void);

enum buffer_flags {
   BUFFER_UNLISTED = 1 << 0, /* left out of the submissions' lists */
   BUFFER_READ_ONLY = 1 << 1,
   BUFFER_NOT_CLEARED = 1 << 2,
   BUFFER_USER_MEMORY = 1 << 3,
   BUFFER_UNCACHED = 1 << 4, /* L2 does not keep it */
};

/* A buffer is aligned to its size, which is a power of two. */
struct buffer {
   uint64_t va;
   uint32_t *map;
   uint64_t size_B;
   unsigned flags;
   unsigned used_dw; /* when it holds commands */
   amdgpu_bo_handle bo;
   amdgpu_va_handle va_range;
};

struct buffer *buffer_create(uint64_t size_B, unsigned flags);
void buffer_destroy(struct buffer *buffer);

static inline struct buffer *
page_create(void)
{
   return buffer_create(4096, 0);
}

#define DWORDS(...) (const uint32_t[]){__VA_ARGS__}, ARRAY_SIZE(((const uint32_t[]){__VA_ARGS__}))
#define ADDRESS(va) (uint32_t)(va), (uint32_t)((uint64_t)(va) >> 32)

#define PACKET(cs, opcode, ...)  emit_packet(cs, PKT3_##opcode, DWORDS(__VA_ARGS__))
#define SET_SH_REG(cs, reg, ...) PACKET(cs, SET_SH_REG, ((reg) - SI_SH_REG_OFFSET) / 4, __VA_ARGS__)

enum cache {
   CACHE_CODE = 1 << 0,
   CACHE_SCALAR = 1 << 1,
   CACHE_VECTOR = 1 << 2,
   CACHE_GL1 = 1 << 3,
   CACHE_L2 = 1 << 4, /* is written back and invalidated */
   CACHE_ALL = (1 << 5) - 1,
};

void emit_packet(struct buffer *cs, unsigned opcode, const uint32_t *body, unsigned size_dw);
void emit_padding(struct buffer *cs, unsigned reserved_dw);
void emit_chain(struct buffer *cs, uint64_t va, unsigned size_dw);
void emit_wait_idle(struct buffer *cs);
void emit_cache_flush(struct buffer *cs, unsigned caches);
void emit_write(struct buffer *cs, uint64_t va, uint32_t value);
void emit_wait_for(struct buffer *cs, uint64_t va, uint32_t value);
void emit_end_of_pipe(struct buffer *cs, unsigned data_sel, uint64_t va, uint32_t value);

/* A shader starts with two arguments in s[0:1] and s[2:3], a scratch descriptor in s[4:7], its
 * group's number in s8 and its thread's in v0. assembler.c has the macros that it may use.
 */
struct launch {
   uint64_t code;
   uint64_t args[2];
   unsigned groups;  /* 1 if 0 */
   unsigned threads; /* 1 if 0 */
   unsigned vgprs;   /* NUM_VGPRS if 0 */
   bool wave32;
   bool flush_denormals;
   unsigned lds_B;

   const struct buffer *scratch;
   unsigned scratch_wave_B;
   unsigned scratch_waves;
};

#define NUM_VGPRS 32

uint32_t emit_launch_state(struct buffer *cs, const struct launch *launch);
void emit_launch(struct buffer *cs, const struct launch *launch);
#define LAUNCH(cs, ...) emit_launch(cs, &(struct launch){.code = __VA_ARGS__})

/* Returns what the ioctl does. The sync objects may be 0. */
int submit_raw(uint64_t va, unsigned size_dw, uint32_t wait_for, uint32_t signal);
uint32_t syncobj_create(void);
bool syncobj_wait(uint32_t syncobj, bool block);

/* Pads and submits the commands, and returns a sync object. */
uint32_t submit(struct buffer *cs);
void run(struct buffer *cs);

/* assembler.c: returns the address of the code, to which it adds s_endpgm. */
uint64_t assemble(const char *format, ...) PRINTFLIKE(1, 2);
uint64_t assemble_wave32(const char *format, ...) PRINTFLIKE(1, 2);

#endif
