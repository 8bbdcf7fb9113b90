/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "core/memory.hpp"

#include "api.hpp"

namespace clover::devenq {

/* Not a buffer, so the host can neither read, write nor map it. */
class pipe_object : public memory_obj {
public:
   pipe_object(clover::context &ctx, cl_mem_flags flags, cl_uint packet_B, cl_uint max_packets,
               const cl_pipe_properties *properties);

   cl_mem_object_type type() const override
   {
      return CL_MEM_OBJECT_PIPE;
   }

   /* Only a device that is not ours asks for these. */
   resource &resource_in(command_queue &q) override
   {
      throw error(CL_INVALID_MEM_OBJECT);
   }

   resource &resource_undef(command_queue &q) override
   {
      return resource_in(q);
   }

   void resource_out(command_queue &q) override
   {
   }

   const cl_uint packet_B;
   const cl_uint max_packets;
   const std::vector<cl_pipe_properties> pipe_properties;
};

devenq_buffer_owner as_owner(memory_obj &mem);

/* Throws if no device of its context is ours. */
devenq_buffer *buffer_of(const memory_obj &mem);

/* Enqueues a map that has been made, and returns its pointer unless that fails. */
void *enqueue_map(const request &req, devenq_buffer *buffer, devenq_command *map, void *pointer,
                  cl_int *r_errcode);
void *map_part(const request &req, devenq_buffer *buffer, cl_map_flags flags, size_t offset,
               size_t size_B, cl_int *r_errcode);
cl_int unmap_part(const request &req, devenq_buffer *buffer, void *pointer);

/* Throws CL_INVALID_OPERATION unless the context's devices are ours. */
devenq_svm *svm_of(context &ctx);

/* The buffer for an object that is made over shared virtual memory, and null for any other. */
std::shared_ptr<devenq_buffer> view_of_svm(const memory_obj &mem, const devenq_buffer_owner &owner);

} // namespace clover::devenq
