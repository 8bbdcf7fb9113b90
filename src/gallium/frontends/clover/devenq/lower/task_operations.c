/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The list of what a task may do. Whatever is not here keeps a block out of the task kernel, so a
 * new built-in is safe until someone has thought about it.
 *
 * Left out on purpose are barriers, fences, and the functions of a group or a sub-group, which work
 * on the hardware's lanes; traps, which end a whole wave; and clang's pointer to the dispatch
 * packet, which would read as constant a wrap that the task kernel rewrites.
 */

#include <stdlib.h>

#include "util/hash_table.h"

#include "tasks.h"

/* Clang's values for memory_scope_device and memory_scope_all_svm_devices. */
#define SCOPE_DEVICE      2
#define SCOPE_ALL_DEVICES 3

/* Each list has names with a space on either side. In a name, # stands for a number or for none. */
static const char plain_built_ins[] =
   /* The library works these out from the child's own range, and not from the hardware's ids. */
   " get_work_dim get_global_size get_global_id get_global_offset get_global_linear_id"
   " get_local_size get_enqueued_local_size get_local_id get_local_linear_id get_num_groups"
   " get_group_id get_sub_group_size get_max_sub_group_size get_num_sub_groups"
   " get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id"

   /* Math. */
   " acos acosh acospi asin asinh asinpi atan# atanh atan#pi cbrt ceil copysign cos cosh cospi erf"
   " erfc exp# expm# fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma"
   " lgamma_r log# log#p logb mad# maxmag minmag modf nan nextafter pow pown powr remainder remquo"
   " rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc"
   " half_cos half_divide half_exp# half_log# half_powr half_recip half_rsqrt half_sin half_sqrt"
   " half_tan native_cos native_divide native_exp# native_log# native_powr native_recip"
   " native_rsqrt native_sin native_sqrt native_tan"

   /* The integer, common, geometric, relational and vector functions. */
   " abs abs_diff add_sat clamp clz ctz hadd mad_hi mad_sat max min mul# mul_hi popcount rhadd"
   " rotate sub_sat upsample degrees mix radians sign smoothstep step cross distance dot length"
   " normalize fast_distance fast_length fast_normalize isequal isnotequal isgreater"
   " isgreaterequal isless islessequal islessgreater isfinite isinf isnan isnormal isordered"
   " isunordered signbit any all bitselect select shuffle#"
   " amd_bfe amd_bfm amd_bitalign amd_bytealign amd_lerp amd_max# amd_median# amd_min# amd_mqsad"
   " amd_msad amd_pack amd_qsad amd_sad# amd_sadd amd_sadhi amd_sadw amd_unpack#"

   /* Memory and images. */
   " get_fence __to_global __to_private prefetch atomic_init vload# vload_half# vloada_half# "
   "vstore#"
   " read_imagef read_imageh read_imagei read_imageui write_imagef write_imageh write_imagei"
   " write_imageui get_image_width get_image_height get_image_depth get_image_dim"
   " get_image_array_size get_image_channel_data_type get_image_channel_order"

   /* What the earlier passes have made of printf, of variables and of clang's own built-ins. */
   " __devenq_printf_write __devenq_globals __devenq_local_id __devenq_group_id ";

static const char built_ins_with_handles[] =
   /* Enqueues and events, and what the earlier passes have made of them. */
   " get_default_queue ndrange_#D create_user_event retain_event release_event"
   " set_user_event_status capture_event_profiling_info __enqueue_prep_# __enqueue_internal_#"
   " __enqueue_marker __devenq_build_ndrange_#D __devenq_block_traits"
   " __devenq_block_group_size __devenq_block_sub_groups __devenq_block_sub_group_size"
   " __devenq_wave_size __devenq_note_refusal __devenq_trace_enqueue __devenq_trace_marker"

   /* The functions of a pipe that learn nothing about its other users. */
   " __commit_read_pipe __commit_write_pipe __get_pipe_max_packets_ro __get_pipe_max_packets_wo"
   " is_valid_reserve_id ";

/* These are plain, and their names may end with a rounding mode. */
static const char rounding_built_ins[] =
   " convert_char# convert_uchar# convert_short# convert_ushort# convert_int# convert_uint#"
   " convert_long# convert_ulong# convert_char#_sat convert_uchar#_sat convert_short#_sat"
   " convert_ushort#_sat convert_int#_sat convert_uint#_sat convert_long#_sat convert_ulong#_sat"
   " convert_half# convert_float# convert_double# vstore_half# vstorea_half# ";

/* Their names may end with _explicit. */
static const char atomic_built_ins[] =
   " atom_add atom_sub atom_inc atom_dec atom_min atom_max atom_and atom_or atom_xor atom_xchg"
   " atom_cmpxchg atomic_add atomic_sub atomic_inc atomic_dec atomic_min atomic_max atomic_and"
   " atomic_or atomic_xor atomic_xchg atomic_cmpxchg atomic_load atomic_store atomic_exchange"
   " atomic_compare_exchange_strong atomic_compare_exchange_weak atomic_fetch_add atomic_fetch_sub"
   " atomic_fetch_min atomic_fetch_max atomic_fetch_and atomic_fetch_or atomic_fetch_xor"
   " atomic_flag_test_and_set atomic_flag_clear ";

static const char polling_built_ins[] =
   " __read_pipe_# __write_pipe_# __reserve_read_pipe __reserve_write_pipe"
   " __get_pipe_num_packets_ro __get_pipe_num_packets_wo __devenq_pipe_num_packets is_valid_event ";

/* Without the "llvm." in front, or the types behind. */
static const char plain_intrinsics[] =
   " abs smin smax umin umax scmp ucmp ctlz cttz ctpop bswap bitreverse fshl fshr sadd.sat ssub.sat"
   " uadd.sat usub.sat sadd.with.overflow ssub.with.overflow smul.with.overflow uadd.with.overflow"
   " usub.with.overflow umul.with.overflow fabs copysign fma fmuladd minnum maxnum minimum maximum"
   " floor ceil trunc rint nearbyint round roundeven sqrt sin cos exp# log# pow powi ldexp frexp"
   " canonicalize is.fpclass fptosi.sat fptoui.sat memcpy memmove memset ptrmask lifetime.start"
   " lifetime.end invariant.start invariant.end stacksave stackrestore assume expect is.constant"
   " objectsize experimental.noalias.scope.decl readcyclecounter readsteadycounter ";

static bool
matches(const char *pattern, const char *name, const char *end)
{
   for (; *pattern != ' '; pattern++) {
      if (*pattern == '#') {
         while (name < end && *name >= '0' && *name <= '9')
            name++;
      } else if (name < end && *pattern == *name) {
         name++;
      } else {
         return false;
      }
   }
   return name == end;
}

/* Whether the list has the name that is from `name` to `end`, less a suffix that it may have. */
static bool
is_listed(const char *list, const char *name, const char *end, const char *suffix)
{
   const size_t suffix_length = strlen(suffix);

   if ((size_t)(end - name) > suffix_length && !memcmp(end - suffix_length, suffix, suffix_length))
      end -= suffix_length;
   for (; list[1]; list = strchr(list + 1, ' ')) {
      if (matches(list + 1, name, end))
         return true;
   }
   return false;
}

static bool
is_plain_intrinsic(unsigned id)
{
   size_t length;
   const char *name = LLVMIntrinsicGetName(id, &length);

   return is_listed(plain_intrinsics, name + strlen("llvm."), name + length, "");
}

static enum devenq_operation
classify_function(LLVMValueRef function)
{
   static const char *const roundings[] = {"_rte", "_rtz", "_rtp", "_rtn"};

   if (LLVMGetIntrinsicID(function))
      return is_plain_intrinsic(LLVMGetIntrinsicID(function)) ? DEVENQ_OP_PLAIN
                                                              : DEVENQ_OP_NOT_FOR_TASKS;

   /* A mangled name has the length of the function's own, then that, and then the parameters. */
   const char *name = devenq_name(function), *end = name + strlen(name);
   if (devenq_has_prefix(name, "_Z")) {
      const size_t length = strtoul(name + strlen("_Z"), NULL, 10);
      name = devenq_skip_mangling(name);
      end = name + strnlen(name, length);
   }

   if (is_listed(atomic_built_ins, name, end, "_explicit"))
      return DEVENQ_OP_ATOMIC;
   if (is_listed(polling_built_ins, name, end, ""))
      return DEVENQ_OP_POLL;
   if (is_listed(built_ins_with_handles, name, end, ""))
      return DEVENQ_OP_WITH_HANDLES;
   for (unsigned i = 0; i < ARRAY_SIZE(roundings); i++) {
      if (is_listed(rounding_built_ins, name, end, roundings[i]))
         return DEVENQ_OP_PLAIN;
   }
   return is_listed(plain_built_ins, name, end, "") ? DEVENQ_OP_PLAIN : DEVENQ_OP_NOT_FOR_TASKS;
}

struct hash_table *
devenq_list_task_calls(struct devenq_lowering *l)
{
   struct hash_table *calls = _mesa_pointer_hash_table_create(l->mem_ctx);

   devenq_foreach_function (function, l->module) {
      if (LLVMIsDeclaration(function))
         _mesa_hash_table_insert(calls, function, (void *)(uintptr_t)classify_function(function));
   }
   return calls;
}

/* The work-items of one group may be on different compute units, whose caches only the scope of
 * the whole device reaches. An atomic that names no scope has that one.
 */
static bool
has_device_scope(LLVMValueRef call)
{
   LLVMValueRef scope = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);

   if (!strstr(devenq_name(devenq_callee(call)), "12memory_scope"))
      return true;
   return LLVMIsAConstantInt(scope) && (LLVMConstIntGetZExtValue(scope) == SCOPE_DEVICE ||
                                        LLVMConstIntGetZExtValue(scope) == SCOPE_ALL_DEVICES);
}

static enum devenq_operation
classify_call(struct hash_table *task_calls, LLVMValueRef call)
{
   const struct hash_entry *entry = _mesa_hash_table_search(task_calls, LLVMGetCalledValue(call));
   const enum devenq_operation operation = entry ? (uintptr_t)entry->data : DEVENQ_OP_NOT_FOR_TASKS;

   /* The last argument of a copy says whether it is volatile. */
   if ((operation == DEVENQ_OP_ATOMIC && !has_device_scope(call)) ||
       (LLVMIsAMemIntrinsic(call) && !LLVMIsNull(LLVMGetOperand(call, 3))))
      return DEVENQ_OP_NOT_FOR_TASKS;
   return operation;
}

static bool
is_plain_instruction(LLVMValueRef instr)
{
   switch (LLVMGetInstructionOpcode(instr)) {
   case LLVMLoad:
   case LLVMStore:
      /* Code that counts on a group's lanes being in lockstep makes its accesses volatile. */
      return !LLVMGetVolatile(instr) && LLVMGetOrdering(instr) == LLVMAtomicOrderingNotAtomic;
   case LLVMAlloca:
   case LLVMBr:
   case LLVMSwitch:
   case LLVMRet:
   case LLVMUnreachable:
      return true;
   default:
      return devenq_only_computes(instr);
   }
}

enum devenq_operation
devenq_operation_of(struct hash_table *task_calls, LLVMValueRef instr)
{
   /* The task kernel has no local memory. */
   for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
      LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instr, i));
      if (LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
          LLVMGetPointerAddressSpace(type) == DEVENQ_AS_LOCAL)
         return DEVENQ_OP_NOT_FOR_TASKS;
   }

   if (LLVMIsACallInst(instr))
      return classify_call(task_calls, instr);
   return is_plain_instruction(instr) ? DEVENQ_OP_PLAIN : DEVENQ_OP_NOT_FOR_TASKS;
}
