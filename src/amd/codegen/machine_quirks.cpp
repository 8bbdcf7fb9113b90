/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The faults of LLVM 19's AMDGPU back end that are avoided after instruction selection. */

#include "quirks.h"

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

/* The waits of a fence are "soft": they are removed where nothing is pending. That is decided on
 * the first visit of a loop, before the accesses of its earlier turns are known, so a barrier at
 * the top of a loop may not wait for the stores at the bottom (#220357). A wait that is kept
 * though nothing is pending does not stall.
 */
void
keep_wait(MachineInstr &instr)
{
   StringRef name = name_of(instr);
   if (!name.consume_back("_soft"))
      return;

   /* Opcodes are in the order of their names, so the plain wait is a little way before. */
   unsigned opcode = instr.getOpcode();
   while (opcodes_of(instr).getName(opcode) != name)
      opcode--;
   instr.setDesc(opcodes_of(instr).get(opcode));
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

/* A fault of the hardware that was found after LLVM 19. If the halves of a dual-issue instruction
 * have both their first or both their second sources in VGPRs of one parity, it may read one of
 * them before an earlier instruction has written it (#220348). Only neighbours are paired, and a
 * KILL, which has no code, keeps two instructions apart.
 */
void
separate_equal_parities(MachineInstr &instr)
{
   const MachineBasicBlock::instr_iterator here = instr.getIterator();
   MachineBasicBlock &block = *instr.getParent();
   if (here == block.instr_begin() || instr.isBundled())
      return;

   const MachineInstr &previous = *prev_nodbg(here, block.instr_begin());
   const bool clash = any_of(seq(2u), [&](unsigned source) {
      const std::optional<bool> parity = source_parity(instr, source);
      return parity && parity == source_parity(previous, source);
   });

   if (clash)
      BuildMI(block, here, DebugLoc(), opcodes_of(instr).get(TargetOpcode::KILL));
}

template <void (*fix)(MachineInstr &)>
void
from_c(devenq_machine_instr *instr)
{
   fix(*reinterpret_cast<MachineInstr *>(instr));
}

} // namespace

const devenq_quirk devenq_machine_quirks[] = {
   /* SDWA instructions, which select bytes and halves of registers, are commuted without changing
    * the opcode or the selections. So machine-cse takes x - y and y - x for the same (#106920).
    * The peephole also combines selections wrongly (#123221). The target feature cannot be turned
    * off instead, as that clears the chip's generation too.
    */
   {8, 10, "si-peephole-sdwa", nullptr, nullptr},

   {8, 11, "si-fold-operands", nullptr, from_c<shield_or>},
   {8, 11, "si-shrink-instructions", nullptr, from_c<unshield_or>},
   {11, 11, "gcn-create-vopd", nullptr, from_c<separate_equal_parities>},
   {8, 11, "si-insert-waitcnts", nullptr, from_c<keep_wait>},
   {},
};
