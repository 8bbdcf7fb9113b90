/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Assembles the tests' shaders with LLVM. */

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu.h"

#define TRIPLE "amdgcn-mesa-mesa3d"

/* Macros that hide what differs between the generations. `arg` is 0 or 1, and `index` counts
 * dwords from that argument. They overwrite v29 to v31. Those for global memory wait until their
 * access has finished, and `store` also waits for its value.
 */
static const char macros[] = ".macro wait\n"
                             "  s_waitcnt 0\n"
                             "  .if gfx >= 10\n"
                             "    wait_stores\n"
                             "  .endif\n"
                             ".endm\n"
                             ".macro wait_stores\n"
                             "  .if gfx >= 12\n"
                             "    s_wait_storecnt 0\n"
                             "  .else\n"
                             "    s_waitcnt_vscnt null, 0\n"
                             "  .endif\n"
                             ".endm\n"
                             ".macro wait_for split, joint, count\n"
                             "  .if gfx >= 12\n"
                             "    s_wait_\\split \\count\n"
                             "  .else\n"
                             "    s_waitcnt \\joint(\\count)\n"
                             "  .endif\n"
                             ".endm\n"
                             ".macro wait_loads count\n"
                             "  wait_for loadcnt, vmcnt, \\count\n"
                             ".endm\n"
                             ".macro wait_lds count\n"
                             "  wait_for dscnt, lgkmcnt, \\count\n"
                             ".endm\n"
                             ".macro wait_scalars count\n"
                             "  wait_for kmcnt, lgkmcnt, \\count\n"
                             ".endm\n"
                             ".if gfx >= 12\n"
                             "  .macro s_barrier\n"
                             "    s_barrier_signal -1\n"
                             "    s_barrier_wait -1\n"
                             "  .endm\n"
                             ".endif\n"
                             ".macro fetch_add old, address, value\n"
                             "  .if gfx >= 12\n"
                             "    flat_atomic_add \\old, \\address, \\value th:TH_ATOMIC_RETURN\n"
                             "  .else\n"
                             "    flat_atomic_add \\old, \\address, \\value glc\n"
                             "  .endif\n"
                             ".endm\n"
                             ".macro add dst, a, b\n"
                             "  v_sad_u32 \\dst, \\a, 0, \\b\n"
                             ".endm\n"
                             ".macro locate arg, index\n"
                             "  v_mov_b32 v30, \\index\n"
                             "  v_lshlrev_b32 v30, 2, v30\n"
                             "  add v30, s[2 * \\arg], v30\n"
                             "  v_mov_b32 v31, s[2 * \\arg + 1]\n"
                             ".endm\n"
                             ".macro load dst, arg, index\n"
                             "  locate \\arg, \\index\n"
                             "  flat_load_dword \\dst, v[30:31]\n"
                             "  wait\n"
                             ".endm\n"
                             ".macro load_coherent dst, arg, index\n"
                             "  locate \\arg, \\index\n"
                             "  .if gfx >= 12\n"
                             "    flat_load_dword \\dst, v[30:31] scope:SCOPE_DEV\n"
                             "  .elseif gfx == 10\n"
                             "    flat_load_dword \\dst, v[30:31] glc dlc\n"
                             "  .else\n"
                             "    flat_load_dword \\dst, v[30:31] glc\n"
                             "  .endif\n"
                             "  wait\n"
                             ".endm\n"
                             ".macro store value, arg, index\n"
                             "  wait\n"
                             "  v_mov_b32 v29, \\value\n"
                             "  locate \\arg, \\index\n"
                             "  flat_store_dword v[30:31], v29\n"
                             "  wait\n"
                             ".endm\n"
                             ".macro increment old, arg, index\n"
                             "  locate \\arg, \\index\n"
                             "  v_mov_b32 v29, 1\n"
                             "  fetch_add \\old, v[30:31], v29\n"
                             "  wait\n"
                             ".endm\n"
                             ".macro keep_if condition, a, b\n"
                             "  v_cmp_\\condition\\()_u32 vcc, \\a, \\b\n"
                             "  s_mov_b64 exec, vcc\n"
                             ".endm\n"
                             ".macro invalidate\n"
                             "  .if gfx >= 12\n"
                             "    global_inv scope:SCOPE_SE\n"
                             "  .elseif gfx >= 10\n"
                             "    buffer_gl1_inv\n"
                             "    buffer_gl0_inv\n"
                             "  .else\n"
                             "    buffer_wbinvl1\n"
                             "  .endif\n"
                             ".endm\n"
                             ".macro setup_scratch\n"
                             "  .if gfx < 11\n"
                             "    s_add_u32 s4, s4, s9\n"
                             "  .endif\n"
                             ".endm\n"
                             ".macro load_private dst, offset\n"
                             "  .if gfx < 11\n"
                             "    buffer_load_dword \\dst, \\offset, s[4:7], 0 offen\n"
                             "  .else\n"
                             "    scratch_load_b32 \\dst, \\offset, off\n"
                             "  .endif\n"
                             ".endm\n"
                             ".macro store_private value, offset\n"
                             "  .if gfx < 11\n"
                             "    buffer_store_dword \\value, \\offset, s[4:7], 0 offen\n"
                             "  .else\n"
                             "    scratch_store_b32 \\offset, \\value, off\n"
                             "  .endif\n"
                             ".endm\n";

static LLVMMemoryBufferRef
make_object(const char *source, unsigned wave_size)
{
   LLVMMemoryBufferRef object;
   LLVMTargetRef target;
   char *error;

   LLVMInitializeAMDGPUTargetInfo();
   LLVMInitializeAMDGPUTarget();
   LLVMInitializeAMDGPUTargetMC();
   LLVMInitializeAMDGPUAsmParser();
   LLVMInitializeAMDGPUAsmPrinter();
   CHECK(!LLVMGetTargetFromTriple(TRIPLE, &target, &error));

   LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, TRIPLE, gpu.processor, wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64",
      LLVMCodeGenLevelNone, LLVMRelocDefault, LLVMCodeModelDefault);
   LLVMModuleRef module = LLVMModuleCreateWithName("shader");
   LLVMSetTarget(module, TRIPLE);
   LLVMSetModuleInlineAsm2(module, source, strlen(source));
   CHECK(!LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &error, &object));

   LLVMDisposeModule(module);
   LLVMDisposeTargetMachine(machine);
   return object;
}

static uint64_t
upload_text(LLVMMemoryBufferRef object)
{
   struct buffer *code = page_create();
   char *error;

   LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &error);
   LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
   while (!LLVMGetSectionName(section) || strcmp(LLVMGetSectionName(section), ".text") != 0)
      LLVMMoveToNextSection(section);

   CHECK(LLVMGetSectionSize(section) <= code->size_B);
   memcpy(code->map, LLVMGetSectionContents(section), LLVMGetSectionSize(section));

   LLVMDisposeSectionIterator(section);
   LLVMDisposeBinary(binary);
   LLVMDisposeMemoryBuffer(object);
   return code->va;
}

static uint64_t
assemble_list(unsigned wave_size, const char *format, va_list args)
{
   const unsigned gfx = gpu.gfx_level >= GFX12   ? 12
                        : gpu.gfx_level >= GFX11 ? 11
                                                 : MIN2(gpu.gfx_level, GFX10) - GFX8 + 8;
   char *body, *source;

   CHECK(vasprintf(&body, format, args) >= 0);

   /* GFX12 passes the group's number in another register. */
   const char *prologue = gfx >= 12 && strstr(body, "s8") ? "s_mov_b32 s8, ttmp9\n" : "";
   CHECK(asprintf(&source, ".set gfx, %u\n%s%s%s\ns_endpgm\n", gfx, macros, prologue, body) >= 0);

   const uint64_t va = upload_text(make_object(source, wave_size));
   free(source);
   free(body);
   return va;
}

uint64_t
assemble(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   const uint64_t va = assemble_list(64, format, args);
   va_end(args);
   return va;
}

uint64_t
assemble_wave32(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   const uint64_t va = assemble_list(32, format, args);
   va_end(args);
   return va;
}
