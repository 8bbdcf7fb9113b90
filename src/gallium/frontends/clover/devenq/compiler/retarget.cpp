/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* spir64 numbers its address spaces differently from AMDGPU, and its private and local pointers
 * have 64 bits and not 32. A module may depend on that size anywhere, so those pointers become
 * generic ones, which have 64 bits too. Every struct and block literal then keeps its layout, and
 * the optimiser infers the address spaces again from the variables.
 *
 * This is C++ because LLVM's C API cannot change a value's type.
 */

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "lower/lower.h"
#include "retarget.h"

using namespace llvm;

namespace {

enum {
   SPIR_GLOBAL = 1,
   SPIR_CONSTANT = 2,
   SPIR_LOCAL = 3
};

unsigned
map_space(unsigned space)
{
   return space == SPIR_GLOBAL     ? DEVENQ_AS_GLOBAL
          : space == SPIR_CONSTANT ? DEVENQ_AS_CONSTANT
                                   : DEVENQ_AS_GENERIC;
}

struct type_mapper : ValueMapTypeRemapper {
   Type *remapType(Type *type) override
   {
      if (type->isPointerTy())
         return PointerType::get(type->getContext(), map_space(type->getPointerAddressSpace()));

      SmallVector<Type *> parts;
      for (Type *part : type->subtypes())
         parts.push_back(remapType(part));

      if (equal(parts, type->subtypes()))
         return type;
      if (const auto *function = dyn_cast<FunctionType>(type))
         return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
      if (const auto *record = dyn_cast<StructType>(type))
         return StructType::get(type->getContext(), parts, record->isPacked());
      return type->isArrayTy() ? ArrayType::get(parts[0], type->getArrayNumElements())
                               : type->getWithNewType(parts[0]);
   }
};

/* The translator for LLVM 19 writes an address inside a variable as a number of bytes, but without
 * a cast to bytes. Read as it stands, that would be as many times the variable's size.
 */
struct offset_repairer : ValueMaterializer {
   explicit offset_repairer(ValueToValueMapTy &values) : values(values)
   {
   }

   Value *materialize(Value *value) override
   {
      const auto *address = isa<Constant>(value) ? dyn_cast<GEPOperator>(value) : nullptr;
      const auto *base = address ? dyn_cast<GlobalVariable>(address->getPointerOperand()) : nullptr;

      if (!base || address->getNumIndices() != 1 ||
          address->getSourceElementType() != base->getValueType())
         return nullptr;
      return ConstantExpr::getGetElementPtr(Type::getInt8Ty(value->getContext()),
                                            cast<Constant>(values[base]), address->getOperand(1));
   }

   ValueToValueMapTy &values;
};

/* A module names the tool that wrote it by a number from Khronos's registry. */
bool
is_from_translator(const Module &module)
{
   const NamedMDNode *generator = module.getNamedMetadata("spirv.Generator");
   return generator &&
          mdconst::extract<ConstantInt>(generator->getOperand(0)->getOperand(0))->equalsInt(6);
}

/* Returns what takes the place of the variable's address. */
Constant *
move_variable(GlobalVariable &old, type_mapper &types)
{
   const unsigned space = old.getAddressSpace() == SPIR_LOCAL      ? DEVENQ_AS_LOCAL
                          : old.getAddressSpace() == SPIR_CONSTANT ? DEVENQ_AS_CONSTANT
                                                                   : DEVENQ_AS_GLOBAL;
   auto *moved =
      new GlobalVariable(*old.getParent(), types.remapType(old.getValueType()),
                         old.isConstant() || space == DEVENQ_AS_CONSTANT, old.getLinkage(), nullptr,
                         "", &old, GlobalValue::NotThreadLocal, space);

   moved->copyAttributesFrom(&old);
   moved->takeName(&old);
   return ConstantExpr::getPointerCast(moved, types.remapType(old.getType()));
}

Function *
move_function(Function &old, type_mapper &types, ValueToValueMapTy &values)
{
   /* A function is known for an intrinsic only if it is made with its name. */
   const std::string name = old.getName().str();
   old.setName("");
   Function *moved = Function::Create(cast<FunctionType>(types.remapType(old.getFunctionType())),
                                      old.getLinkage(), name, old.getParent());

   moved->copyAttributesFrom(&old);
   moved->copyMetadata(&old, 0);
   moved->splice(moved->end(), &old);

   for (Argument &arg : moved->args()) {
      values[old.getArg(arg.getArgNo())] = &arg;
      if (Type *type = arg.getParamByValType())
         arg.addAttr(Attribute::getWithByValType(old.getContext(), types.remapType(type)));
   }
   return moved;
}

/* Moves variables to private memory, and removes the casts that no longer change anything. */
void
tidy(Instruction &instr)
{
   IRBuilder<> builder(&instr);
   Value *replacement = nullptr;

   if (auto *variable = dyn_cast<AllocaInst>(&instr)) {
      AllocaInst *moved =
         builder.CreateAlloca(variable->getAllocatedType(), variable->getArraySize());
      moved->setAlignment(variable->getAlign());
      replacement = builder.CreateAddrSpaceCast(moved, instr.getType());
   } else if (isa<CastInst>(instr) && instr.getType() == instr.getOperand(0)->getType()) {
      replacement = instr.getOperand(0);
   } else {
      return;
   }

   instr.replaceAllUsesWith(replacement);
   instr.eraseFromParent();
}

} // namespace

void
devenq_retarget(LLVMModuleRef handle)
{
   Module &module = *unwrap(handle);
   const SmallVector<GlobalVariable *> variables(make_pointer_range(module.globals()));
   const SmallVector<Function *> functions(make_pointer_range(module));
   ValueToValueMapTy values;
   type_mapper types;

   for (GlobalVariable *old : variables)
      values[old] = move_variable(*old, types);
   for (Function *old : functions)
      values[old] = move_function(*old, types, values);

   offset_repairer repairer(values);
   ValueMapper mapper(values, RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs, &types,
                      is_from_translator(module) ? &repairer : nullptr);
   for (GlobalVariable *old : variables) {
      if (old->hasInitializer()) {
         cast<GlobalVariable>(values[old]->stripPointerCasts())
            ->setInitializer(mapper.mapConstant(*old->getInitializer()));
         old->setInitializer(nullptr);
      }
   }
   for (Function *old : functions) {
      for (Instruction &instr : instructions(cast<Function>(values[old])))
         mapper.remapInstruction(instr);
   }

   for (GlobalVariable *old : variables) {
      old->removeDeadConstantUsers();
      old->eraseFromParent();
   }
   for (Function *old : functions) {
      old->removeDeadConstantUsers();
      old->eraseFromParent();
   }

   /* An intrinsic's name has its address spaces. */
   for (Function &function : make_early_inc_range(module)) {
      if (const auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
         function.replaceAllUsesWith(*renamed);
         function.eraseFromParent();
      }
   }
   for (Function &function : module) {
      for (Instruction &instr : make_early_inc_range(instructions(function)))
         tidy(instr);
   }
}
