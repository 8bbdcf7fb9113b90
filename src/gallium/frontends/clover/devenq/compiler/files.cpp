/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Embedded headers lie at their names, as if they had been saved from the current folder, so every
 * path that would lead to such a file leads to them. They are in DEVENQ_HEADER_DIR too, which is
 * searched before the program's own -I folders.
 */

#include "files.hpp"

#include <llvm/ADT/StringSet.h>

using namespace llvm;

namespace {

struct program_files : vfs::ProxyFileSystem {
   explicit program_files(const devenq_clang_input &input)
       : ProxyFileSystem(vfs::getRealFileSystem()), input(input)
   {
      const ArrayRef headers(input.headers, input.num_headers);
      std::string folder = DEVENQ_HEADER_DIR;
      size_t depth = 0;

      /* No name may climb to the root, where different ones would meet. */
      for (const devenq_header &header : headers)
         depth = std::max(depth, StringRef(header.name).count(".."));
      while (depth--)
         folder += "below/";

      embedded.addFile(folder, 0, MemoryBuffer::getMemBuffer(""), {}, {},
                       sys::fs::file_type::directory_file);
      cantFail(errorCodeToError(embedded.setCurrentWorkingDirectory(folder)));

      /* Of two headers with one name, the first stays, as OpenCL wants. */
      for (const devenq_header &header : headers)
         embedded.addFile(header.name, 0, devenq_file_buffer(header));
   }

   static std::string embedded_name(const Twine &path)
   {
      const std::string whole = path.str();
      StringRef name = whole;

      return name.consume_front(StringRef(DEVENQ_HEADER_DIR).rtrim('/')) ? "." + name.str() : whole;
   }

   /* A folder on disk keeps its own identity, or clang would drop `-I .` as a duplicate. */
   ErrorOr<vfs::Status> status(const Twine &path) override
   {
      auto own = embedded.status(embedded_name(path));
      if (own && own->isRegularFile())
         return own;

      if (seen.insert(path.str()).second)
         input.on_path(input.data, path.str().c_str());

      const auto on_disk = ProxyFileSystem::status(path);
      return own && !(on_disk && on_disk->isDirectory()) ? own : on_disk;
   }

   ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override
   {
      if (auto own = embedded.openFileForRead(embedded_name(path)))
         return own;

      /* The reader of a device or a FIFO could wait for ever. */
      if (const auto file = status(path); file && file->isOther())
         return std::make_error_code(std::errc::not_supported);
      return ProxyFileSystem::openFileForRead(path);
   }

   const devenq_clang_input &input;
   vfs::InMemoryFileSystem embedded;
   StringSet<> seen;
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem>
devenq_create_files(const devenq_clang_input &input)
{
   return makeIntrusiveRefCnt<program_files>(input);
}

std::unique_ptr<MemoryBuffer>
devenq_file_buffer(const devenq_header &file)
{
   const StringRef text(static_cast<const char *>(file.text.data), file.text.size_B);

   return MemoryBuffer::getMemBufferCopy(text.rtrim('\0'), file.name);
}
