/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Mapping a CL_MEM_USE_HOST_PTR buffer. Memory that is not page-aligned cannot be
 * imported, so the device works on a copy. Clover would map that copy, where OpenCL
 * wants the application's own memory, brought up to date.
 */

#include <map>

#include "core/memory.hpp"

#include "host_map.hpp"

namespace clover::devenq {

class host_maps {
public:
   void add(void *pointer, size_t written_B)
   {
      std::lock_guard lock(mutex);
      open.emplace(pointer, written_B);
   }

   /* Returns how much the application may have written there. */
   size_t take(void *pointer)
   {
      std::lock_guard lock(mutex);
      const auto node = open.extract(pointer);
      return node ? node.mapped() : 0;
   }

private:
   std::mutex mutex;
   std::multimap<void *, size_t> open;
};

namespace {

intrusive_ref<hard_event>
enqueue_copy(cl_command_type type, command_queue &q, memory_obj &mem, char *host, size_t size_B,
             const ref_vector<event> &deps)
{
   return create<hard_event>(q, type, deps, [=, &q, kept = intrusive_ref(mem)](event &) {
      if (!size_B)
         return;

      const bool to_host = type == CL_COMMAND_MAP_BUFFER;
      const size_t offset = host - static_cast<char *>(kept().host_ptr());
      const mapping device(q, kept().resource_in(q), to_host ? CL_MAP_READ : CL_MAP_WRITE, true,
                           {{offset}}, {{size_B, 1, 1}});
      char *copy = device;
      if (copy != host)
         memcpy(to_host ? host : copy, to_host ? copy : host, size_B);
   });
}

} // namespace

bool
maps_at_host_pointer(const command_queue &q, const memory_obj &mem)
{
   return q.ext && mem.flags() & CL_MEM_USE_HOST_PTR && mem.type() == CL_MEM_OBJECT_BUFFER;
}

void *
map_at_host_pointer(command_queue &q, memory_obj &mem, bool blocking, cl_map_flags flags,
                    size_t offset, size_t size_B, const ref_vector<event> &deps, cl_event *rd_ev)
{
   const bool invalidates = flags & CL_MAP_WRITE_INVALIDATE_REGION;
   const bool reads = flags & CL_MAP_READ, writes = flags & CL_MAP_WRITE || invalidates;

   check_contexts(q, mem.context, deps);
   require(size_B && size_B <= mem.size() && offset <= mem.size() - size_B &&
              !(reads && invalidates) && !(flags & CL_MAP_WRITE && invalidates),
           CL_INVALID_VALUE);
   require(!(reads && mem.flags() & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) &&
              !(writes && mem.flags() & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY)),
           CL_INVALID_OPERATION);

   char *host = static_cast<char *>(mem.host_ptr()) + offset;
   auto ev = enqueue_copy(CL_COMMAND_MAP_BUFFER, q, mem, host, invalidates ? 0 : size_B, deps);
   if (blocking)
      ev().wait();

   attached(mem.ext)->add(host, flags == CL_MAP_READ ? 0 : size_B);
   ret_object(rd_ev, ev);
   return host;
}

void
unmap_at_host_pointer(command_queue &q, memory_obj &mem, void *host, const ref_vector<event> &deps,
                      cl_event *rd_ev)
{
   check_contexts(q, mem.context, deps);
   ret_object(rd_ev, enqueue_copy(CL_COMMAND_UNMAP_MEM_OBJECT, q, mem, static_cast<char *>(host),
                                  attached(mem.ext)->take(host), deps));
}

} // namespace clover::devenq
