/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "glue.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

using namespace llvm;

void
devenq_write_json_string(FILE *stream, const char *text)
{
   std::string quoted;

   raw_string_ostream(quoted) << json::Value(json::isUTF8(text) ? text : json::fixUTF8(text));
   fputs(quoted.c_str(), stream);
}

struct devenq_dwarf {
   std::unique_ptr<object::ObjectFile> file;
   std::unique_ptr<DWARFContext> context;
};

devenq_dwarf *
devenq_dwarf_open(const void *elf, size_t elf_B)
{
   /* The driver has loaded this file already. Its addends are in place, and need no relocation. */
   auto file = cantFail(
      object::ObjectFile::createELFObjectFile({{static_cast<const char *>(elf), elf_B}, ""}));
   auto context = DWARFContext::create(*file, DWARFContext::ProcessDebugRelocations::Ignore);

   return new devenq_dwarf{std::move(file), std::move(context)};
}

void
devenq_dwarf_close(devenq_dwarf *dwarf)
{
   delete dwarf;
}

void
devenq_dwarf_frames(devenq_dwarf *dwarf, uint64_t offset, devenq_frame_cb callback, void *data)
{
   const DIInliningInfo frames = dwarf->context->getInliningInfoForAddress(
      {offset}, {DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, DINameKind::ShortName});

   for (unsigned i = 0; i < frames.getNumberOfFrames(); i++) {
      const DILineInfo &frame = frames.getFrame(i);
      const std::string path = sys::path::remove_leading_dotslash(frame.FileName).str();

      callback(data, frame.FunctionName.c_str(), path.c_str(), frame.Line);
   }
}
