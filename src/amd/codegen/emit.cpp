/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Builds the back end's list of passes, and edits it as the quirks say. LLVM's C API has no way
 * to do that, and most of the faults have no option or target feature that avoids them.
 */

#include "emit.h"

#include <llvm-c/Core.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/TargetParser.h>

#include "quirks.h"

using namespace llvm;

namespace {

class ir_pass : public FunctionPass {
public:
   ir_pass(LLVMTargetMachineRef machine, const devenq_quirk &quirk)
       : FunctionPass(id), machine(machine), quirk(quirk)
   {
   }

   void getAnalysisUsage(AnalysisUsage &usage) const override
   {
      usage.setPreservesCFG();
   }

   bool runOnFunction(Function &function) override
   {
      IRBuilder<> b(function.getContext());

      if (quirk.fix_function) {
         quirk.fix_function(machine, wrap(&b), wrap(&function));
         return true;
      }

      /* The iterator moves on first, as the fix may erase the instruction. */
      for (Instruction &instr : make_early_inc_range(instructions(function))) {
         b.SetInsertPoint(&instr);
         quirk.fix_ir(wrap(&b), wrap(&instr));
      }
      return true;
   }

private:
   static inline char id;
   LLVMTargetMachineRef machine;
   const devenq_quirk &quirk;
};

class machine_pass : public MachineFunctionPass {
public:
   explicit machine_pass(const devenq_quirk &quirk) : MachineFunctionPass(id), quirk(quirk)
   {
   }

   void getAnalysisUsage(AnalysisUsage &usage) const override
   {
      usage.setPreservesAll();
      MachineFunctionPass::getAnalysisUsage(usage);
   }

   bool runOnMachineFunction(MachineFunction &function) override
   {
      for (MachineBasicBlock &block : function) {
         for (MachineInstr &instr : block.instrs())
            quirk.fix_machine(reinterpret_cast<devenq_machine_instr *>(&instr));
      }
      return true;
   }

private:
   static inline char id;
   const devenq_quirk &quirk;
};

/* The time of the load and store vectoriser, and of some later passes, grows with the square of
 * a basic block's length.
 */
class split_pass : public FunctionPass {
public:
   split_pass() : FunctionPass(id)
   {
   }

   bool runOnFunction(Function &function) override
   {
      SmallVector<Instruction *> starts;

      for (BasicBlock &block : function) {
         unsigned accesses = 0;
         for (Instruction &instr : block) {
            if (instr.mayReadOrWriteMemory() && ++accesses % max_accesses == 0)
               starts.push_back(&instr);
         }
      }

      /* Backwards, so that no instruction is moved twice. */
      for (Instruction *start : reverse(starts))
         start->getParent()->splitBasicBlock(start);
      return !starts.empty();
   }

private:
   static constexpr unsigned max_accesses = 256;
   static inline char id;
};

/* The back end hands its passes to add(), in order. */
class pipeline : public legacy::PassManager {
public:
   pipeline(LLVMTargetMachineRef machine, unsigned gfx) : machine(machine)
   {
      /* Dot products come first, as they are not found among hidden values. */
      for (const devenq_quirk *quirk :
           {devenq_dot_quirks, devenq_integer_quirks, devenq_float_quirks, devenq_memory_quirks,
            devenq_branch_quirks, devenq_chip_quirks, devenq_machine_quirks}) {
         for (; quirk->pass; quirk++) {
            if (gfx >= quirk->first_gfx && gfx <= quirk->last_gfx)
               unplaced.push_back(quirk);
         }
      }
   }

   void add(Pass *pass) override
   {
      const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
      bool removed = false;

      if (info && info->getPassArgument() == "load-store-vectorizer")
         PassManager::add(new split_pass());

      for (const devenq_quirk *quirk : std::exchange(unplaced, {})) {
         if (!info || info->getPassArgument() != quirk->pass)
            unplaced.push_back(quirk);
         else if (quirk->fix_machine)
            PassManager::add(new machine_pass(*quirk));
         else if (quirk->fix_ir || quirk->fix_function)
            PassManager::add(new ir_pass(machine, *quirk));
         else
            removed = true;
      }

      if (removed)
         delete pass;
      else
         PassManager::add(pass);
   }

   /* The quirks whose pass has not come yet. */
   std::vector<const devenq_quirk *> unplaced;

private:
   LLVMTargetMachineRef machine;
};

} // namespace

bool
devenq_has_feature(LLVMTargetMachineRef machine, const char *feature)
{
   return reinterpret_cast<TargetMachine *>(machine)->getMCSubtargetInfo()->checkFeatures(feature);
}

bool
devenq_emit_amdgcn(LLVMTargetMachineRef machine_ref, LLVMModuleRef module, LLVMCodeGenFileType type,
                   char **error, LLVMMemoryBufferRef *code)
{
   TargetMachine &machine = *reinterpret_cast<TargetMachine *>(machine_ref);
   SmallString<0> bytes;
   raw_svector_ostream stream(bytes);
   pipeline passes(machine_ref, AMDGPU::getIsaVersion(machine.getTargetCPU()).Major);

   if (machine.addPassesToEmitFile(passes, stream, nullptr,
                                   type == LLVMAssemblyFile ? CodeGenFileType::AssemblyFile
                                                            : CodeGenFileType::ObjectFile)) {
      *error = LLVMCreateMessage("LLVM cannot write this kind of file");
      return true;
   }

   if (!passes.unplaced.empty()) {
      const std::string pass = passes.unplaced.front()->pass;
      *error = LLVMCreateMessage(("a workaround needs LLVM's pass " + pass).c_str());
      return true;
   }

   unwrap(module)->setDataLayout(machine.createDataLayout());
   passes.run(*unwrap(module));
   *code = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data(), bytes.size(), "");
   return false;
}
