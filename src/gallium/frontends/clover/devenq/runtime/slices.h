/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of amd/devlib/abi/slice.h, which keeps each job within the kernel driver's
 * timeout.
 *
 *    a command               what bounds it
 *    a kernel with a check   each of its waves or groups reads the clock before it does anything;
 *                            those that return before then are bounded as a small kernel's are
 *    a small kernel          a job has only so many waves of these
 *    a copy or a fill        a job moves only so many bytes
 *    a binary without IR     nothing but the guesses of pace.h
 *
 * The last three cannot read the clock. Where one follows something that may have taken long, a
 * small kernel of the driver's, the gate, reads the clock for it.
 */

#pragma once

#include "amd/devlib/abi/slice.h"

#include "command.h"

/* How far a launch has got. Its groups are counted row by row through its range. */
struct devenq_progress {
   uint64_t num_groups;
   unsigned group_waves;

   uint64_t next;     /* The groups before this one have run. */
   uint64_t end;      /* The slice that was last recorded ends here. */
   uint64_t marked;   /* The group whose waves have the queue's first marks. */
   uint64_t retry_to; /* Up to here, only the waves that are marked have yet to run. */
};

/* Chooses the next slice, and returns its number of groups. */
uint64_t devenq_plan_slice(struct devenq_progress *progress, uint64_t max_groups);

/* Whether that slice must have a submission to itself. */
bool devenq_slice_goes_alone(const struct devenq_progress *progress);

/* Says how the slice's waves are to check the clock. Returns false if memory is short. */
bool devenq_describe_check(struct devenq_command *command, struct devenq_batch *batch,
                           const struct devenq_progress *progress, struct pipe_clock_check *check);

/* Moves on to what the slice has left, once it has run. Returns whether it was cut. */
bool devenq_end_slice(const struct devenq_command *command, struct devenq_progress *progress);

/* Stands for a cost of which nothing is known. */
#define DEVENQ_ANY_COST UINT64_MAX

/* Must precede the packets of a command that does not read the clock. `cost_B` is what it counts
 * for against DEVENQ_MAX_MOVED_B. Returns false if memory is short.
 */
bool devenq_spend(struct devenq_command *command, struct devenq_batch *batch, uint64_t cost_B);

/* Whether the GPU stopped at this command. The command's fence must have signalled. */
bool devenq_stopped_at(const struct devenq_command *command);

/* If so, whether none of what was recorded for it has run. */
bool devenq_was_skipped(const struct devenq_command *command);

/* Lets the queue's next submission run, after a stop. All the earlier ones must have ended. */
void devenq_restart(struct devenq_host_queue *queue);

void devenq_free_stop(struct devenq_host_queue *queue);
