/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A command's way through its queue:
 *
 *    blocked  ->  ready  ->  pending  ->  in a batch  ->  ended
 *                               ^______________|
 *                     it has more to do, or the GPU stopped before it
 *
 * devenq_lock guards the first two, and every status. The rest belongs to the queue's driver, which
 * is its worker, or else for a while a thread that is waiting for one of its commands.
 * Commands keep their order from `ready` on, and each waits on the GPU for the one before it.
 */

#pragma once

#include "c11/threads.h"
#include "pipe/p_state.h"
#include "util/cnd_monotonic.h"
#include "util/list.h"
#include "util/u_queue.h"

#include "device.h"

/* How long a command that nobody flushes waits for others to share its submission. */
#define DEVENQ_LINGER_NS 1000000

/* From a command's retire(): it has more to do, and must be recorded again. */
#define DEVENQ_AGAIN 1

/* The moments of a command that the GPU times. */
enum devenq_stamp {
   DEVENQ_STAMP_START,
   DEVENQ_STAMP_END, /* only if that is earlier than the next, as for a root */
   DEVENQ_STAMP_COMPLETE,
   DEVENQ_NUM_STAMPS,
};

/* The commands of one submission. */
struct devenq_batch {
   struct devenq_host_queue *queue;
   struct list_head commands;
   struct pipe_fence_handle *fence; /* NULL if the GPU has nothing to do for them */
   int64_t submitted_at;

   bool has_work; /* for the GPU */
   bool is_full;

   /* A tree may yield, and the GPU then skips all that follows it. */
   bool has_tree;

   /* It has a launch that could take any time. */
   bool may_be_long;

   /* A command of this batch will or may go on in the next one. */
   bool may_go_on;

   /* A command of this batch, or else of the one before it, changes the application's
    * memory when it ends.
    */
   bool writes_host, follows_host_write;

   /* The same for fine-grained shared virtual memory, which changes while the batch runs. */
   bool writes_fine, follows_fine_write;

   /* What the commands add up to. Each kind has its limits. */
   uint64_t staged_B, moved_B;
   uint64_t ungated_B;     /* the part of moved_B since the last gate */
   unsigned reporting_MiB; /* of trees and printf buffers */
   uint64_t expected_ns;

   /* Time stamps around it all, from which the next batch of these kernels is sized. */
   struct pipe_query *begin, *end;
};

/* What a kind of command does. The driver calls these without the lock, and any may be NULL. */
struct devenq_command_kind {
   /* Whether it may be the batch's next command. */
   bool (*fits)(struct devenq_command *command, const struct devenq_batch *batch);

   /* Returns CL_SUCCESS, or an error with which the command will end. */
   cl_int (*record)(struct devenq_command *command, struct devenq_batch *batch);

   /* The GPU has run what was recorded. Returns CL_COMPLETE, an error or DEVENQ_AGAIN.
    * `slowness` is the batch's time over its expected_ns, or 0 if it was not timed.
    */
   cl_int (*retire)(struct devenq_command *command, double slowness);

   /* In place of retire(), if the GPU may have stopped part of the way through. */
   void (*salvage)(struct devenq_command *command);

   /* The GPU has skipped what was recorded, so it will be recorded afresh. */
   void (*rewind)(struct devenq_command *command);

   /* Frees all but the command itself. One that was never enqueued comes here too. */
   void (*finish)(struct devenq_command *command);
};

/* One command's wait for another. */
struct devenq_wait {
   struct list_head link; /* in the other's `followers` or `dependants` while it lasts */
   struct devenq_command *waiter;
   struct devenq_command *listed; /* a reference, if the other is in the wait list */
};

struct devenq_command {
   const struct devenq_command_kind *kind;
   struct pipe_reference reference;
   unsigned flags;                  /* enum devenq_enqueue_flags */
   struct devenq_host_queue *queue; /* which may be gone once the command has ended */
   struct list_head link;

   struct devenq_svm *svm;         /* a heap of which it may reach any allocation, or NULL */
   struct devenq_buffer **buffers; /* whose owners it holds until it ends */
   unsigned num_buffers;
   bool is_map; /* or an unmap */

   /* Under devenq_lock. */
   cl_int status; /* which may also be read atomically */
   struct list_head callbacks;
   unsigned num_blockers;
   struct list_head followers;  /* of its own queue, waiting for it to be ready */
   struct list_head dependants; /* of other queues, waiting for it to end */
   struct util_queue_fence ended;

   /* The driver's, once it is ready. */
   struct devenq_wait *waits;
   unsigned num_waits;
   cl_int error;     /* that it will end with */
   bool may_fail;    /* its error is not known before it ends */
   bool is_resumed;  /* part of it has run */
   bool has_windows; /* it holds shared virtual memory that the host has left mapped */

   /* These describe its latest recording. */
   bool wants_timing;    /* fits() sets this if the batch must be timed for its sake. */
   bool follows_work;    /* It is not the first thing in its batch that the GPU works on. */
   uint32_t serial;      /* What the GPU reports if it stops here, or 0 if it cannot. */
   uint64_t expected_ns; /* Its part of the batch's. */
   struct pipe_query *stamps[DEVENQ_NUM_STAMPS];

   /* In the order of CL_PROFILING_COMMAND_*. They are final once it is complete. */
   cl_ulong times[2 + DEVENQ_NUM_STAMPS];
   bool lacks_times;
};

/* A call of the application's code, which a worker must not make. */
struct devenq_callback {
   struct list_head link;
   cl_int status;
   void (*call)(void *data, cl_int status);
   void *data;
};

/* One batch that runs, and one behind it so that the GPU does not idle between them. */
struct devenq_flight {
   struct devenq_batch batches[2];
   unsigned first, count;
};

struct devenq_host_queue {
   struct pipe_reference reference; /* the frontend's, the worker's and the caller's */
   struct devenq_device *dev;
   struct devenq_queue_owner owner;
   thrd_t worker;

   /* Under devenq_lock. */
   struct u_cnd_monotonic wake;
   struct list_head blocked, ready;
   struct devenq_command *barrier; /* the last one, while it is blocked */
   unsigned num_commands;          /* that have not ended */
   int64_t start_at;               /* when the worker should take what is ready */
   int64_t wakes_at;               /* when it will look without being woken */
   bool is_released;
   bool has_driver;
   bool was_busy;              /* A batch has ended since the worker last went to sleep. */
   struct list_head callbacks; /* that are due */
   bool has_caller;            /* a thread that makes those calls */

   /* The driver's. */
   struct pipe_context *ctx;
   struct devenq_flight flight;
   struct list_head pending;
   bool is_lost;

   /* Where the GPU says that it has stopped, or NULL until a command could make it. See slices.h.
    */
   struct devenq_stop *stop;
   struct pipe_resource *stop_buffer;
   struct pipe_transfer *stop_mapping;
   uint32_t last_serial;
   size_t num_clear_marks;
};

extern mtx_t devenq_lock;

/* command.c */

/* Returns a zeroed command of `size_B` bytes, with room to hold `max_buffers`. */
void *devenq_command_create(const struct devenq_command_kind *kind, size_t size_B,
                            unsigned max_buffers);
void devenq_command_hold(struct devenq_command *command, struct devenq_buffer *buffer);

/* Lets go of all that it holds. The lock must not be held. */
void devenq_command_finish(struct devenq_command *command);

/* Moves a queue's command on, or ends it. The lock must be held. */
void devenq_command_advance(struct devenq_command *command, cl_int status);

/* callbacks.c */

/* Has these callbacks called in order, on a thread that is not the worker. The lock must be held.
 */
void devenq_post_callbacks(struct devenq_host_queue *queue, struct list_head *callbacks);

/* Calls them now, and frees them. The lock must not be held. */
void devenq_run_callbacks(struct list_head *callbacks);

/* queue.c */

/* Has the worker take what is ready, by `at` on os_time_get_nano(). The lock must be held. */
void devenq_start_by(struct devenq_host_queue *queue, int64_t at);

/* Flushes the command's queue. If nobody is driving that, the caller does so for as long as it
 * brings the command nearer to its end. The lock must be held, and is let go of meanwhile.
 */
void devenq_hasten(struct devenq_command *command);

void devenq_host_queue_unref(struct devenq_host_queue *queue);
void devenq_notify(struct devenq_host_queue *queue, const char *format, ...) PRINTFLIKE(2, 3);

/* batch.c: the driver calls these without the lock. */

/* Records pending commands, and submits them. Returns false if none can follow `running` yet. */
bool devenq_batch_submit(struct devenq_batch *batch, struct devenq_host_queue *queue,
                         const struct devenq_batch *running);

/* Ends its commands, or makes them pending again. Its fence must have signalled. If the GPU stopped
 * in it, this takes back the batch behind it too, if there is one, and returns true.
 */
bool devenq_batch_retire(struct devenq_batch *batch, struct devenq_batch *behind);
void devenq_record_stamp(struct devenq_command *command, enum devenq_stamp stamp);

/* process.c */

/* Must precede the first use of the lock. */
void devenq_init_process(void);

/* Whether this is a child of the process that has the workers. */
bool devenq_has_forked(void);

/* A worker brackets its calls of the driver with these. The lock must be held for the first,
 * which lets go of it, and the second takes it again.
 */
void devenq_enter_driver(void);
void devenq_leave_driver(void);

/* Whether this thread is between those two, as it is while it calls a context's callback. */
bool devenq_is_in_driver(void);

/* The application is waiting for the GPU, so the workers must run. The lock must be held. */
void devenq_resume_workers(void);
