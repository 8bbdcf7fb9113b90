/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* From a linked module to machine code. The target's features are all chosen here. */

#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>

#include <llvm-c/Support.h>

#include "util/hash_table.h"
#include "util/ralloc.h"

#include "amd/devlib/binaries.h"
#include "codegen/emit.h"
#include "lower/lower.h"
#include "process.h"
#include "steps.h"

/* Without -g the back end gets no line tables, so each function carries its own file and line in
 * this. */
#define POSITION_ATTRIBUTE "devenq-position"

static void
note_positions(void *mem_ctx, LLVMModuleRef module)
{
   for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
        function = LLVMGetNextFunction(function)) {
      unsigned length = 0;
      const char *file = LLVMGetDebugLocFilename(function, &length);

      if (length) {
         LLVMAddTargetDependentFunctionAttr(function, POSITION_ATTRIBUTE,
                                            ralloc_asprintf(mem_ctx, "%.*s:%u: ", (int)length, file,
                                                            LLVMGetDebugLocLine(function)));
      }
   }
}

/* The kernel or block that a message of the back end is about, or NULL. */
static LLVMValueRef
subject_of(const struct devenq_job *job, const char *message)
{
   const char *name = job->lowered ? strstr(message, "in function ") : NULL;
   if (!name)
      return NULL;

   name += strlen("in function ");
   name += *name == '\'';
   return LLVMGetNamedFunction(job->lowered,
                               ralloc_strndup(job->mem_ctx, name, strcspn(name, "' ")));
}

static void
print_error(const struct devenq_job *job, const char *message)
{
   static const char nowhere[] = "<unknown>:0:0: ";
   LLVMValueRef function = subject_of(job, message);
   LLVMAttributeRef position =
      function ? LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                               POSITION_ATTRIBUTE, strlen(POSITION_ATTRIBUTE))
               : NULL;
   unsigned length = 0;
   const char *text = position ? LLVMGetStringAttributeValue(position, &length) : "";

   fprintf(stderr, "%.*serror: ", (int)length, text);
   if (!strncmp(message, nowhere, strlen(nowhere)))
      message += strlen(nowhere);

   /* The name of a block's kernel means nothing to the author. */
   const char *name = job->lowered ? strstr(message, "function '" DEVENQ_BLOCK_PREFIX) : NULL;
   if (name)
      fprintf(stderr, "%.*sthis block\n", (int)(name - message), message);
   else
      fprintf(stderr, "%s\n", message);
}

static struct devenq_routine *
routine_named(const struct devenq_program *program, const char *name)
{
   for (unsigned i = 0; i < program->num_kernels; i++) {
      if (!strcmp(name, program->kernels[i].name))
         return devenq_routine_at(&program->notes, i);
   }
   if (strncmp(name, DEVENQ_BLOCK_PREFIX, strlen(DEVENQ_BLOCK_PREFIX)) != 0)
      return NULL;
   return devenq_routine_at(&program->notes,
                            program->num_kernels +
                               strtoul(name + strlen(DEVENQ_BLOCK_PREFIX), NULL, 10));
}

/* The back end tells of spills only in remarks, which are a function's name and then its figures.
 */
static void
take_remark(struct devenq_job *job, const char *remark)
{
   static const char *const labels[DEVENQ_NUM_RESOURCES] = {
      [DEVENQ_VGPRS] = " VGPRs: ",
      [DEVENQ_SGPRS] = " TotalSGPRs: ",
      [DEVENQ_SPILLED_VGPRS] = " VGPRs Spill: ",
      [DEVENQ_SPILLED_SGPRS] = " SGPRs Spill: ",
      [DEVENQ_SCRATCH_B] = " ScratchSize [bytes/lane]: ",
      [DEVENQ_OCCUPANCY] = " Occupancy [waves/SIMD]: ",
   };
   static const char name_label[] = "Function Name: ";

   if (strstr(remark, name_label))
      job->described =
         routine_named(job->profiled, strstr(remark, name_label) + strlen(name_label));

   for (unsigned i = 0; job->described && i < DEVENQ_NUM_RESOURCES; i++) {
      if (strstr(remark, labels[i]))
         job->described->resources[i] =
            strtoul(strstr(remark, labels[i]) + strlen(labels[i]), NULL, 10);
   }
}

static void
handle_diagnostic(LLVMDiagnosticInfoRef info, void *data)
{
   struct devenq_job *job = data;

   if (LLVMGetDiagInfoSeverity(info) == LLVMDSError) {
      char *message = LLVMGetDiagInfoDescription(info);
      print_error(job, message);
      LLVMDisposeMessage(message);
      job->llvm_failed = true;
   } else if (LLVMGetDiagInfoSeverity(info) == LLVMDSRemark && job->profiled) {
      char *remark = LLVMGetDiagInfoDescription(info);
      take_remark(job, remark);
      LLVMDisposeMessage(remark);
   }
}

void
devenq_catch_llvm_errors(struct devenq_job *job)
{
   LLVMContextSetDiagnosticHandler(job->context, handle_diagnostic, job);
}

LLVMTargetMachineRef
devenq_create_machine(void *mem_ctx, const struct devenq_build_target *target)
{
   return LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), devenq_triple(target),
                                  devenq_processor(mem_ctx, target),
                                  ralloc_asprintf(mem_ctx, "+wavefrontsize%u", target->wave_size),
                                  LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
}

static bool
emit(struct devenq_job *job, LLVMTargetMachineRef machine, LLVMModuleRef module,
     LLVMCodeGenFileType type, struct devenq_bytes *output)
{
   LLVMMemoryBufferRef buffer;
   char *message;

   if (devenq_emit_amdgcn(machine, module, type, &message, &buffer)) {
      print_error(job, message);
      return false;
   }
   *output = devenq_bytes_of(buffer);
   return !job->llvm_failed;
}

/* Maps each symbol's name to its value. */
static struct hash_table *
read_symbols(void *mem_ctx, struct devenq_bytes bytes)
{
   struct hash_table *symbols = _mesa_string_hash_table_create(mem_ctx);

   elf_version(EV_CURRENT);
   Elf *elf = elf_memory((char *)bytes.data, bytes.size_B);

   for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
      GElf_Shdr header;
      GElf_Sym symbol;

      if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
         continue;
      for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
         _mesa_hash_table_insert(symbols, elf_strptr(elf, header.sh_link, symbol.st_name),
                                 (void *)(uintptr_t)symbol.st_value);
      }
   }
   return symbols;
}

static bool
find_offset(struct hash_table *symbols, const char *name, uint32_t *offset)
{
   const struct hash_entry *entry = _mesa_hash_table_search(symbols, name);

   if (entry)
      *offset = (uintptr_t)entry->data;
   else
      fprintf(stderr, "error: the machine code has no kernel '%s'\n", name);
   return entry;
}

static bool
find_kernels(void *mem_ctx, struct devenq_bytes elf, struct devenq_program *program)
{
   struct hash_table *symbols = read_symbols(mem_ctx, elf);
   bool found = true;

   for (unsigned i = 0; i < program->num_kernels; i++)
      found &= find_offset(symbols, program->kernels[i].name, &program->kernels[i].code_offset);
   for (unsigned i = 0; i < program->num_blocks; i++) {
      found &= find_offset(symbols, ralloc_asprintf(mem_ctx, DEVENQ_BLOCK_PREFIX "%u", i),
                           &program->blocks[i].code_offset);
   }
   return found;
}

bool
devenq_generate_code(struct devenq_job *job, LLVMModuleRef module,
                     struct devenq_program_binary *binary)
{
   const struct devenq_build_target *target = &job->request.target;
   struct devenq_result *result = &job->reply.result;
   const struct devenq_lower_options options = {
      .target = devenq_create_machine(job->mem_ctx, target),
      .wave_size = target->wave_size,
      .optimize = job->options.optimize,
      .trace = target->trace,
      .no_tasks = target->no_tasks,
      .watch = target->watch,
      .devlib = target->library[0].data,
      .devlib_B = target->library[0].size_B,
      .overloads = target->library[1].data,
      .overloads_B = target->library[1].size_B,
      .math = devenq_find_binary("math")->data,
      .math_B = devenq_find_binary("math")->size_B,
      .libclc_path = devenq_libclc_path(),
      .max_blocks = target->max_blocks,
      .max_captures_B = target->max_captures_B,
   };
   char *log;

   note_positions(job->mem_ctx, module);
   binary->program = devenq_lower(job->mem_ctx, module, &options, &log);
   job->lowered = module;
   fputs(log, stderr);
   if (!binary->program || job->llvm_failed)
      return false;

   if (job->request.wants_ir)
      result->ir = LLVMPrintModuleToString(module);

   struct devenq_bytes assembly;
   if (job->request.wants_assembly) {
      if (!emit(job, options.target, LLVMCloneModule(module), LLVMAssemblyFile, &assembly))
         return false;
      result->assembly = ralloc_strndup(job->mem_ctx, assembly.data, assembly.size_B);
   }

   if (target->watch == DEVENQ_WATCH_PROFILE) {
      const char *const args[] = {"devenq-compiler",
                                  "-pass-remarks-analysis=kernel-resource-usage"};

      LLVMParseCommandLineOptions(ARRAY_SIZE(args), args, NULL);
      job->profiled = binary->program;
   }

   return emit(job, options.target, module, LLVMObjectFile, &binary->elf) &&
          find_kernels(job->mem_ctx, binary->elf, binary->program);
}
