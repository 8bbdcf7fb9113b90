/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <map>

#include "core/memory.hpp"

#include "api.hpp"

namespace clover::devenq {

/* Not a buffer, so the host can neither read, write nor map it. */
class pipe_object : public memory_obj {
public:
   pipe_object(clover::context &ctx, cl_mem_flags flags, cl_uint packet_B, cl_uint max_packets,
               const cl_pipe_properties *properties);

   cl_mem_object_type type() const override;
   resource &resource_in(command_queue &q) override;
   resource &resource_undef(command_queue &q) override;
   void resource_out(command_queue &q) override;

   const cl_uint packet_B;
   const cl_uint max_packets;
   const std::vector<cl_pipe_properties> pipe_properties;

   /* Clover shares no memory between devices, so each has a pipe of its own. */
   std::map<const device *, std::shared_ptr<pipe_resource>> memory;
};

} // namespace clover::devenq
