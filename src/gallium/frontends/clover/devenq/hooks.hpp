/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* All that Clover's own classes know of this folder. */

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/binary.hpp"
#include "core/object.hpp"

struct pipe_context;

namespace clover::devenq {

/* Each of Clover's objects has a slot for the one of these that goes with it. */
class context_state;
class executable;
class host_maps;
class kernel_state;

class launch;

/* A queue that has these may hold commands back, and run them on another thread. */
class queue_hooks {
public:
   typedef std::function<void(event &)> action;

   virtual ~queue_hooks() = default;

   /* Returns what to run in place of a new command's action. */
   virtual action wrap(const ref_vector<event> &deps, action run) = 0;

   /* `late` unless that happened within the call that enqueued the command. */
   virtual void signalled(bool late) = 0;

   /* Whether the driver has dropped work that the queue submitted. */
   virtual bool is_lost() = 0;
};

/* Sets the hooks of a new queue, and returns its context. */
pipe_context *create_context(command_queue &q);

bool handles(const device &dev);

binary compile_program(const std::string &source,
                       const std::vector<std::pair<std::string, std::string>> &headers,
                       const device &dev, const std::string &options, std::string &log);
binary link_program(const std::vector<binary> &units, const device &dev, const std::string &options,
                    std::string &log);

/* Puts our entry points in front of Clover's. */
cl_icd_dispatch wrap_dispatch(cl_icd_dispatch table);

} // namespace clover::devenq
