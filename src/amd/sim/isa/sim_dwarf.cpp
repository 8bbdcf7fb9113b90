/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* LLVM's reader of DWARF has no C interface. */

#include "sim_dwarf.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Path.h>

void
sim_dwarf_frames(const void *elf, size_t elf_B, uint64_t address, sim_frame_cb callback, void *data)
{
   const llvm::MemoryBufferRef bytes({static_cast<const char *>(elf), elf_B}, "");
   auto file = llvm::object::ObjectFile::createELFObjectFile(bytes);
   if (!file) {
      llvm::consumeError(file.takeError());
      return;
   }

   for (const llvm::object::SectionRef &section : (*file)->sections()) {
      const uint64_t offset = address - section.getAddress();
      if (!section.isText() || offset >= section.getSize())
         continue;

      const llvm::DIInliningInfo frames =
         llvm::DWARFContext::create(**file)->getInliningInfoForAddress(
            {offset}, {llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
                       llvm::DINameKind::ShortName});
      for (unsigned i = 0; i < frames.getNumberOfFrames(); i++) {
         const llvm::DILineInfo &frame = frames.getFrame(i);
         const std::string path = llvm::sys::path::remove_leading_dotslash(frame.FileName).str();
         callback(data, frame.FunctionName.c_str(), path.c_str(), frame.Line);
      }
   }
}
