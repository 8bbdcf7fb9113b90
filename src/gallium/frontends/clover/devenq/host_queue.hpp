/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "core/event.hpp"
#include "core/queue.hpp"

#include "api.hpp"

namespace clover::devenq {

/* A host queue on one of our devices.
 *
 * Clover takes a command for done with once it is recorded. A tree is not done
 * until the last of its submissions, so the commands after it must wait, and the
 * thread that sees the tree end is the one that records them. This makes that
 * safe. It stands in for the driver's context, and takes a lock around each call.
 */
class host_queue : public queue_hooks, public pipe_context {
public:
   explicit host_queue(command_queue &q);
   ~host_queue() override;

   action wrap(const ref_vector<event> &deps, action run) override;
   void signalled(bool late) override;
   bool is_lost() override;

   bool holds_commands_back() const
   {
      return num_unsignalled;
   }

   /* An action may set this, to run once its profiling time stamps are recorded. */
   std::function<void()> follow_up;

   /* For those who call the driver's context themselves. */
   std::mutex mutex;
   pipe_context *const ctx;

private:
   void wait_for(event &dep);

   /* The fences that Clover has been given and is_lost() has not seen signalled. */
   std::mutex fence_mutex;
   std::deque<pipe_fence_handle *> fences;
   bool lost = false;

   /* Only for commands, which keep it alive. Compute states may outlive it. */
   command_queue &q;
   std::atomic<unsigned> num_unsignalled{0};
};

/* Throws unless the context of a command's object, and of its wait list, is the queue's. */
void check_contexts(const command_queue &q, const context &ctx, const ref_vector<event> &deps);

inline std::shared_ptr<host_queue>
host_queue_of(command_queue &q)
{
   return std::static_pointer_cast<host_queue>(q.ext);
}

} // namespace clover::devenq
