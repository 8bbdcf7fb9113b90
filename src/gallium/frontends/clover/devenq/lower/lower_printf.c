/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* printf is formatted on the host. Each call becomes a record for the printf
 * buffer: the number of its format, and then its arguments.
 *
 * u_printf() trusts a format to match its record, drops the length modifier of
 * a vector and knows no halves. So it gets a format that is rewritten here, with
 * one plain conversion for each scalar and none that it does not know.
 */

#include "util/hash_table.h"

#include "lowering.h"

#define DIGITS "0123456789"

/* What %s prints for a pointer that turns out to be to none of the program's strings. */
#define UNKNOWN_STRING "(unknown)"

struct conversion {
   const char *start;  /* at the % */
   int options_length; /* of the %, flags, width and precision */
   unsigned lanes;     /* 0 for a scalar */
   unsigned bits;      /* by the length modifier */
   char specifier;     /* or 0 if this is no conversion */
   const char *end;
};

struct record {
   struct devenq_lowering *l;
   LLVMValueRef call;
   char *format;
   struct util_dynarray strings; /* the bytes that %s arguments index */
   struct util_dynarray values;  /* of LLVMValueRef: each is 4 or 8 bytes */
   struct util_dynarray indices; /* of unsigned: the values that index the strings */
};

/* A pointer that selects and phis choose among strings. */
struct choice {
   struct devenq_lowering *l;
   struct util_dynarray *strings;
   struct hash_table *indices; /* for each pointer so far, its index in the strings */
   bool failed;
};

static struct conversion
parse_conversion(const char *start)
{
   static const struct {
      const char *text;
      unsigned bits;
   } lengths[] = {
      {"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"t", 64}, {"", 32},
   };

   struct conversion c = {.start = start};
   const char *p = start + 1;

   p += strspn(p, "-+ #0");
   p += strspn(p, DIGITS);
   if (*p == '.')
      p += 1 + strspn(p + 1, DIGITS);
   c.options_length = p - start;

   if (*p == 'v' && strspn(p + 1, DIGITS)) {
      char *end;
      c.lanes = strtoul(p + 1, &end, 10);
      p = end;
   }

   for (unsigned i = 0; !c.bits; i++) {
      if (devenq_has_prefix(p, lengths[i].text)) {
         c.bits = lengths[i].bits;
         p += strlen(lengths[i].text);
      }
   }

   if (*p && strchr("diouxXfFeEgGaAcsp*", *p)) {
      c.specifier = *p;
      c.end = p + 1;
   }
   return c;
}

static bool
has_chars(struct devenq_lowering *l, LLVMTypeRef type)
{
   if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
      return has_chars(l, LLVMGetElementType(type));
   if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
      return type == l->i8;

   for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
      if (has_chars(l, LLVMStructGetTypeAtIndex(type, i)))
         return true;
   }
   return false;
}

static bool
is_text(struct devenq_lowering *l, LLVMValueRef variable)
{
   return LLVMIsAGlobalVariable(variable) && !LLVMIsDeclaration(variable) &&
          LLVMIsGlobalConstant(variable) && has_chars(l, LLVMGlobalGetValueType(variable));
}

static void
copy_char(struct devenq_lowering *l, LLVMValueRef scalar, uint32_t offset, void *bytes)
{
   if (LLVMIsAConstantInt(scalar) && LLVMTypeOf(scalar) == l->i8)
      ((char *)bytes)[offset] = LLVMConstIntGetZExtValue(scalar);
}

/* Appends a variable's characters, with zeros for all else in it, and a terminator. */
static void
append_text(struct devenq_lowering *l, struct util_dynarray *bytes, LLVMValueRef variable)
{
   const size_t size_B = LLVMABISizeOfType(l->layout, LLVMGlobalGetValueType(variable)) + 1;
   char *text = memset(util_dynarray_grow_bytes(bytes, size_B, 1), 0, size_B);

   devenq_visit_scalars(l, LLVMGetInitializer(variable), 0, copy_char, text);
}

/* The string that a pointer is known to point to, or NULL. */
static const char *
known_string(struct devenq_lowering *l, LLVMValueRef pointer)
{
   struct devenq_address address;
   if (!devenq_evaluate(l, pointer, &address) || !address.base || !is_text(l, address.base))
      return NULL;

   struct util_dynarray bytes;
   util_dynarray_init(&bytes, l->mem_ctx);
   append_text(l, &bytes, address.base);
   return address.offset < bytes.size ? (char *)bytes.data + address.offset : NULL;
}

static LLVMValueRef
add_string(struct devenq_lowering *l, struct util_dynarray *strings, const char *text)
{
   LLVMValueRef index = LLVMConstInt(l->i64, strings->size, false);
   const size_t size_B = strlen(text) + 1;

   memcpy(util_dynarray_grow_bytes(strings, size_B, 1), text, size_B);
   return index;
}

static LLVMValueRef
mirror_choice(struct choice *c, LLVMValueRef pointer)
{
   LLVMBuilderRef b = c->l->builder;
   struct hash_entry *done = _mesa_hash_table_search(c->indices, pointer);
   if (done)
      return done->data;

   const char *text = known_string(c->l, pointer);
   LLVMValueRef index = LLVMGetPoison(c->l->i64);

   if (text) {
      index = add_string(c->l, c->strings, text);
   } else if (LLVMIsASelectInst(pointer)) {
      LLVMValueRef then = mirror_choice(c, LLVMGetOperand(pointer, 1));
      LLVMValueRef otherwise = mirror_choice(c, LLVMGetOperand(pointer, 2));
      LLVMPositionBuilderBefore(b, pointer);
      index = LLVMBuildSelect(b, LLVMGetOperand(pointer, 0), then, otherwise, "");
   } else if (LLVMIsAPHINode(pointer)) {
      LLVMPositionBuilderBefore(b, pointer);
      index = LLVMBuildPhi(b, c->l->i64, "");
      _mesa_hash_table_insert(c->indices, pointer, index);

      for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++) {
         LLVMValueRef value = mirror_choice(c, LLVMGetIncomingValue(pointer, i));
         LLVMBasicBlockRef block = LLVMGetIncomingBlock(pointer, i);
         LLVMAddIncoming(index, &value, &block, 1);
      }
   } else if (LLVMIsUndef(pointer) || LLVMIsNull(pointer)) {
      index = add_string(c->l, c->strings, "");
   } else {
      c->failed = true;
   }

   _mesa_hash_table_insert(c->indices, pointer, index);
   return index;
}

/* If a call's pointer is a choice among known strings, adds them to `strings`
 * and returns the index there of the one that is chosen. Otherwise returns NULL.
 */
static LLVMValueRef
build_choice(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef pointer,
             struct util_dynarray *strings)
{
   struct choice c = {l, strings, _mesa_pointer_hash_table_create(l->mem_ctx), false};
   LLVMValueRef index = mirror_choice(&c, pointer);

   LLVMPositionBuilderBefore(l->builder, call);
   return c.failed ? NULL : index;
}

static bool
is_only_printed(LLVMValueRef variable)
{
   for (LLVMUseRef use = LLVMGetFirstUse(variable); use; use = LLVMGetNextUse(use)) {
      if (!LLVMIsACallInst(LLVMGetUser(use)))
         return false;
   }
   return true;
}

/* For a pointer that is computed, as from a table of names: tries each string that it could be. */
static LLVMValueRef
build_string_search(struct record *r, LLVMValueRef pointer)
{
   struct devenq_lowering *l = r->l;
   LLVMBuilderRef b = l->builder;
   LLVMValueRef index = add_string(l, &r->strings, UNKNOWN_STRING);

   LLVMValueRef base = pointer;
   while (LLVMIsAGetElementPtrInst(base))
      base = LLVMGetOperand(base, 0);

   devenq_foreach_global (variable, l->module) {
      if (!is_text(l, variable) || is_only_printed(variable) ||
          (LLVMIsAGlobalVariable(base) && base != variable))
         continue;

      const unsigned start = r->strings.size;
      append_text(l, &r->strings, variable);
      LLVMValueRef size = LLVMConstInt(l->i64, r->strings.size - 1 - start, false);

      LLVMValueRef offset = LLVMBuildSub(b, LLVMBuildPtrToInt(b, pointer, l->i64, ""),
                                         LLVMBuildPtrToInt(b, variable, l->i64, ""), "");
      index = LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntULT, offset, size, ""),
                              LLVMBuildAdd(b, offset, LLVMConstInt(l->i64, start, false), ""),
                              index, "");
   }
   return index;
}

static bool
is_float(LLVMTypeRef type)
{
   const LLVMTypeKind kind = LLVMGetTypeKind(type);
   return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

/* Returns NULL if the conversion cannot print such a value. */
static LLVMValueRef
build_scalar(struct record *r, const struct conversion *c, LLVMValueRef value)
{
   struct devenq_lowering *l = r->l;
   LLVMBuilderRef b = l->builder;
   LLVMTypeRef type = LLVMTypeOf(value);
   const bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
   const bool is_integer = LLVMGetTypeKind(type) == LLVMIntegerTypeKind;

   if (c->specifier == 's') {
      if (!is_pointer || devenq_space_of(value) != DEVENQ_AS_CONSTANT || LLVMIsAArgument(value))
         return NULL;
      util_dynarray_append(&r->indices, unsigned,
                           util_dynarray_num_elements(&r->values, LLVMValueRef));
      LLVMValueRef index = build_choice(l, r->call, value, &r->strings);
      return index ? index : build_string_search(r, value);
   }

   if (strchr("fFeEgGaA", c->specifier)) {
      if (is_integer)
         return LLVMBuildSIToFP(b, value, LLVMDoubleTypeInContext(l->context), "");
      if (LLVMGetTypeKind(type) == LLVMHalfTypeKind)
         return LLVMBuildFPExt(b, value, LLVMFloatTypeInContext(l->context), "");
      return is_float(type) ? value : NULL;
   }

   if (is_pointer)
      value = LLVMBuildPtrToInt(b, value, l->i64, "");
   else if (is_float(type))
      value = LLVMBuildFreeze(b, LLVMBuildFPToSI(b, value, l->i64, ""), "");
   else if (!is_integer)
      return NULL;

   /* A vector's elements are not promoted, so they have a size of their own. */
   unsigned bits = c->lanes ? LLVMGetIntTypeWidth(LLVMTypeOf(value)) : c->bits;
   if (c->specifier == 'p' || c->specifier == 'c')
      bits = c->specifier == 'p' ? 64 : 8;

   const bool is_signed = strchr("di", c->specifier);
   value = LLVMBuildIntCast2(b, value, LLVMIntTypeInContext(l->context, bits), is_signed, "");
   return LLVMBuildIntCast2(b, value, bits > 32 ? l->i64 : l->i32, is_signed, "");
}

static bool
add_argument(struct record *r, const struct conversion *c, LLVMValueRef argument)
{
   struct devenq_lowering *l = r->l;
   LLVMTypeRef type = LLVMTypeOf(argument);

   if (c->lanes != (LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0))
      return false;

   for (unsigned i = 0; i < MAX2(c->lanes, 1); i++) {
      LLVMValueRef value = build_scalar(
         r, c,
         c->lanes ? LLVMBuildExtractElement(l->builder, argument, devenq_imm(l, i), "") : argument);
      if (!value)
         return false;

      const bool is_long = LLVMTypeOf(value) == l->i64 && !strchr("sp", c->specifier);
      ralloc_asprintf_append(&r->format, "%s%.*s%s%c", i ? "," : "", c->options_length, c->start,
                             is_long ? "ll" : "", c->specifier);
      util_dynarray_append(&r->values, LLVMValueRef, value);
   }
   return true;
}

static bool
add_arguments(struct record *r, const char *format)
{
   unsigned next = 1;

   for (const char *percent; (percent = strchr(format, '%'));) {
      ralloc_strncat(&r->format, format, percent - format);

      const struct conversion c = parse_conversion(percent);
      if (!c.specifier) {
         ralloc_strcat(&r->format, "%%");
         format = percent + (percent[1] == '%' ? 2 : 1);
         continue;
      }

      const char *problem = NULL;
      if (c.specifier == '*')
         problem = "takes a width or precision from an argument, which OpenCL C does not allow";
      else if (next == LLVMGetNumArgOperands(r->call))
         problem = "has no argument";
      else if (!add_argument(r, &c, LLVMGetOperand(r->call, next++)))
         problem = c.specifier == 's' ? "needs a string literal" : "does not match its argument";

      if (problem) {
         devenq_error(r->l, r->call, "printf's '%.*s' %s", (int)(c.end - c.start), c.start,
                      problem);
         return false;
      }
      format = c.end;
   }

   ralloc_strcat(&r->format, format);
   return true;
}

/* Returns the format's number. Its strings follow it, and are indexed from its start. */
static unsigned
add_format(struct record *r)
{
   struct devenq_lowering *l = r->l;
   struct devenq_program *program = l->program;
   LLVMValueRef *values = r->values.data;
   const unsigned format_B = strlen(r->format) + 1;

   u_printf_info info = {
      .num_args = util_dynarray_num_elements(&r->values, LLVMValueRef),
      .string_size = format_B + r->strings.size,
   };
   info.strings = ralloc_size(program, info.string_size);
   memcpy(info.strings, r->format, format_B);
   if (r->strings.size)
      memcpy(info.strings + format_B, r->strings.data, r->strings.size);

   info.arg_sizes = ralloc_array(program, unsigned, info.num_args);
   for (unsigned i = 0; i < info.num_args; i++)
      info.arg_sizes[i] = LLVMStoreSizeOfType(l->layout, LLVMTypeOf(values[i]));

   util_dynarray_foreach (&r->indices, unsigned, i)
      values[*i] = LLVMBuildAdd(l->builder, values[*i], LLVMConstInt(l->i64, format_B, false), "");

   program->formats = reralloc(program, program->formats, u_printf_info, program->num_formats + 1);
   program->formats[program->num_formats] = info;
   return ++program->num_formats;
}

static LLVMValueRef
build_write(struct record *r, unsigned number, LLVMValueRef enabled)
{
   struct devenq_lowering *l = r->l;
   LLVMBuilderRef b = l->builder;
   const u_printf_info *info = &l->program->formats[number - 1];

   unsigned size_B = 4;
   for (unsigned i = 0; i < info->num_args; i++)
      size_B += info->arg_sizes[i];

   LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(devenq_function_of(r->call));
   LLVMPositionBuilderBefore(b, LLVMGetFirstInstruction(entry));
   LLVMValueRef record = LLVMBuildAlloca(b, LLVMArrayType2(l->i32, size_B / 4), "record");
   LLVMPositionBuilderBefore(b, r->call);

   LLVMBuildStore(b, devenq_imm(l, number), record);
   for (unsigned i = 0, offset_B = 4; i < info->num_args; offset_B += info->arg_sizes[i++]) {
      LLVMValueRef offset = devenq_imm(l, offset_B);
      LLVMValueRef field = LLVMBuildInBoundsGEP2(b, l->i8, record, &offset, 1, "");
      LLVMValueRef value = *util_dynarray_element(&r->values, LLVMValueRef, i);
      LLVMSetAlignment(LLVMBuildStore(b, value, field), 4);
   }

   LLVMValueRef args[] = {record, devenq_imm(l, size_B), LLVMBuildZExt(b, enabled, l->i32, "")};
   return devenq_build_call(l, "__devenq_printf_write", l->i32, args, ARRAY_SIZE(args));
}

/* Returns printf's result, which is 0 where it is not enabled. */
static LLVMValueRef
build_printf(struct devenq_lowering *l, LLVMValueRef call, const char *format, LLVMValueRef enabled)
{
   struct record r = {.l = l, .call = call, .format = ralloc_strdup(l->mem_ctx, "")};
   util_dynarray_init(&r.strings, l->mem_ctx);
   util_dynarray_init(&r.values, l->mem_ctx);
   util_dynarray_init(&r.indices, l->mem_ctx);

   return add_arguments(&r, format) ? build_write(&r, add_format(&r), enabled) : devenq_imm(l, 0);
}

static void
lower_call(struct devenq_lowering *l, LLVMValueRef call)
{
   struct util_dynarray formats;
   util_dynarray_init(&formats, l->mem_ctx);

   LLVMValueRef chosen = build_choice(l, call, LLVMGetOperand(call, 0), &formats);
   if (!chosen) {
      devenq_error(l, call, "printf's format must be known when the program is built");
      return;
   }

   LLVMValueRef result = devenq_imm(l, 0);
   for (unsigned start = 0; start < formats.size;) {
      const char *format = util_dynarray_element(&formats, char, start);
      LLVMValueRef enabled =
         LLVMBuildICmp(l->builder, LLVMIntEQ, chosen, LLVMConstInt(l->i64, start, false), "");

      result = LLVMBuildOr(l->builder, result, build_printf(l, call, format, enabled), "");
      start += strlen(format) + 1;
   }
   devenq_replace_instr(call, result);
}

void
devenq_lower_printf(struct devenq_lowering *l)
{
   struct util_dynarray calls = devenq_calls_of(l, DEVENQ_PRINTF);

   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      if (LLVMTypeOf(*call) == l->i32 && LLVMGetNumArgOperands(*call))
         lower_call(l, *call);
      else
         devenq_error(l, *call, "printf is declared with the wrong type");
   }

   /* The strings are now dead, and must not be taken for the program's data. */
   if (calls.size)
      devenq_run_llvm(l, "function(adce),globaldce");
}
