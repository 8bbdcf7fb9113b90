/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Splits a line of LLVM's disassembly into a mnemonic, operands and modifiers. */

#include <ctype.h>
#include <stdlib.h>

#include "util/half_float.h"
#include "util/u_math.h"

#include "sim_decode.h"

/* Returns what follows the prefix, or NULL if the text does not start with it. */
const char *
sim_after(const char *text, const char *prefix)
{
   const size_t length = strlen(prefix);
   return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* `names` is a list with spaces between. */
bool
sim_name_in(const char *name, const char *names)
{
   const size_t length = strlen(name);

   for (const char *at = names; length && (at = strstr(at, name)); at += length) {
      if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
         return true;
   }
   return false;
}

bool
sim_asm_is(const struct sim_asm *line, const char *names)
{
   return sim_name_in(line->mnemonic, names);
}

/* Cuts off the next word. Commas and spaces end it, except within brackets. */
static char *
next_word(char **cursor)
{
   char *word = *cursor + strspn(*cursor, " \t,");
   char *end = word;

   for (int depth = 0; *end && (depth || !strchr(" \t,", *end)); end++)
      depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');

   *cursor = *end ? end + 1 : end;
   *end = '\0';
   return *word ? word : NULL;
}

static bool
parse_name(const char *word, struct sim_asm_operand *operand)
{
   static const struct {
      const char *names;
      enum sim_asm_kind kind;
      uint64_t value;
   } table[] = {
      {"vcc vcc_lo", SIM_ASM_SGPR, SIM_VCC},
      {"vcc_hi", SIM_ASM_SGPR, SIM_VCC + 1},
      {"exec exec_lo", SIM_ASM_SGPR, SIM_EXEC},
      {"exec_hi", SIM_ASM_SGPR, SIM_EXEC + 1},
      {"flat_scratch flat_scratch_lo", SIM_ASM_SGPR, SIM_FLAT_SCRATCH},
      {"flat_scratch_hi", SIM_ASM_SGPR, SIM_FLAT_SCRATCH + 1},
      {"m0", SIM_ASM_SGPR, SIM_M0},
      {"src_scc", SIM_ASM_SGPR, SIM_SCC},
      {"null", SIM_ASM_NULL, 0},
      {"off", SIM_ASM_OFF, 0},
      {"src_shared_base", SIM_ASM_APERTURE, SIM_SHARED_APERTURE},
      {"src_shared_limit", SIM_ASM_APERTURE, SIM_SHARED_APERTURE | UINT32_MAX},
      {"src_private_base", SIM_ASM_APERTURE, SIM_PRIVATE_APERTURE},
      {"src_private_limit", SIM_ASM_APERTURE, SIM_PRIVATE_APERTURE | UINT32_MAX},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(table); i++) {
      if (sim_name_in(word, table[i].names)) {
         operand->kind = table[i].kind;
         operand->reg = operand->integer = table[i].value;
         operand->num_regs = sim_name_in(word, "vcc exec flat_scratch") ? 2 : 1;
         return true;
      }
   }
   return false;
}

/* s5, ttmp9, v[2:3] or v7.l. The upper half of a VGPR always comes as op_sel. */
static bool
parse_register(const char *word, struct sim_asm_operand *operand)
{
   const char *trap_number = sim_after(word, "ttmp");
   const char *number = trap_number ? trap_number : word + 1;
   char *end;

   if ((word[0] != 's' && word[0] != 'v' && !trap_number) || (*number != '[' && !isdigit(*number)))
      return false;

   operand->kind = word[0] == 'v' ? SIM_ASM_VGPR : SIM_ASM_SGPR;
   operand->reg = strtoul(number + (*number == '['), &end, 10);
   operand->num_regs = *end == ':' ? strtoul(end + 1, NULL, 10) - operand->reg + 1 : 1;
   if (strstr(word, ".h") || strchr(word, '*'))
      return false;
   if (trap_number)
      operand->reg += SIM_TTMP;
   return word[0] == 'v' || operand->reg + operand->num_regs <= (trap_number ? SIM_SCC : SIM_VCC);
}

/* LLVM writes literals in hexadecimal, and inline constants in decimal. */
static bool
parse_number(const char *word, struct sim_asm_operand *operand)
{
   const bool negative = word[0] == '-';
   const char *point = strchr(word, '.');

   if (!isdigit(word[negative]))
      return false;

   operand->integer = strtoull(word, NULL, 0);
   operand->kind = strchr(word, 'x') ? SIM_ASM_LITERAL : SIM_ASM_INLINE_INT;
   if (point) {
      /* Not strtod, which follows the application's locale. The constants are whole numbers,
       * a half, and 1/(2 pi).
       */
      const double magnitude = point[1] == '0'   ? word[negative] - '0'
                               : point[1] == '5' ? 0.5
                                                 : 0x1.45f306dc9c882p-3;
      operand->kind = SIM_ASM_INLINE_FLOAT;
      operand->real = negative ? -magnitude : magnitude;
   }
   return true;
}

/* Strips a wrapper such as sext(...) or |...| from the word. */
static bool
unwrap(char **word, const char *opening)
{
   if (!sim_after(*word, opening))
      return false;
   (*word)[strlen(*word) - 1] = '\0';
   *word += strlen(opening);
   return true;
}

static bool
parse_operand(char *word, struct sim_asm_operand *operand)
{
   if (word[0] == '-' && !isdigit(word[1])) {
      operand->neg = true;
      word++;
   }
   operand->neg |= unwrap(&word, "neg(");
   operand->sext = unwrap(&word, "sext(");
   operand->abs = unwrap(&word, "|");

   if (strchr(word, '(')) {
      operand->kind = SIM_ASM_OFF;
      return true;
   }
   return parse_register(word, operand) || parse_number(word, operand) || parse_name(word, operand);
}

static bool
is_modifier(const char *word)
{
   const size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_");
   return word[length] == ':' ||
          sim_name_in(word, "a16 clamp d16 da dlc gds glc idxen lds offen row_half_mirror "
                            "row_mirror slc tfe unorm");
}

/* Cuts off the first word, and drops the suffixes that name its encoding. */
const char *
sim_cut_mnemonic(char **text)
{
   char *mnemonic = next_word(text), *suffix;

   while (mnemonic && (suffix = strrchr(mnemonic, '_')) &&
          sim_name_in(suffix, "_e32 _e64 _sdwa _dpp"))
      *suffix = '\0';
   return mnemonic;
}

/* The result points into the text, which is cut up. */
bool
sim_parse(char *text, struct sim_asm *line)
{
   line->mnemonic = sim_cut_mnemonic(&text);
   if (!line->mnemonic)
      return false;

   /* The operands of these have a syntax of their own, and are all in simm16. */
   if (sim_asm_is(line, "s_waitcnt s_waitcnt_depctr s_wait_alu s_delay_alu"))
      return true;

   /* An image's address may be a list in brackets. Its registers become operands. */
   char *list = strstr(text, " [v"), *list_end = list ? strstr(list, "], s") : NULL;
   if (list_end)
      list[1] = *list_end = ' ';

   for (char *word; (word = next_word(&text));) {
      if (is_modifier(word)) {
         if (line->num_modifiers == SIM_MAX_MODIFIERS)
            return false;
         line->modifiers[line->num_modifiers++] = word;
      } else {
         if (line->num_operands == SIM_MAX_OPERANDS)
            return false;
         if (!parse_operand(word, &line->operands[line->num_operands++]))
            return false;
      }
   }
   return true;
}

/* Returns the value of "name:value", "" for a bare "name", or NULL. */
const char *
sim_asm_modifier(struct sim_asm *line, const char *name)
{
   for (unsigned i = 0; i < line->num_modifiers; i++) {
      const char *rest = sim_after(line->modifiers[i], name);
      if (rest && (!*rest || *rest == ':')) {
         line->modifiers_taken |= BITFIELD_BIT(i);
         return rest + (*rest == ':');
      }
   }
   return NULL;
}

int64_t
sim_asm_number(struct sim_asm *line, const char *name, int64_t absent)
{
   const char *value = sim_asm_modifier(line, name);
   return value ? strtoll(value, NULL, 0) : absent;
}

/* Packs the digits of "name:[a,b,c]" into fields of so many bits, the first lowest. */
uint32_t
sim_asm_list(struct sim_asm *line, const char *name, unsigned bits, uint32_t absent)
{
   const char *value = sim_asm_modifier(line, name);
   uint32_t packed = 0;

   if (!value)
      return absent;
   for (unsigned shift = 0; *value; value++) {
      if (isdigit(*value)) {
         packed |= (uint32_t)(*value - '0') << shift;
         shift += bits;
      }
   }
   return packed;
}

/* "Literal Expansion to 64 bits" and "Inline Constants" in the ISA manuals. */
static uint64_t
constant_bits(const struct sim_asm_operand *operand, enum sim_type type)
{
   const bool wide = sim_type_bits(type) == 64;

   switch (operand->kind) {
   case SIM_ASM_INLINE_FLOAT:
      if (type == SIM_F16 || type == SIM_B16)
         return _mesa_float_to_half(operand->real);
      return wide ? dui(operand->real) : fui(operand->real);
   case SIM_ASM_LITERAL:
      if (type == SIM_F64 && operand->integer <= UINT32_MAX)
         return operand->integer << 32;
      return type == SIM_I64 ? (uint64_t)(int32_t)operand->integer : operand->integer;
   case SIM_ASM_INLINE_INT:
   case SIM_ASM_APERTURE:
      return operand->integer;
   default:
      return 0;
   }
}

struct sim_operand
sim_asm_source(const struct sim_asm *line, unsigned index, enum sim_type type)
{
   const struct sim_asm_operand *operand = &line->operands[index];
   const bool is_vgpr = operand->kind == SIM_ASM_VGPR;

   return (struct sim_operand){
      .constant = constant_bits(operand, type),
      .reg = is_vgpr || operand->kind == SIM_ASM_SGPR ? operand->reg : SIM_ZERO,
      .is_vgpr = is_vgpr,
      .type = type,
      .sign_extend = operand->sext,
      .abs = operand->abs,
      .neg = operand->neg,
   };
}

struct sim_operand
sim_asm_destination(const struct sim_asm *line, unsigned index, enum sim_type type)
{
   struct sim_operand operand = sim_asm_source(line, index, type);
   if (!operand.is_vgpr && operand.reg == SIM_ZERO)
      operand.reg = SIM_SINK;
   return operand;
}
