/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "gpu.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#define MAX_BUFFERS 1024

struct gpu gpu;

static struct buffer buffers[MAX_BUFFERS];

void
check_failed(const char *text, const char *file, int line)
{
   fprintf(stderr, "%s:%d: %s does not hold\n", file, line, text);
   exit(EXIT_FAILURE);
}

void
check_equal(uint64_t actual, uint64_t expected, const char *text, const char *file, int line)
{
   if (actual != expected) {
      fprintf(stderr, "%s:%d: %s is 0x%" PRIx64 ", not 0x%" PRIx64 "\n", file, line, text, actual,
              expected);
      exit(EXIT_FAILURE);
   }
}

/* The tests hang and crash the GPU on purpose, so they refuse to run without the simulator. */
void
gpu_identify(void)
{
   static const struct {
      const char *name;
      enum amd_gfx_level gfx_level;
      const char *processor;
   } chips[] = {
      {"polaris10", GFX8, "gfx803"},   {"vega10", GFX9, "gfx900"},     {"raven", GFX9, "gfx902"},
      {"navi10", GFX10, "gfx1010"},    {"navi21", GFX10_3, "gfx1030"}, {"navi31", GFX11, "gfx1100"},
      {"gfx1150", GFX11_5, "gfx1150"}, {"navi48", GFX12, "gfx1201"},
   };
   const char *name = getenv("AMDGPU_GPU_ID");
   const bool simulated = dlopen("libamdgpu_sim_drm_shim.so", RTLD_LAZY | RTLD_NOLOAD);

   for (unsigned i = 0; i < ARRAY_SIZE(chips); i++) {
      if (simulated && name && !strncmp(name, chips[i].name, strcspn(name, ","))) {
         gpu.gfx_level = chips[i].gfx_level;
         gpu.processor = chips[i].processor;
         gpu.graphics = !strcmp(chips[i].name, "raven");
         return;
      }
   }
   fprintf(stderr, "Run this with devenq-run --sim GPU.\n");
   exit(EXIT_FAILURE);
}

void
gpu_open_node(const char *path)
{
   uint32_t major, minor;

   gpu.fd = open(path, O_RDWR);
   CHECK(!amdgpu_device_initialize(gpu.fd, &major, &minor, &gpu.device));
   gpu.ib_flags = AMDGPU_IB_FLAG_EMIT_MEM_SYNC;
   gpu_switch_context();
}

void
gpu_open(void)
{
   gpu_open_node("/dev/dri/renderD128");
}

void
gpu_switch_context(void)
{
   CHECK(!amdgpu_cs_ctx_create(gpu.device, &gpu.context));
}

struct buffer *
buffer_create(uint64_t size_B, unsigned flags)
{
   struct buffer *buffer = buffers;
   while (buffer->bo)
      CHECK(++buffer < buffers + MAX_BUFFERS);
   *buffer = (struct buffer){.size_B = size_B, .flags = flags};

   if (flags & BUFFER_USER_MEMORY) {
      buffer->map = aligned_alloc(4096, size_B);
      CHECK(!amdgpu_create_bo_from_user_mem(gpu.device, buffer->map, size_B, &buffer->bo));
   } else {
      struct amdgpu_bo_alloc_request request = {
         .alloc_size = size_B,
         .preferred_heap = AMDGPU_GEM_DOMAIN_VRAM,
         .flags = flags & BUFFER_NOT_CLEARED ? 0 : AMDGPU_GEM_CREATE_VRAM_CLEARED,
      };
      CHECK(!amdgpu_bo_alloc(gpu.device, &request, &buffer->bo));
      CHECK(!amdgpu_bo_cpu_map(buffer->bo, (void **)&buffer->map));
   }

   /* An unmapped gap follows each buffer. */
   CHECK(!amdgpu_va_range_alloc(gpu.device, amdgpu_gpu_va_range_general, 2 * size_B, size_B, 0,
                                &buffer->va, &buffer->va_range, AMDGPU_VA_RANGE_HIGH));
   CHECK(!amdgpu_bo_va_op_raw(gpu.device, buffer->bo, 0, size_B, buffer->va,
                              AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_EXECUTABLE |
                                 (flags & BUFFER_READ_ONLY ? 0 : AMDGPU_VM_PAGE_WRITEABLE) |
                                 (flags & BUFFER_UNCACHED ? AMDGPU_VM_MTYPE_UC : 0),
                              AMDGPU_VA_OP_MAP));
   return buffer;
}

void
buffer_destroy(struct buffer *buffer)
{
   CHECK(!amdgpu_bo_va_op(buffer->bo, 0, buffer->size_B, buffer->va, 0, AMDGPU_VA_OP_UNMAP));
   CHECK(!amdgpu_va_range_free(buffer->va_range));
   CHECK(!amdgpu_bo_free(buffer->bo));
   if (buffer->flags & BUFFER_USER_MEMORY)
      free(buffer->map);
   buffer->bo = NULL;
}

void
emit_packet(struct buffer *cs, unsigned opcode, const uint32_t *body, unsigned size_dw)
{
   CHECK((cs->used_dw + 1 + size_dw) * 4 <= cs->size_B);
   cs->map[cs->used_dw++] = PKT3(opcode, size_dw - 1, 0) | PKT3_SHADER_TYPE_S(1);
   memcpy(&cs->map[cs->used_dw], body, size_dw * 4);
   cs->used_dw += size_dw;
}

void
emit_padding(struct buffer *cs, unsigned reserved_dw)
{
   while ((cs->used_dw + reserved_dw) % 8)
      cs->map[cs->used_dw++] = PKT3_NOP_PAD;
}

void
emit_chain(struct buffer *cs, uint64_t va, unsigned size_dw)
{
   emit_padding(cs, 4);
   PACKET(cs, INDIRECT_BUFFER, ADDRESS(va), size_dw | S_3F2_CHAIN(1) | S_3F2_VALID(1));
}

void
emit_wait_idle(struct buffer *cs)
{
   PACKET(cs, EVENT_WRITE, EVENT_TYPE(V_028A90_CS_PARTIAL_FLUSH) | EVENT_INDEX(4));
}

/* Bit 31 leaves the PFP of the graphics ring out of it. */
void
emit_cache_flush(struct buffer *cs, unsigned caches)
{
   const bool code = caches & CACHE_CODE, scalar = caches & CACHE_SCALAR;
   const bool vector = caches & CACHE_VECTOR, gl1 = caches & CACHE_GL1, l2 = caches & CACHE_L2;

   if (gpu.gfx_level >= GFX10) {
      PACKET(cs, ACQUIRE_MEM, 1u << 31, UINT32_MAX, 0xffffff, 0, 0, 10,
             S_586_GLI_INV(code) | S_586_GLK_INV(scalar) | S_586_GLV_INV(vector) |
                S_586_GL1_INV(gl1) | S_586_GL2_WB(l2) | S_586_GL2_INV(l2));
   } else {
      PACKET(cs, ACQUIRE_MEM,
             1u << 31 | S_0301F0_SH_ICACHE_ACTION_ENA(code) |
                S_0301F0_SH_KCACHE_ACTION_ENA(scalar) | S_0301F0_TCL1_ACTION_ENA(vector) |
                S_0301F0_TC_ACTION_ENA(l2) | S_0301F0_TC_WB_ACTION_ENA(l2),
             UINT32_MAX, 0xffffff, 0, 0, 10);
   }
}

void
emit_write(struct buffer *cs, uint64_t va, uint32_t value)
{
   PACKET(cs, WRITE_DATA, S_370_DST_SEL(V_370_MEM) | S_370_WR_CONFIRM(1), ADDRESS(va), value);
}

void
emit_wait_for(struct buffer *cs, uint64_t va, uint32_t value)
{
   PACKET(cs, WAIT_REG_MEM, WAIT_REG_MEM_EQUAL | WAIT_REG_MEM_MEM_SPACE(1), ADDRESS(va), value,
          UINT32_MAX, 4);
}

void
emit_end_of_pipe(struct buffer *cs, unsigned data_sel, uint64_t va, uint32_t value)
{
   const uint32_t body[] = {
      EVENT_TYPE(V_028A90_BOTTOM_OF_PIPE_TS) | EVENT_INDEX(5),
      EOP_DATA_SEL(data_sel),
      ADDRESS(va),
      value,
      0,
      0,
   };
   emit_packet(cs, PKT3_RELEASE_MEM, body, ARRAY_SIZE(body) - (gpu.gfx_level == GFX8));
}

static void
emit_scratch_state(struct buffer *cs, const struct launch *launch)
{
   const uint64_t va = launch->scratch ? launch->scratch->va : 0;
   const bool gfx11 = gpu.gfx_level >= GFX11;

   SET_SH_REG(cs, R_00B860_COMPUTE_TMPRING_SIZE,
              S_00B860_WAVES(launch->scratch_waves) |
                 S_00B860_WAVESIZE(launch->scratch_wave_B / (gfx11 ? 256 : 1024)));
   if (gfx11) {
      SET_SH_REG(cs, R_00B840_COMPUTE_DISPATCH_SCRATCH_BASE_LO, va >> 8, va >> 40);
   } else {
      SET_SH_REG(cs, R_00B910_COMPUTE_USER_DATA_4, va,
                 S_008F04_BASE_ADDRESS_HI(va >> 32) | S_008F04_SWIZZLE_ENABLE_GFX6(1), UINT32_MAX,
                 S_008F0C_INDEX_STRIDE(launch->wave32 ? 2 : 3) | S_008F0C_ADD_TID_ENABLE(1) |
                    S_008F0C_ELEMENT_SIZE(gpu.gfx_level == GFX8) |
                    S_008F0C_OOB_SELECT(gpu.gfx_level >= GFX10 ? V_008F0C_OOB_SELECT_RAW : 0));
   }
}

/* Returns the dispatch initiator. */
uint32_t
emit_launch_state(struct buffer *cs, const struct launch *launch)
{
   const unsigned vgprs = launch->vgprs ? launch->vgprs : NUM_VGPRS;
   const bool has_modes = gpu.gfx_level < GFX12;

   SET_SH_REG(cs, R_00B830_COMPUTE_PGM_LO, launch->code >> 8, S_00B834_DATA(launch->code >> 40));
   SET_SH_REG(cs, R_00B848_COMPUTE_PGM_RSRC1,
              S_00B848_VGPRS(vgprs / (launch->wave32 ? 8 : 4) - 1) | S_00B848_SGPRS(4) |
                 S_00B848_FLOAT_MODE(launch->flush_denormals ? 0 : 0xf0) |
                 S_00B848_DX10_CLAMP(has_modes) | S_00B848_IEEE_MODE(has_modes) |
                 S_00B848_WGP_MODE(gpu.gfx_level >= GFX10),
              S_00B84C_USER_SGPR(8) | S_00B84C_TGID_X_EN(1) |
                 S_00B84C_SCRATCH_EN(!!launch->scratch) | S_00B84C_LDS_SIZE(launch->lds_B / 512));
   SET_SH_REG(cs, R_00B81C_COMPUTE_NUM_THREAD_X, MAX2(launch->threads, 1), 1, 1);
   SET_SH_REG(cs, R_00B900_COMPUTE_USER_DATA_0, ADDRESS(launch->args[0]), ADDRESS(launch->args[1]));
   if (gpu.gfx_level >= GFX12)
      SET_SH_REG(cs, R_00B8BC_COMPUTE_DISPATCH_INTERLEAVE, S_00B8BC_INTERLEAVE_1D(64));
   if (launch->scratch)
      emit_scratch_state(cs, launch);

   return S_00B800_COMPUTE_SHADER_EN(1) | S_00B800_FORCE_START_AT_000(1) |
          S_00B800_CS_W32_EN(launch->wave32);
}

void
emit_launch(struct buffer *cs, const struct launch *launch)
{
   const uint32_t initiator = emit_launch_state(cs, launch);
   PACKET(cs, DISPATCH_DIRECT, MAX2(launch->groups, 1), 1, 1, initiator);
}

int
submit_raw(uint64_t va, unsigned size_dw, uint32_t wait_for, uint32_t signal)
{
   static struct drm_amdgpu_bo_list_entry entries[1 << 18];
   struct drm_amdgpu_bo_list_in list = {
      .bo_info_size = sizeof(entries[0]),
      .bo_info_ptr = (uintptr_t)entries,
   };
   for (const struct buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++) {
      if (buffer->bo && !(buffer->flags & BUFFER_UNLISTED))
         amdgpu_bo_export(buffer->bo, amdgpu_bo_handle_type_kms,
                          &entries[list.bo_number++].bo_handle);
   }
   while (list.bo_number < gpu.min_list_length)
      entries[list.bo_number++] = entries[0];

   const struct drm_amdgpu_cs_chunk_ib ib = {
      .flags = gpu.ib_flags,
      .va_start = va,
      .ib_bytes = size_dw * 4,
      .ip_type = gpu.graphics ? AMDGPU_HW_IP_GFX : AMDGPU_HW_IP_COMPUTE,
   };
   struct drm_amdgpu_cs_chunk_fence fence = {0};
   if (gpu.user_fence)
      amdgpu_bo_export(gpu.user_fence->bo, amdgpu_bo_handle_type_kms, &fence.handle);

   struct drm_amdgpu_cs_chunk chunks[] = {
      {AMDGPU_CHUNK_ID_BO_HANDLES, sizeof(list) / 4, (uintptr_t)&list},
      {AMDGPU_CHUNK_ID_IB, sizeof(ib) / 4, (uintptr_t)&ib},
      {AMDGPU_CHUNK_ID_SYNCOBJ_IN, wait_for != 0, (uintptr_t)&wait_for},
      {AMDGPU_CHUNK_ID_SYNCOBJ_OUT, signal != 0, (uintptr_t)&signal},
      {AMDGPU_CHUNK_ID_FENCE, sizeof(fence) / 4, (uintptr_t)&fence},
   };
   return amdgpu_cs_submit_raw2(gpu.device, gpu.context, 0, ARRAY_SIZE(chunks) - !gpu.user_fence,
                                chunks, &gpu.last_job);
}

uint32_t
syncobj_create(void)
{
   uint32_t syncobj;
   CHECK(!drmSyncobjCreate(gpu.fd, 0, &syncobj));
   return syncobj;
}

bool
syncobj_wait(uint32_t syncobj, bool block)
{
   return !drmSyncobjWait(gpu.fd, &syncobj, 1, block ? INT64_MAX : 0, 0, NULL);
}

uint32_t
submit(struct buffer *cs)
{
   const uint32_t syncobj = syncobj_create();

   emit_padding(cs, 0);
   CHECK(!submit_raw(cs->va, cs->used_dw, 0, syncobj));
   return syncobj;
}

void
run(struct buffer *cs)
{
   const uint32_t syncobj = submit(cs);

   CHECK(syncobj_wait(syncobj, true));
   CHECK(!drmSyncobjDestroy(gpu.fd, syncobj));
   cs->used_dw = 0;
}
