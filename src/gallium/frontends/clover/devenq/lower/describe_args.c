/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Pipes and device queues are plain pointers in the machine code. This notes
 * which arguments they are, so that the host can check what it is given.
 */

#include "lowering.h"

static const char *
arg_metadata(struct devenq_lowering *l, LLVMValueRef function, const char *kind, unsigned arg)
{
   const unsigned id = LLVMGetMDKindIDInContext(l->context, kind, strlen(kind));
   const char *text = "";
   size_t count;
   LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);

   for (unsigned i = 0; i < count; i++) {
      if (LLVMValueMetadataEntriesGetKind(entries, i) != id)
         continue;

      LLVMValueRef node =
         LLVMMetadataAsValue(l->context, LLVMValueMetadataEntriesGetMetadata(entries, i));
      unsigned length;
      const char *bytes = LLVMGetMDString(LLVMGetOperand(node, arg), &length);
      text = ralloc_strndup(l->mem_ctx, length ? bytes : "", length);
   }

   LLVMDisposeValueMetadataEntries(entries);
   return text;
}

/* Every pipe built-in ends with the packet's size and its alignment. */
static uint32_t
packet_size(LLVMValueRef pipe)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pipe); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef call = LLVMGetUser(use), callee = devenq_callee(call);
      if (!callee || !strstr(devenq_name(callee), "_pipe") || LLVMGetNumArgOperands(call) < 3)
         continue;

      LLVMValueRef size = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 2);
      if (LLVMIsAConstantInt(size))
         return LLVMConstIntGetZExtValue(size);
   }
   return 0;
}

void
devenq_describe_args(struct devenq_lowering *l)
{
   struct devenq_program *program = l->program;
   program->kernels = rzalloc_array(program, struct devenq_kernel,
                                    util_dynarray_num_elements(&l->kernels, struct devenq_body));

   util_dynarray_foreach (&l->kernels, struct devenq_body, body) {
      const char *uniform = devenq_attribute(body->function, "uniform-work-group-size");
      struct devenq_kernel *kernel = &program->kernels[program->num_kernels++];

      kernel->name = body->name;
      kernel->non_uniform = !uniform || strcmp(uniform, "true") != 0;
      kernel->num_args = LLVMCountParams(body->function);
      kernel->args = rzalloc_array(program, struct devenq_arg, kernel->num_args);

      for (unsigned i = 0; i < kernel->num_args; i++) {
         if (strstr(arg_metadata(l, body->function, "kernel_arg_type_qual", i), "pipe")) {
            kernel->args[i].kind = DEVENQ_ARG_PIPE;
            kernel->args[i].packet_B = packet_size(LLVMGetParam(body->function, i));
         } else if (!strcmp(arg_metadata(l, body->function, "kernel_arg_base_type", i),
                            "queue_t")) {
            kernel->args[i].kind = DEVENQ_ARG_QUEUE;
         }
      }
   }
}
