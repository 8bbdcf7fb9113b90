/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <map>
#include <mutex>
#include <set>

#include "api.hpp"

namespace clover::devenq {

struct device_queue;

/* A context's device queues and its heap. The mutex covers the queues' releases too, so one that is
 * found under it stays until it is unlocked.
 */
class context_state {
public:
   /* Throws CL_INVALID_DEVICE_QUEUE unless that is one of them. */
   devenq_device_queue *find(cl_command_queue d_q) const;

   /* Returns null if the device has none. */
   devenq_device_queue *find_default(const device &dev);

   std::mutex mutex;
   std::set<cl_command_queue> queues;
   std::map<const device *, device_queue *> defaults;
   std::shared_ptr<devenq_svm> svm;
   bool was_told_of_safe_mode = false;
};

} // namespace clover::devenq
