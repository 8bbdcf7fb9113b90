/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: compile PROGRAM.bc DEVLIB.bc LIBCLC.bc RESIDENT.bc OUTPUT.ptx
 *
 * Lowers a program as the driver does, but for NVPTX, and links its blocks into
 * the resident kernel. What the host must know goes into variables.
 */

#include <stdio.h>
#include <stdlib.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

#include "util/os_file.h"

#include "abi/setup.h"
#include "lowering.h"

/* The resident kernel calls the scheduler, so only the function with that kernel's code is used. */
#define SCHEDULER DEVENQ_KERNEL_CODE_PREFIX "devenq_scheduler"

#define GROUP_B     128 /* at least a devenq_nvptx_group */
#define COPY_PART_B 64

/* Clang gives every atomic load and store the scope of the whole system, which is slower. */
static const struct {
   const char *from, *to;
} edits[] = {
   {"\tld.relaxed.sys", "\tld.relaxed.gpu"},
   {"\tst.relaxed.sys", "\tst.relaxed.gpu"},
};

static _Noreturn void
die(const char *what, const char *why)
{
   fprintf(stderr, "compile: %s: %s\n", what, why);
   exit(EXIT_FAILURE);
}

static LLVMModuleRef
load(LLVMContextRef context, const char *path)
{
   LLVMMemoryBufferRef bitcode;
   LLVMModuleRef module;
   char *message = "not bitcode";

   if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &message) ||
       LLVMParseBitcodeInContext2(context, bitcode, &module))
      die(path, message);
   return module;
}

/* The lowering knows the kernels of blocks by the linkage that clang gives them for AMDGPU. */
static void
mark_block_kernels(LLVMModuleRef module)
{
   devenq_foreach_function (function, module) {
      if (LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv &&
          strstr(devenq_name(function), "_block_invoke"))
         LLVMSetLinkage(function, LLVMInternalLinkage);
   }
}

/* Clang returns even a large struct in registers here, where AMDGPU's convention uses memory. A
 * packet that is held like that across a reservation is spilled, or copied twice.
 * Once the function is inlined, the packet can be copied from where it was loaded.
 */
static void
copy_returned_structs(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
      if (LLVMGetTypeKind(result) == LLVMStructTypeKind)
         devenq_add_attribute(l, function, "alwaysinline");
   }
   devenq_run_llvm(l, "always-inline");

   devenq_foreach_function (function, l->module) {
      struct util_dynarray instrs = devenq_instructions_of(l, function);

      util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
         LLVMValueRef part =
            LLVMIsAStoreInst(*instr) ? LLVMIsAExtractValueInst(LLVMGetOperand(*instr, 0)) : NULL;
         LLVMValueRef load = part ? LLVMIsALoadInst(LLVMGetOperand(part, 0)) : NULL;
         LLVMValueRef to = load ? LLVMIsAGetElementPtrInst(LLVMGetOperand(*instr, 1)) : NULL;
         if (!to || LLVMCountStructElementTypes(LLVMTypeOf(load)) != 1)
            continue;

         /* The callee's variable ends before the store, and the caller's starts before the call. */
         LLVMPositionBuilderBefore(l->builder, load);
         LLVMBuildMemCpy(l->builder, LLVMGetOperand(to, 0), LLVMGetAlignment(*instr),
                         LLVMGetOperand(load, 0), LLVMGetAlignment(load),
                         devenq_imm(l, LLVMABISizeOfType(l->layout, LLVMTypeOf(load))));
         LLVMInstructionEraseFromParent(*instr);
      }
   }
}

static void
export_number(struct devenq_lowering *l, const char *prefix, const char *name, uint32_t value)
{
   LLVMValueRef variable = LLVMAddGlobalInAddressSpace(
      l->module, l->i32, ralloc_asprintf(l->mem_ctx, "%s%s", prefix, name), DEVENQ_AS_GLOBAL);
   LLVMSetInitializer(variable, devenq_imm(l, value));
}

/* The host copies these into the tree. No block has local variables, or groups of over 256. */
static void
export_blocks(struct devenq_lowering *l)
{
   const unsigned count = l->program->num_blocks;
   struct devenq_block_info *blocks =
      rzalloc_array(l->mem_ctx, struct devenq_block_info, count + 1);

   for (unsigned i = 0; i < count; i++) {
      const struct devenq_block *block = &l->program->blocks[i];
      blocks[i] = (struct devenq_block_info){0, DEVENQ_BASE_GROUP_SIZE, block->traits,
                                             devenq_bound_either(block->commands, block->events)};
   }

   LLVMValueRef bytes = LLVMConstStringInContext2(l->context, (const char *)blocks,
                                                  (count + 1) * sizeof(*blocks), true);
   LLVMSetInitializer(
      LLVMAddGlobalInAddressSpace(l->module, LLVMTypeOf(bytes), "devenq_blocks", DEVENQ_AS_GLOBAL),
      bytes);
}

static void
resolve_group(struct devenq_lowering *l, LLVMValueRef function, LLVMValueRef group)
{
   struct util_dynarray calls = devenq_calls_of(l, DEVENQ_TARGET_PREFIX "group");

   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      if (devenq_function_of(*call) == function)
         devenq_replace_instr(*call, group);
   }
}

static void
use_hardware_group(struct devenq_lowering *l, const char *kernel)
{
   LLVMValueRef function = LLVMGetNamedFunction(l->module, kernel);
   LLVMTypeRef scratch_type = LLVMArrayType2(l->i64, DEVENQ_GROUP_SCRATCH_B / 8);
   LLVMValueRef scratch =
      LLVMAddGlobalInAddressSpace(l->module, scratch_type, "scratch", DEVENQ_AS_LOCAL);
   LLVMSetInitializer(scratch, LLVMGetUndef(scratch_type));
   LLVMSetLinkage(scratch, LLVMInternalLinkage);

   LLVMPositionBuilderBefore(l->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
   LLVMValueRef group = LLVMBuildAlloca(l->builder, LLVMArrayType2(l->i8, GROUP_B), "group");
   LLVMSetAlignment(group, 16);
   devenq_build_call(l, "devenq_describe_hardware_group", l->void_type,
                     (LLVMValueRef[]){group, scratch}, 2);
   resolve_group(l, function, group);
}

static bool
is_used_in(LLVMValueRef value, LLVMValueRef function)
{
   if (LLVMIsAInstruction(value))
      return devenq_function_of(value) == function;

   for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
      if (is_used_in(LLVMGetUser(use), function))
         return true;
   }
   return false;
}

/* Defines devenq_run_block(number, dispatch, group) as a switch over the blocks' entry points. */
static void
build_block_switch(struct devenq_lowering *l)
{
   LLVMValueRef function = LLVMGetNamedFunction(l->module, "devenq_run_block");
   LLVMValueRef dispatch = LLVMGetParam(function, 1);
   LLVMBasicBlockRef top = LLVMAppendBasicBlockInContext(l->context, function, ""),
                     end = LLVMAppendBasicBlockInContext(l->context, function, "");

   LLVMPositionBuilderAtEnd(l->builder, end);
   LLVMBuildRetVoid(l->builder);
   LLVMPositionBuilderAtEnd(l->builder, top);
   LLVMValueRef cases = LLVMBuildSwitch(l->builder, LLVMGetParam(function, 0), end, 0);

   for (unsigned i = 0; i < l->program->num_blocks; i++) {
      const char *name = ralloc_asprintf(l->mem_ctx, DEVENQ_BLOCK_PREFIX "%u", i);
      LLVMValueRef block = LLVMGetNamedFunction(l->module, name);
      LLVMBasicBlockRef label = LLVMAppendBasicBlockInContext(l->context, function, "");

      LLVMSetFunctionCallConv(block, LLVMCCallConv);
      devenq_add_attribute(l, block, "alwaysinline");
      LLVMAddCase(cases, devenq_imm(l, i), label);
      LLVMPositionBuilderAtEnd(l->builder, label);
      devenq_build_call(l, name, l->void_type, &dispatch, 1);
      LLVMBuildBr(l->builder, end);
   }

   devenq_run_llvm(l, "always-inline");
   resolve_group(l, function, LLVMGetParam(function, 2));

   devenq_foreach_global (variable, l->module) {
      if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == DEVENQ_AS_LOCAL &&
          is_used_in(variable, function))
         die(devenq_name(variable), "children cannot have local variables here");
   }
}

static void
build_fence(struct devenq_lowering *l, LLVMValueRef before, const char *text)
{
   static const char clobbers[] = "~{memory}";
   LLVMTypeRef type = LLVMFunctionType(l->void_type, NULL, 0, false);

   LLVMPositionBuilderBefore(l->builder, before);
   LLVMBuildCall2(l->builder, type,
                  LLVMGetInlineAsm(type, text, strlen(text), clobbers, strlen(clobbers), true,
                                   false, LLVMInlineAsmDialectATT, false),
                  NULL, 0, "");
}

/* LLVM drops the order of a read-modify-write, and orders a load or a store for the whole system.
 * So each becomes a relaxed one between fences.
 */
static void
lower_order(struct devenq_lowering *l, LLVMValueRef instr)
{
   const bool is_exchange = LLVMIsAAtomicCmpXchgInst(instr);
   if (!is_exchange && !LLVMIsAAtomicRMWInst(instr) && !LLVMIsALoadInst(instr) &&
       !LLVMIsAStoreInst(instr))
      return;

   const LLVMAtomicOrdering order =
      is_exchange ? LLVMGetCmpXchgSuccessOrdering(instr) : LLVMGetOrdering(instr);
   if (order <= LLVMAtomicOrderingMonotonic)
      return;

   if (order == LLVMAtomicOrderingSequentiallyConsistent)
      build_fence(l, instr, "fence.sc.gpu;");
   else if (order != LLVMAtomicOrderingAcquire)
      build_fence(l, instr, "fence.release.gpu;");
   if (order != LLVMAtomicOrderingRelease && !LLVMIsAStoreInst(instr))
      build_fence(l, LLVMGetNextInstruction(instr), "fence.acquire.gpu;");

   if (is_exchange) {
      LLVMSetCmpXchgSuccessOrdering(instr, LLVMAtomicOrderingMonotonic);
      LLVMSetCmpXchgFailureOrdering(instr, LLVMAtomicOrderingMonotonic);
   } else {
      LLVMSetOrdering(instr, LLVMAtomicOrderingMonotonic);
   }
}

static LLVMValueRef
build_global_pointer(struct devenq_lowering *l, LLVMValueRef pointer)
{
   if (LLVMIsAGetElementPtrInst(pointer)) {
      const unsigned count = LLVMGetNumIndices(pointer);
      LLVMValueRef *indices = ralloc_array(l->mem_ctx, LLVMValueRef, count);

      for (unsigned i = 0; i < count; i++)
         indices[i] = LLVMGetOperand(pointer, i + 1);
      return LLVMBuildGEP2(l->builder, LLVMGetGEPSourceElementType(pointer),
                           build_global_pointer(l, LLVMGetOperand(pointer, 0)), indices, count, "");
   }

   /* Without the freeze the back end makes a cast of this, and takes its result to be undefined. */
   LLVMValueRef address =
      LLVMBuildFreeze(l->builder, LLVMBuildPtrToInt(l->builder, pointer, l->i64, ""), "");
   return LLVMBuildIntToPtr(l->builder, address, devenq_pointer_type(l, DEVENQ_AS_GLOBAL), "");
}

/* The library reads a tree's setup as constant memory, which is a bank of its own here. */
static void
load_from_buffer(struct devenq_lowering *l, LLVMValueRef load)
{
   LLVMPositionBuilderBefore(l->builder, load);
   LLVMSetOperand(load, 0, build_global_pointer(l, LLVMGetOperand(load, 0)));

   static const char name[] = "invariant.load";
   LLVMSetMetadata(load, LLVMGetMDKindIDInContext(l->context, name, strlen(name)),
                   LLVMMetadataAsValue(l->context, LLVMMDNodeInContext2(l->context, NULL, 0)));
}

static bool
loads_buffer_as_constant(LLVMValueRef instr)
{
   if (!LLVMIsALoadInst(instr))
      return false;

   LLVMValueRef pointer = LLVMGetOperand(instr, 0);
   while (LLVMIsAGetElementPtrInst(pointer))
      pointer = LLVMGetOperand(pointer, 0);
   return !LLVMIsAConstant(pointer) && devenq_space_of(pointer) == DEVENQ_AS_CONSTANT;
}

static unsigned
alignment_of_argument(LLVMValueRef call, unsigned index)
{
   LLVMAttributeRef align =
      LLVMGetCallSiteEnumAttribute(call, index + 1, devenq_attribute_kind("align"));

   return align ? MIN2(LLVMGetEnumAttributeValue(align), 16) : 1;
}

/* LLVM makes a loop over single bytes of a copy of 128 or more. It also keeps a variable in memory
 * if that is only ever copied whole, and waits for each part of a copy before it loads the next.
 */
static void
expand_copy(struct devenq_lowering *l, LLVMValueRef copy)
{
   const unsigned size_B = LLVMConstIntGetZExtValue(LLVMGetOperand(copy, 2));
   LLVMPositionBuilderBefore(l->builder, copy);

   for (unsigned done_B = 0; done_B < size_B; done_B += COPY_PART_B) {
      const unsigned part_B = MIN2(size_B - done_B, COPY_PART_B);
      LLVMTypeRef type =
         part_B % 4 ? LLVMVectorType(l->i8, part_B) : LLVMVectorType(l->i32, part_B / 4);
      LLVMValueRef part = LLVMBuildLoad2(
         l->builder, type, devenq_build_offset(l, LLVMGetOperand(copy, 1), done_B), "");

      LLVMSetAlignment(part, alignment_of_argument(copy, 1));
      LLVMSetAlignment(
         LLVMBuildStore(l->builder, part, devenq_build_offset(l, LLVMGetOperand(copy, 0), done_B)),
         alignment_of_argument(copy, 0));
   }
   LLVMInstructionEraseFromParent(copy);
}

static void
expand_copies(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      struct util_dynarray instrs = devenq_instructions_of(l, function);
      util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
         if (LLVMIsAMemCpyInst(*instr) && LLVMIsAConstantInt(LLVMGetOperand(*instr, 2)))
            expand_copy(l, *instr);
      }
   }
   devenq_run_llvm(l, "function(sroa,instcombine<no-verify-fixpoint>)");
}

static void
keep_only_kernels(struct devenq_lowering *l)
{
   LLVMValueRef scheduler = LLVMGetNamedFunction(l->module, "devenq_scheduler");
   const unsigned noinline = LLVMGetEnumAttributeKindForName("noinline", strlen("noinline"));

   devenq_foreach_function (function, l->module) {
      if (!LLVMIsDeclaration(function) &&
          (LLVMGetFunctionCallConv(function) != LLVMPTXKernelCallConv || function == scheduler))
         LLVMSetLinkage(function, LLVMInternalLinkage);

      if (devenq_has_prefix(devenq_name(function), DEVENQ_KERNEL_CODE_PREFIX))
         LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, noinline);
      if (!LLVMIsDeclaration(function) &&
          !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, noinline))
         devenq_add_attribute(l, function, "alwaysinline");
   }
   devenq_run_llvm(l, "always-inline,globaldce,function(sroa,infer-address-spaces),default<O2>");
}

static void
write_ptx(struct devenq_lowering *l, const char *path)
{
   LLVMMemoryBufferRef buffer;
   char *message;

   if (LLVMVerifyModule(l->module, LLVMReturnStatusAction, &message) ||
       LLVMTargetMachineEmitToMemoryBuffer(l->options->target, l->module, LLVMAssemblyFile,
                                           &message, &buffer))
      die(path, message);

   char *text = ralloc_strndup(l->mem_ctx, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
   FILE *file = fopen(path, "w");
   if (!file)
      die(path, "cannot open it");

   for (const char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
      for (unsigned i = 0; i < ARRAY_SIZE(edits); i++) {
         if (devenq_has_prefix(line, edits[i].from)) {
            fputs(edits[i].to, file);
            line += strlen(edits[i].from);
         }
      }
      fprintf(file, "%s\n", line);
   }

   if (fclose(file))
      die(path, "cannot write it");
}

int
main(int argc, char **argv)
{
   if (argc != 6)
      die("usage", "compile PROGRAM.bc DEVLIB.bc LIBCLC.bc RESIDENT.bc OUTPUT.ptx");

   LLVMInitializeNVPTXTargetInfo();
   LLVMInitializeNVPTXTarget();
   LLVMInitializeNVPTXTargetMC();
   LLVMInitializeNVPTXAsmPrinter();

   LLVMModuleRef module = load(LLVMContextCreate(), argv[1]);
   struct devenq_lower_options options = {
      .target = LLVMCreateTargetMachine(LLVMGetTargetFromName("nvptx64"), LLVMGetTarget(module),
                                        "sm_90", "+ptx86", LLVMCodeGenLevelDefault,
                                        LLVMRelocDefault, LLVMCodeModelDefault),
      .wave_size = 32,
      .optimize = true,
      .libclc_path = argv[3],
      .max_blocks = DEVENQ_MAX_BLOCKS,
      .max_captures_B = DEVENQ_MAX_CAPTURES_B,
   };
   options.devlib = os_read_file(argv[2], &options.devlib_B);
   if (!options.devlib)
      die(argv[2], "cannot read it");

   struct devenq_lowering l = devenq_begin_lowering(module, &options);

   mark_block_kernels(module);
   copy_returned_structs(&l);
   l.program = devenq_lower(l.mem_ctx, module, &options, &l.log);
   if (!l.program)
      die(argv[1], l.log);
   if (l.program->globals.size_B || l.program->num_formats)
      die(argv[1], "printf and program-scope variables are not supported here");
   if (LLVMLinkModules2(module, load(l.context, argv[4])))
      die(argv[4], "cannot link it");

   use_hardware_group(&l, SCHEDULER);
   for (unsigned i = 0; i < l.program->num_kernels; i++) {
      const struct devenq_kernel *kernel = &l.program->kernels[i];

      use_hardware_group(&l, kernel->name);
      export_number(&l, kernel->name, "_enqueues",
                    kernel->hidden & BITFIELD_BIT(DEVENQ_HIDDEN_TREE));
   }
   build_block_switch(&l);
   export_blocks(&l);
   export_number(&l, "devenq_", "num_blocks", l.program->num_blocks);
   export_number(&l, "devenq_", "payload_B", l.program->payload_B);
   export_number(&l, "devenq_", "uses_events", l.program->uses_events);

   keep_only_kernels(&l);
   expand_copies(&l);
   devenq_foreach_function (function, module) {
      struct util_dynarray instrs = devenq_instructions_of(&l, function);
      util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
         if (loads_buffer_as_constant(*instr))
            load_from_buffer(&l, *instr);
         else
            lower_order(&l, *instr);
      }
   }

   if (l.log[0])
      die(argv[1], l.log);
   if (devenq_calls_of(&l, DEVENQ_TARGET_PREFIX "group").size)
      die(argv[1], "a function that is not an entry point asks for its group");
   write_ptx(&l, argv[5]);
   return EXIT_SUCCESS;
}
