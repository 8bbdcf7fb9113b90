/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <map>
#include <mutex>

#include "api.hpp"

namespace clover::devenq {

/* A device queue as a launch needs it. It keeps the queue's memory alive. */
struct queue_binding {
   std::shared_ptr<pipe_device_queue> memory;
   const device *dev = nullptr;
   uint64_t handle = 0; /* its value in a kernel */
};

/* Makes the memory of a new queue. */
queue_binding create_binding(const device &dev, unsigned size_B);

/* Throws CL_INVALID_DEVICE_QUEUE unless that is a device queue of the context. */
queue_binding bind_queue(context &ctx, cl_command_queue d_q);

/* The result has no memory if there is no default queue. */
queue_binding bind_default_queue(context &ctx, const device &dev);

} // namespace clover::devenq
