/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The faults of LLVM's AMDGPU back end that are avoided after instruction selection. */

#include "quirks.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

using namespace llvm;

namespace {

/* LLVM does not install the header that numbers this target's opcodes, so these go by name. */
const TargetInstrInfo &
opcodes_of(const MachineInstr &instr)
{
   return *instr.getMF()->getSubtarget().getInstrInfo();
}

StringRef
name_of(const MachineInstr &instr)
{
   return opcodes_of(instr).getName(instr.getOpcode());
}

/* The target has tens of thousands of opcodes, so each is searched for only once. */
const MCInstrDesc &
opcode_named(const MachineInstr &any, StringRef name)
{
   static StringMap<unsigned> found;
   unsigned &opcode = found[name];

   while (opcodes_of(any).getName(opcode) != name)
      opcode++;
   return opcodes_of(any).get(opcode);
}

bool
is_one_of(const MachineInstr &instr, std::initializer_list<StringRef> prefixes)
{
   return any_of(prefixes, [&](StringRef prefix) { return name_of(instr).starts_with(prefix); });
}

/* Puts an instruction that changes nothing between a register and one of its readers. */
void
read_through(MachineOperand &operand, unsigned opcode)
{
   MachineInstr &reader = *operand.getParent();
   const Register copy = reader.getMF()->getRegInfo().cloneVirtualRegister(operand.getReg());

   BuildMI(*reader.getParent(), reader, reader.getDebugLoc(), opcodes_of(reader).get(opcode), copy)
      .addReg(operand.getReg());
   operand.setReg(copy);
}

/* A value that was hidden from one pass need not be from those after it. */
void
reveal(MachineInstr &instr)
{
   if (instr.getOpcode() == TargetOpcode::ARITH_FENCE) {
      instr.untieRegOperand(0);
      instr.setDesc(opcodes_of(instr).get(TargetOpcode::COPY));
   }
}

/* A uniform `~(x ^ y)` of 64 bits has to move to the vector unit if its sources are there. On a
 * chip without v_xnor_b32, one of them is then given to a scalar NOT all the same, and the build
 * fails (SIInstrInfo::splitScalar64BitXnor). The two steps move properly when they are apart.
 */
void
split_xnor(MachineInstr &instr)
{
   if (name_of(instr) != "S_XNOR_B64")
      return;

   const Register difference =
      instr.getMF()->getRegInfo().cloneVirtualRegister(instr.getOperand(0).getReg());
   BuildMI(*instr.getParent(), instr, instr.getDebugLoc(), opcode_named(instr, "S_XOR_B64"),
           difference)
      .add(instr.getOperand(1))
      .add(instr.getOperand(2))
      .setOperandDead(3);

   instr.setDesc(opcode_named(instr, "S_NOT_B64"));
   instr.removeOperand(2);
   instr.getOperand(1).ChangeToRegister(difference, false);
}

/* A clamp is the maximum of a register and itself, which si-fold-operands moves into the
 * instruction before. It also takes `max(x, |x|)` for one, or a maximum of a register's two halves
 * (#224517). It leaves alone an instruction that may raise an exception.
 */
void
shield_maximum(MachineInstr &instr)
{
   constexpr unsigned first_modifiers = 1, second_modifiers = 3;

   if (((is_one_of(instr, {"V_MAX_F", "V_MAX_NUM_F"}) && name_of(instr).ends_with("_e64")) ||
        name_of(instr) == "V_PK_MAX_F16") &&
       instr.getOperand(first_modifiers).getImm() != instr.getOperand(second_modifiers).getImm())
      instr.clearFlag(MachineInstr::NoFPExcept);
}

/* To fold a large constant into an addition or a subtraction with a carry out, si-fold-operands
 * changes to a short encoding that cannot saturate (SIFoldOperandsImpl::tryAddToFoldList). Only
 * GFX8 uses those instructions for add_sat() and sub_sat().
 */
void
hide_saturated_sources(MachineInstr &instr)
{
   constexpr unsigned clamp = 4;

   if (!is_one_of(instr, {"V_ADD_CO_U32_e64", "V_SUB_CO_U32_e64", "V_SUBREV_CO_U32_e64"}) ||
       !instr.getOperand(clamp).getImm())
      return;

   for (MachineOperand &operand : instr.explicit_uses()) {
      if (operand.isReg() && operand.getReg().isVirtual())
         read_through(operand, TargetOpcode::ARITH_FENCE);
   }
}

/* The instruction that writes an operand, or null. */
const MachineInstr *
writer_of(const MachineOperand &operand)
{
   return operand.isReg() && operand.getReg().isVirtual()
             ? operand.getParent()->getMF()->getRegInfo().getUniqueVRegDef(operand.getReg())
             : nullptr;
}

bool
has_constant(const MachineInstr &instr)
{
   return any_of(instr.explicit_uses(), [](const MachineOperand &operand) {
      const MachineInstr *writer = writer_of(operand);
      return operand.isImm() || (writer && writer->isMoveImmediate());
   });
}

/* Whether the instruction may become SDWA's selection of a part of a source. */
bool
may_extract(const MachineInstr &instr)
{
   return is_one_of(instr, {"V_LSHRREV_B", "V_ASHRREV_I", "V_BFE_", "V_AND_B32"}) &&
          has_constant(instr);
}

/* Whether it may become the selection of a part of a destination. */
bool
may_insert(const MachineInstr *instr)
{
   return instr && is_one_of(*instr, {"V_LSHLREV_B"}) && has_constant(*instr);
}

bool
reads_floats(const MachineInstr &instr)
{
   return (name_of(instr).contains("_F16") || name_of(instr).contains("_F32")) &&
          !is_one_of(instr, {"V_CVT_F32_I32", "V_CVT_F16_I16"});
}

bool
folds_wrongly(const MachineInstr &writer, const MachineInstr &reader)
{
   /* Two selections in a row are combined as if each kept the other's bits (#218512). */
   if ((may_extract(writer) && may_extract(reader)) || (may_insert(&writer) && may_insert(&reader)))
      return true;

   /* An OR of two parts becomes one more selection of a destination. A comparison has no such
    * selection to look at, which is a crash (#217084).
    */
   if (is_one_of(reader, {"V_OR_B32"}) &&
       (is_one_of(writer, {"V_CMP"}) || (may_insert(writer_of(reader.getOperand(1))) &&
                                         may_insert(writer_of(reader.getOperand(2))))))
      return true;

   /* A shift of 16 bits leaves zeros above them, but a selection extends the sign to 32 (#198491).
    * A floating-point source has no way to extend a sign (SDWASrcOperand::getSrcMods).
    */
   return is_one_of(writer, {"V_ASHRREV_I16"}) ||
          (is_one_of(writer, {"V_ASHRREV_I32", "V_BFE_I32"}) && reads_floats(reader));
}

/* si-peephole-sdwa folds shifts and masks into their neighbours, as selections of bytes and halves.
 * It does not look through a copy, which a later pass removes.
 */
void
separate_selections(MachineInstr &instr)
{
   if (!is_one_of(instr, {"V_"}))
      return;

   for (MachineOperand &operand : instr.explicit_uses()) {
      const MachineInstr *writer = writer_of(operand);
      if (writer && folds_wrongly(*writer, instr))
         read_through(operand, TargetOpcode::COPY);
   }
}

bool
is_or(const MachineInstr &instr)
{
   return name_of(instr).starts_with("V_OR_B32") || name_of(instr) == "S_OR_B32";
}

/* si-fold-operands turns `x | -1` into x (#189655). Such a constant appears when an operation on
 * 64 bits is split, as in `x | ~(ulong)y`. The pass does not fold an instruction that has a second
 * result, so each OR has one for as long as the pass may run.
 */
void
shield_or(MachineInstr &instr)
{
   if (is_or(instr)) {
      MachineRegisterInfo &registers = instr.getMF()->getRegInfo();
      const Register unused = registers.cloneVirtualRegister(instr.getOperand(0).getReg());
      instr.addOperand(MachineOperand::CreateReg(unused, true, true));
   }
}

void
unshield_or(MachineInstr &instr)
{
   if (is_or(instr)) {
      const unsigned index = instr.getNumOperands() - 1;
      const MachineOperand &last = instr.getOperand(index);
      if (last.isReg() && last.isDef() && last.getReg().isVirtual())
         instr.removeOperand(index);
   }
}

/* si-fold-operands turns a copy of a 64-bit constant into s_mov_b64, though that has room for only
 * the low 32 bits (SIFoldOperandsImpl::foldOperand). LLVM's pseudo-instruction for such a constant
 * becomes two moves where one will not do.
 */
void
split_wide_constant(MachineInstr &instr)
{
   if (name_of(instr) == "S_MOV_B64" && instr.getOperand(1).isImm())
      instr.setDesc(opcode_named(instr, "S_MOV_B64_IMM_PSEUDO"));
}

bool
follows_same_wait(const MachineInstr &wait, const MCInstrDesc &hard)
{
   const auto is_same = [&](const MachineInstr &other) {
      return (other.getOpcode() == wait.getOpcode() || other.getOpcode() == hard.getOpcode()) &&
             equal(wait.explicit_operands(), other.explicit_operands(),
                   [](const MachineOperand &a, const MachineOperand &b) {
                      return a.isIdenticalTo(b);
                   });
   };

   return std::any_of(std::next(wait.getReverseIterator()), wait.getParent()->instr_rend(),
                      is_same);
}

/* The waits of a fence are "soft": they are removed where nothing is pending. That is decided on
 * the first visit of a loop, before the accesses of its earlier turns are known, so a barrier at
 * the top of a loop may not wait for the stores at the bottom (#220357). A wait that is kept
 * though nothing is pending does not stall.
 *
 * Once a block has waited for a counter, all that is pending on it comes from that block, so the
 * first visit judges any later wait rightly. That saves the wait behind each barrier.
 */
void
keep_wait(MachineInstr &instr)
{
   StringRef name = name_of(instr);
   if (name.consume_back("_soft") && !follows_same_wait(instr, opcode_named(instr, name)))
      instr.setDesc(opcode_named(instr, name));
}

/* Whether a source of a vector instruction is an odd VGPR or an even one, if it is a VGPR. */
std::optional<bool>
source_parity(const MachineInstr &instr, unsigned source)
{
   const TargetRegisterInfo &registers = *instr.getMF()->getSubtarget().getRegisterInfo();
   const unsigned index = instr.getNumExplicitDefs() + source;

   if (!name_of(instr).starts_with("V_") || index >= instr.getNumExplicitOperands() ||
       !instr.getOperand(index).isReg())
      return std::nullopt;

   const Register reg = instr.getOperand(index).getReg();
   if (!StringRef(registers.getName(reg)).starts_with("VGPR"))
      return std::nullopt;
   return registers.getEncodingValue(reg) & 1;
}

bool
parities_clash(const MachineInstr &first, const MachineInstr &second)
{
   return any_of(seq(2u), [&](unsigned source) {
      const std::optional<bool> parity = source_parity(first, source);
      return parity && parity == source_parity(second, source);
   });
}

/* A fault of the hardware that was found after LLVM 22. If the halves of a dual-issue instruction
 * have both their first or both their second sources in VGPRs of one parity, it may read one of
 * them before an earlier instruction has written it (#220348). Swapping the sources of one may
 * avoid that. Otherwise a KILL, which has no code, keeps them apart, as only neighbours are paired.
 */
void
separate_equal_parities(MachineInstr &instr)
{
   const MachineBasicBlock::instr_iterator here = instr.getIterator();
   MachineBasicBlock &block = *instr.getParent();
   if (here == block.instr_begin() || instr.isBundled())
      return;

   const MachineInstr &previous = *prev_nodbg(here, block.instr_begin());
   if (parities_clash(previous, instr) && instr.isCommutable() &&
       name_of(instr).ends_with("32_e32") && source_parity(instr, 0) && source_parity(instr, 1))
      opcodes_of(instr).commuteInstruction(instr);

   if (parities_clash(previous, instr))
      BuildMI(block, here, DebugLoc(), opcodes_of(instr).get(TargetOpcode::KILL));
}

/* `s_and vcc, exec, vcc` before a branch is removed if a comparison has just written vcc, even if
 * something reads the scc that it also sets (#215829). A KILL of vcc hides it from the branch.
 */
void
keep_live_scc(MachineInstr &instr)
{
   if (name_of(instr) != "S_AND_B32" && name_of(instr) != "S_AND_B64")
      return;

   const Register result = instr.getOperand(0).getReg();
   const TargetRegisterInfo &registers = *instr.getMF()->getSubtarget().getRegisterInfo();

   if (StringRef(registers.getName(result)).starts_with("VCC") && !instr.isBundled() &&
       !instr.allImplicitDefsAreDead()) {
      BuildMI(*instr.getParent(), std::next(instr.getIterator()), DebugLoc(),
              opcodes_of(instr).get(TargetOpcode::KILL), result)
         .addReg(result);
   }
}

/* A comparison with zero is dropped if the instruction that wrote its source has set scc alike. A
 * second comparison of that source may then turn the instruction into one that sets the opposite,
 * though the first still relies on it (SIInstrInfo::optimizeCompareInstr). So all but one of them
 * read a copy, which a later pass folds away.
 */
void
separate_comparisons(MachineInstr &instr)
{
   if (!is_one_of(instr, {"S_CMP"}))
      return;

   const MachineRegisterInfo &registers = instr.getMF()->getRegInfo();
   const auto is_rival = [&](const MachineInstr &user) {
      return &user != &instr && user.getParent() == instr.getParent() && is_one_of(user, {"S_CMP"});
   };

   for (MachineOperand &operand : instr.explicit_uses()) {
      const MachineInstr *writer = writer_of(operand);
      if (writer && writer->getParent() == instr.getParent() && !writer->isMoveImmediate() &&
          any_of(registers.use_nodbg_instructions(operand.getReg()), is_rival))
         read_through(operand, TargetOpcode::COPY);
   }
}

template <void (*fix)(MachineInstr &)>
void
from_c(devenq_machine_instr *instr)
{
   fix(*reinterpret_cast<MachineInstr *>(instr));
}

} // namespace

const devenq_quirk devenq_machine_quirks[] = {
   {8, 12, "si-fix-sgpr-copies", nullptr, from_c<reveal>, nullptr},
   {8, 9, "si-fix-sgpr-copies", nullptr, from_c<split_xnor>, nullptr},
   {8, 12, "peephole-opt", nullptr, from_c<separate_comparisons>, nullptr},
   {8, 12, "si-fold-operands", nullptr, from_c<shield_or>, nullptr},
   {8, 12, "si-fold-operands", nullptr, from_c<shield_maximum>, nullptr},
   {8, 8, "si-fold-operands", nullptr, from_c<hide_saturated_sources>, nullptr},
   {8, 10, "si-peephole-sdwa", nullptr, from_c<separate_selections>, nullptr},
   {8, 12, "si-shrink-instructions", nullptr, from_c<unshield_or>, nullptr},
   {8, 8, "si-shrink-instructions", nullptr, from_c<reveal>, nullptr},
   {8, 12, "postrapseudos", nullptr, from_c<split_wide_constant>, nullptr},
   {11, 11, "gcn-create-vopd", nullptr, from_c<separate_equal_parities>, nullptr},
   {8, 12, "si-insert-waitcnts", nullptr, from_c<keep_wait>, nullptr},
   {8, 12, "si-pre-emit-peephole", nullptr, from_c<keep_live_scc>, nullptr},
   {},
};
