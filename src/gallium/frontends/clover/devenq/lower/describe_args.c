/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Describes each kernel and its arguments for the host, from their types and clang's metadata. */

#include <inttypes.h>

#define CL_TARGET_OPENCL_VERSION 300
#include "CL/cl.h"

#include "lowering.h"

static const char *
text_metadata(struct devenq_lowering *l, LLVMValueRef function, const char *kind, unsigned index)
{
   LLVMValueRef operand = devenq_metadata(l, function, kind, index);
   unsigned length = 0;
   const char *bytes = operand ? LLVMGetMDString(operand, &length) : NULL;

   return length ? ralloc_strndup(l->program, bytes, length) : "";
}

static uint32_t
number_metadata(struct devenq_lowering *l, LLVMValueRef function, const char *kind, unsigned index)
{
   LLVMValueRef operand = devenq_metadata(l, function, kind, index);
   return operand ? LLVMConstIntGetZExtValue(operand) : 0;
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

static cl_mem_object_type
image_type(const char *name)
{
   return strstr(name, "1d_array")    ? CL_MEM_OBJECT_IMAGE1D_ARRAY
          : strstr(name, "1d_buffer") ? CL_MEM_OBJECT_IMAGE1D_BUFFER
          : strstr(name, "1d")        ? CL_MEM_OBJECT_IMAGE1D
          : strstr(name, "2d_array")  ? CL_MEM_OBJECT_IMAGE2D_ARRAY
          : strstr(name, "2d")        ? CL_MEM_OBJECT_IMAGE2D
                                      : CL_MEM_OBJECT_IMAGE3D;
}

static void
describe_qualifiers(struct devenq_lowering *l, LLVMValueRef function, unsigned index,
                    struct devenq_arg *arg)
{
   /* The metadata numbers address spaces as SPIR does, whatever the target. */
   static const uint32_t spaces[] = {CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                     CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_ADDRESS_LOCAL};
   const char *type = text_metadata(l, function, "kernel_arg_type_qual", index);
   const char *access = text_metadata(l, function, "kernel_arg_access_qual", index);

   arg->address_qualifier =
      spaces[number_metadata(l, function, "kernel_arg_addr_space", index) % ARRAY_SIZE(spaces)];
   arg->type_qualifiers = (strstr(type, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
                          (strstr(type, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
                          (strstr(type, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
                          (strstr(type, "pipe") ? CL_KERNEL_ARG_TYPE_PIPE : 0);
   arg->access_qualifier = !strcmp(access, "read_only")    ? CL_KERNEL_ARG_ACCESS_READ_ONLY
                           : !strcmp(access, "write_only") ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                           : !strcmp(access, "read_write") ? CL_KERNEL_ARG_ACCESS_READ_WRITE
                                                           : CL_KERNEL_ARG_ACCESS_NONE;
}

static LLVMAttributeRef
param_attribute(LLVMValueRef function, unsigned index, const char *name)
{
   return LLVMGetEnumAttributeAtIndex(function, index + 1, devenq_attribute_kind(name));
}

/* The type of what the host passes. A struct's parameter points to its place among the arguments.
 */
static LLVMTypeRef
value_type(LLVMValueRef function, unsigned index)
{
   LLVMAttributeRef by_reference = param_attribute(function, index, "byref");

   return by_reference ? LLVMGetTypeAttributeValue(by_reference)
                       : LLVMTypeOf(LLVMGetParam(function, index));
}

static unsigned
value_alignment(struct devenq_lowering *l, LLVMValueRef function, unsigned index)
{
   LLVMAttributeRef align = param_attribute(function, index, "align");

   return align && param_attribute(function, index, "byref")
             ? LLVMGetEnumAttributeValue(align)
             : LLVMABIAlignmentOfType(l->layout, value_type(function, index));
}

/* Pipes, queues, images and samplers are all plain pointers in the IR. */
static void
describe_passing(struct devenq_lowering *l, LLVMValueRef function, unsigned index,
                 struct devenq_arg *arg)
{
   LLVMValueRef param = LLVMGetParam(function, index);
   const char *type = text_metadata(l, function, "kernel_arg_base_type", index);

   if (arg->type_qualifiers & CL_KERNEL_ARG_TYPE_PIPE) {
      arg->kind = DEVENQ_ARG_PIPE;
      arg->packet_B = packet_size(param);
   } else if (!strcmp(type, "queue_t") || !strcmp(type, "opencl.queue_t")) {
      arg->kind = DEVENQ_ARG_QUEUE;
   } else if (!strcmp(type, "sampler_t")) {
      arg->passing = DEVENQ_PASS_SAMPLER;
   } else if (arg->access_qualifier != CL_KERNEL_ARG_ACCESS_NONE) {
      arg->image_type = image_type(type);
      arg->passing = arg->access_qualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY
                        ? DEVENQ_PASS_READ_IMAGE
                        : DEVENQ_PASS_WRITE_IMAGE;
   } else if (LLVMGetTypeKind(value_type(function, index)) == LLVMPointerTypeKind) {
      arg->passing =
         devenq_space_of(param) == DEVENQ_AS_LOCAL ? DEVENQ_PASS_LOCAL : DEVENQ_PASS_BUFFER;
   }
}

static void
describe_args(struct devenq_lowering *l, LLVMValueRef function, struct devenq_kernel *kernel)
{
   uint64_t total_B = 0;

   kernel->num_args = LLVMCountParams(function);
   kernel->args = rzalloc_array(l->program, struct devenq_arg, kernel->num_args);

   for (unsigned i = 0; i < kernel->num_args; i++) {
      LLVMTypeRef type = value_type(function, i);

      kernel->args[i] = (struct devenq_arg){
         .size_B = LLVMABISizeOfType(l->layout, type),
         .stored_B = LLVMStoreSizeOfType(l->layout, type),
         .align_B = value_alignment(l, function, i),
         .is_signed = param_attribute(function, i, "signext") != NULL,
         .name = text_metadata(l, function, "kernel_arg_name", i),
         .type_name = text_metadata(l, function, "kernel_arg_type", i),
      };
      describe_qualifiers(l, function, i, &kernel->args[i]);
      describe_passing(l, function, i, &kernel->args[i]);
      total_B += LLVMABISizeOfType(l->layout, type);
   }

   if (total_B > DEVENQ_MAX_PARAMETER_B) {
      devenq_error(l, function, "the arguments of '%s' take %" PRIu64 " bytes, and the limit is %u",
                   kernel->name, total_B, DEVENQ_MAX_PARAMETER_B);
   }
}

static void
append_type_hint(struct devenq_lowering *l, LLVMValueRef function, char **text)
{
   LLVMValueRef hint = devenq_metadata(l, function, "vec_type_hint", 0);
   if (!hint)
      return;

   const bool is_vector = LLVMGetTypeKind(LLVMTypeOf(hint)) == LLVMVectorTypeKind;
   LLVMTypeRef type = is_vector ? LLVMGetElementType(LLVMTypeOf(hint)) : LLVMTypeOf(hint);
   const unsigned size_B = LLVMStoreSizeOfType(l->layout, type);

   ralloc_strcat(text, " vec_type_hint(");
   if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind) {
      ralloc_strcat(text, number_metadata(l, function, "vec_type_hint", 1) ? "" : "u");
      ralloc_strcat(text, size_B == 1   ? "char"
                          : size_B == 2 ? "short"
                          : size_B == 4 ? "int"
                                        : "long");
   } else {
      ralloc_strcat(text, size_B == 2 ? "half" : size_B == 4 ? "float" : "double");
   }
   if (is_vector)
      ralloc_asprintf_append(text, "%u", LLVMGetVectorSize(LLVMTypeOf(hint)));
   ralloc_strcat(text, ")");
}

static void
append_size(struct devenq_lowering *l, LLVMValueRef function, const char *kind, char **text)
{
   if (devenq_metadata(l, function, kind, 0)) {
      ralloc_asprintf_append(text, " %s(%u,%u,%u)", kind, number_metadata(l, function, kind, 0),
                             number_metadata(l, function, kind, 1),
                             number_metadata(l, function, kind, 2));
   }
}

static const char *
describe_attributes(struct devenq_lowering *l, LLVMValueRef function)
{
   char *text = ralloc_strdup(l->program, "");

   append_type_hint(l, function, &text);
   append_size(l, function, "work_group_size_hint", &text);
   append_size(l, function, "reqd_work_group_size", &text);
   return text + strspn(text, " ");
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
      kernel->attributes = describe_attributes(l, body->function);
      kernel->non_uniform = !uniform || strcmp(uniform, "true") != 0;
      for (unsigned i = 0; i < ARRAY_SIZE(kernel->required_size); i++)
         kernel->required_size[i] = number_metadata(l, body->function, "reqd_work_group_size", i);
      describe_args(l, body->function, kernel);
   }
}
