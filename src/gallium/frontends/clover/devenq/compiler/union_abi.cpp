/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Clang passes and returns a small union as a value of its largest member's type. That drops the
 * bytes in which this member has padding, though another may have data there (llvm-project#76017).
 * Such unions, and the types that hold one, go through memory instead.
 */

#include "union_abi.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>

using namespace clang;

namespace {

bool
may_have_padding(const Type *type)
{
   const auto *vector = type->getAs<VectorType>();

   return type->isRecordType() || (vector && vector->getNumElements() == 3);
}

bool
may_lose_bytes(const RecordDecl *record)
{
   return llvm::any_of(record->fields(), [&](const FieldDecl *field) {
      const Type *type = field->getType()->getBaseElementTypeUnsafe();
      const RecordDecl *inner = type->getAsRecordDecl();

      return (record->isUnion() && may_have_padding(type)) ||
             (inner && !inner->canPassInRegisters());
   });
}

struct union_marker : ASTConsumer {
   void HandleTagDeclDefinition(TagDecl *tag) override
   {
      auto *record = dyn_cast<RecordDecl>(tag);
      if (!record || record->isInvalidDecl() || record->isDependentType() ||
          !may_lose_bytes(record))
         return;

      /* Up to 64 bits are passed as integers, which have no padding. */
      const ASTContext &context = record->getASTContext();
      if (context.getTypeSize(context.getCanonicalTagType(record)) > 64)
         record->setArgPassingRestrictions(RecordArgPassingKind::CannotPassInRegs);
   }
};

} // namespace

std::unique_ptr<ASTConsumer>
devenq_create_union_marker()
{
   return std::make_unique<union_marker>();
}
