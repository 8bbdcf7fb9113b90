/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel launched from the host: its arguments, its result and its time. */

#include "util/u_inlines.h"

#include "amd/devlib/abi/arguments.h"
#include "amd/devlib/abi/pipe.h"

#include "box.h"
#include "image.h"
#include "output.h"
#include "range.h"
#include "slices.h"
#include "svm.h"
#include "tree.h"
#include "watcher.h"

/* What a wave of a kernel that is too small to read the clock counts for. */
#define SMALL_WAVE_B (DEVENQ_MAX_MOVED_B / DEVENQ_MAX_SLICE_WAVES)

/* What the trees and printf buffers of one submission may hold until it ends. A tree counts as 1.
 */
#define MAX_REPORTING_MIB 32

struct launch {
   struct devenq_command base;
   struct devenq_code *code;
   struct devenq_entry *entry;
   struct devenq_range range;
   uint32_t variable_local_B;

   /* The arguments, then the hidden ones if any is used, then a devenq_dispatch_offset. The
    * addresses in it are filled in when the launch is recorded.
    */
   uint8_t *input;
   unsigned input_B, hidden_offset;

   /* Where in the input the first of base.buffers go. The others are shared virtual memory. */
   uint32_t *address_offsets;
   unsigned num_addresses;

   /* Room for the device's copies of those buffers, images' records and the hidden ones. */
   struct pipe_resource **resources;
   struct devenq_svm_binding svm;

   /* What the driver is given: those, and then all the chunks of shared virtual memory. */
   struct pipe_resource **all_resources;
   unsigned num_resources;

   struct devenq_progress progress;
   bool goes_alone; /* the slice that was last planned */

   struct pipe_resource *printf_buffer;
   bool has_overflowed;
   struct devenq_host_tree tree;

   /* With a watcher, the input ends with its number for the launch, from when that is recorded. */
   struct devenq_watched_arg *watched_args;
   uint32_t watched_number;
};

static bool
uses(const struct launch *launch, enum devenq_hidden_arg arg)
{
   return launch->entry->kernel->hidden & BITFIELD_BIT(arg);
}

static bool
is_tree(const struct launch *launch)
{
   return launch->tree.num_queues;
}

static void
count_groups(const struct devenq_range *range, uint64_t groups[3])
{
   for (unsigned i = 0; i < 3; i++)
      groups[i] = DIV_ROUND_UP((uint64_t)range->global_size[i], range->local_size[i]);
}

/* Whether the groups that were last recorded are the root's last, or it has none left. */
static bool
reaches_end(const struct launch *launch)
{
   return launch->progress.end == launch->progress.num_groups;
}

/* What the slice counts for against DEVENQ_MAX_MOVED_B. A kernel that checks the clock counts as a
 * small one, since its waves may all return before they reach the check.
 */
static uint64_t
slice_cost(const struct launch *launch)
{
   const struct devenq_kernel *kernel = launch->entry->kernel;
   const struct devenq_progress *progress = &launch->progress;

   if (!kernel->check && !kernel->max_instructions)
      return 0;
   return (progress->end - progress->next) * progress->group_waves * SMALL_WAVE_B;
}

static unsigned
reporting_MiB(const struct launch *launch)
{
   return uses(launch, DEVENQ_HIDDEN_PRINTF_BUFFER)
             ? MIN2(devenq_output_size_B() >> 20, MAX_REPORTING_MIB)
             : is_tree(launch);
}

static bool
launch_fits(struct devenq_command *command, const struct devenq_batch *batch)
{
   struct launch *launch = (struct launch *)command;
   struct devenq_progress *progress = &launch->progress;
   const struct devenq_kernel_pace pace = devenq_entry_pace(launch->entry);
   const uint64_t groups = devenq_plan_slice(
      progress, devenq_pace_slice_groups(&pace, launch->entry->kernel, progress->group_waves));

   launch->goes_alone = command->wants_timing = devenq_slice_goes_alone(progress);
   command->expected_ns =
      groups ? devenq_pace_expected_ns(&pace, (double)groups * progress->group_waves) : 0;

   return !(launch->goes_alone && batch->has_work) &&
          batch->expected_ns + command->expected_ns <= devenq_batch_ns() &&
          batch->moved_B + slice_cost(launch) <= DEVENQ_MAX_MOVED_B &&
          batch->reporting_MiB + reporting_MiB(launch) <= MAX_REPORTING_MIB;
}

/* A kernel's pipe argument is one end, so a launch that is given a pipe once has only that end.
 * The driver keeps the submissions that have a pipe from overlapping (si_vqueue_use_buffer), so no
 * other queue's launch runs on it meanwhile, and this one may use the short protocol.
 */
static unsigned
take_turn(const struct launch *launch, struct devenq_buffer *pipe)
{
   unsigned count = 0;

   for (unsigned i = 0; i < launch->base.num_buffers; i++)
      count += launch->base.buffers[i] == pipe;
   if (count > 1 || devenq_debug(DEVENQ_DEBUG_SHARED_PIPES))
      return 0;

   return p_atomic_inc_return(&pipe->num_turns) % DEVENQ_PIPE_TURNS + 1;
}

/* Puts the buffers' addresses in the input, and their resources in `resources`. An image's address
 * is that of its record, whose resource goes after the first `count`.
 */
static bool
bind_buffers(struct launch *launch, struct pipe_resource **resources, unsigned *count)
{
   struct devenq_device *dev = launch->code->dev;

   for (unsigned i = 0; i < launch->base.num_buffers; i++) {
      struct devenq_buffer *buffer = launch->base.buffers[i];

      resources[i] = devenq_buffer_acquire(buffer, dev, 0, buffer->size_B,
                                           buffer->is_read_only ? DEVENQ_READ : DEVENQ_READ_WRITE);
      if (!resources[i])
         return false;
      if (i >= launch->num_addresses)
         continue;

      struct pipe_resource *target = resources[i];
      if (buffer->image) {
         target = devenq_image_record(buffer, dev, launch->base.queue->ctx, resources[i]);
         if (!(resources[(*count)++] = target))
            return false;
      }

      /* The input says which end of a pipe this is, whether or not it has an address yet. */
      uint8_t *input = &launch->input[launch->address_offsets[i]];
      const uint64_t address =
         dev->driver->get_address(target) +
         (buffer->is_pipe ? take_turn(launch, buffer) + (*input & DEVENQ_PIPE_WRITE_END)
          : buffer->image ? 0
                          : buffer->offset);
      memcpy(input, &address, sizeof(address));
   }
   return true;
}

/* The same for the hidden arguments. Their resources go after the first `count`. */
static bool
bind_hidden(struct launch *launch, struct pipe_resource **resources, unsigned *count)
{
   const struct pipe_device_enqueue *driver = launch->code->dev->driver;
   uint64_t hidden[DEVENQ_NUM_HIDDEN_ARGS] = {0};

   if (uses(launch, DEVENQ_HIDDEN_GLOBALS)) {
      resources[(*count)++] = launch->code->globals;
      hidden[DEVENQ_HIDDEN_GLOBALS] = driver->get_address(launch->code->globals);
   }

   if (uses(launch, DEVENQ_HIDDEN_PRINTF_BUFFER)) {
      if (!launch->printf_buffer &&
          !(launch->printf_buffer = devenq_output_create(launch->base.queue->ctx)))
         return false;
      resources[(*count)++] = launch->printf_buffer;
      hidden[DEVENQ_HIDDEN_PRINTF_BUFFER] = driver->get_address(launch->printf_buffer);
   }

   if (is_tree(launch) &&
       !devenq_tree_begin(&launch->tree, launch->code, launch->base.queue->ctx, hidden))
      return false;

   memcpy(&launch->input[launch->hidden_offset], hidden, sizeof(hidden));
   return true;
}

static void
begin_watch(struct launch *launch)
{
   const struct devenq_code *code = launch->code;

   /* The arguments that have an address are in the same order as `address_offsets`. */
   struct devenq_watched_arg *arg = launch->watched_args;
   for (unsigned i = 0; i < launch->num_addresses; i++, arg++) {
      while (!arg->address)
         arg++;
      memcpy(&arg->address, &launch->input[launch->address_offsets[i]], sizeof(arg->address));
   }

   launch->watched_number = devenq_watcher()->begin_launch(
      code->watched, launch->entry - code->entries, launch->watched_args,
      code->globals ? code->dev->driver->get_address(code->globals) : 0);
   memcpy(&launch->input[launch->input_B - sizeof(uint32_t)], &launch->watched_number,
          sizeof(uint32_t));
}

static void
end_watch(struct launch *launch, bool has_run)
{
   if (launch->watched_number)
      devenq_watcher()->end_launch(launch->watched_number, has_run);
   launch->watched_number = 0;
}

/* Later slices keep what this has found, as the children of a tree do. */
static cl_int
bind(struct launch *launch)
{
   launch->num_resources = launch->base.num_buffers;

   if (!bind_buffers(launch, launch->resources, &launch->num_resources))
      return CL_MEM_OBJECT_ALLOCATION_FAILURE;
   if (launch->entry->kernel->hidden &&
       !bind_hidden(launch, launch->resources, &launch->num_resources))
      return CL_OUT_OF_RESOURCES;
   if (devenq_watcher())
      begin_watch(launch);

   launch->all_resources = launch->base.svm
                              ? devenq_svm_bind(&launch->svm, launch->base.svm, launch->code->dev,
                                                launch->resources, &launch->num_resources)
                              : launch->resources;
   return launch->all_resources ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

/* A slice is at most the rest of a row, the rest of a plane, whole planes, whole rows and the start
 * of a row.
 */
#define MAX_BOXES 5

static unsigned
find_boxes(const struct devenq_progress *progress, const uint64_t groups[3],
           struct pipe_group_box *boxes)
{
   unsigned count = 0;

   for (uint64_t at = progress->next; at < progress->end; count++) {
      const struct devenq_box box = devenq_box_at(groups, at, progress->end - at);

      assert(count < MAX_BOXES);
      for (unsigned i = 0; i < 3; i++) {
         boxes[count].start[i] = box.start[i];
         boxes[count].size[i] = box.size[i];
      }
      at += devenq_box_volume(&box);
   }
   return count;
}

/* Returns false if memory is short. */
static bool
record_slice(struct launch *launch, struct devenq_batch *batch)
{
   const struct devenq_kernel *kernel = launch->entry->kernel;
   const struct devenq_range *range = &launch->range;
   struct pipe_group_box boxes[MAX_BOXES];
   struct pipe_clock_check check;
   uint64_t groups[3];

   if (kernel->check
          ? !devenq_describe_check(&launch->base, batch, &launch->progress, &check)
          : !devenq_spend(&launch->base, batch,
                          kernel->max_instructions ? slice_cost(launch) : DEVENQ_ANY_COST))
      return false;
   if (kernel->check)
      batch->moved_B += slice_cost(launch);

   struct pipe_grid_info grid = {
      .pc = kernel->code_offset,
      .input = launch->input,
      .variable_shared_mem = launch->variable_local_B,
   };
   count_groups(range, groups);
   for (unsigned i = 0; i < 3; i++) {
      grid.block[i] = range->local_size[i];
      grid.grid[i] = groups[i];
      grid.last_block[i] = range->global_size[i] % range->local_size[i];
   }

   const struct pipe_native_launch native = {
      .program = launch->code->native,
      .grid = &grid,
      .input_B = launch->input_B,
      .buffers = launch->all_resources,
      .num_buffers = launch->num_resources,
      .boxes = boxes,
      .num_boxes = find_boxes(&launch->progress, groups, boxes),
      .check = kernel->check ? &check : NULL,
      .tree = launch->tree.driver,
      .has_begun = launch->base.is_resumed,
   };
   return launch->code->dev->driver->launch_grid(batch->queue->ctx, &native);
}

static cl_int
launch_record(struct devenq_command *command, struct devenq_batch *batch)
{
   struct launch *launch = (struct launch *)command;
   const bool has_groups = launch->progress.next < launch->progress.end;
   const cl_int status = command->is_resumed ? CL_SUCCESS : bind(launch);

   if (status != CL_SUCCESS)
      return status;
   if (has_groups && !record_slice(launch, batch))
      return CL_OUT_OF_RESOURCES;

   batch->expected_ns += command->expected_ns;
   batch->reporting_MiB += reporting_MiB(launch);

   /* A tree that has yielded once will probably do so again, and skip what is behind it. */
   if (launch->goes_alone || !has_groups)
      batch->is_full = batch->may_go_on = true;

   if (is_tree(launch) && reaches_end(launch)) {
      if (has_groups)
         devenq_record_stamp(command, DEVENQ_STAMP_END);
      launch->code->dev->driver->record_tree(batch->queue->ctx, launch->tree.driver);
      batch->is_full |= launch->tree.in_safe_mode;
      batch->has_tree = batch->may_go_on = batch->may_be_long = true;
   }
   return CL_SUCCESS;
}

/* Returns whether a work-item has trapped. */
static bool
take_output(struct launch *launch)
{
   return launch->printf_buffer && devenq_output_take(launch->printf_buffer, launch->base.queue,
                                                      launch->entry, &launch->has_overflowed);
}

static void
end_slice(struct launch *launch, double slowness)
{
   struct devenq_progress *progress = &launch->progress;
   const uint64_t first = progress->next;
   const bool was_cut = devenq_end_slice(&launch->base, progress);
   const struct devenq_timing timing = {
      .ns = MAX2(launch->base.expected_ns * slowness + 1, was_cut ? devenq_batch_ns() : 0),
      .groups = progress->next - first,
      .group_waves = progress->group_waves,
      .filled_job = was_cut || !reaches_end(launch),
      .has_descendants = is_tree(launch) && progress->next == progress->num_groups,
   };

   if (timing.groups && (slowness || was_cut))
      devenq_entry_learn(launch->entry, &timing);
}

static cl_int
launch_retire(struct devenq_command *command, double slowness)
{
   struct launch *launch = (struct launch *)command;

   end_slice(launch, slowness);

   /* After every submission, so that a long launch neither fills the buffer nor stays silent. */
   const bool has_trapped = take_output(launch);
   const cl_int status = launch->progress.next < launch->progress.num_groups ? DEVENQ_AGAIN
                         : is_tree(launch) ? devenq_tree_retire(&launch->tree, command->queue)
                                           : CL_COMPLETE;

   if (!has_trapped)
      return status;

   /* A launch that has more to do stops here, but what the GPU skipped behind it must still run. */
   command->error = CL_OUT_OF_RESOURCES;
   return status == DEVENQ_AGAIN ? status : command->error;
}

static void
launch_salvage(struct devenq_command *command)
{
   struct launch *launch = (struct launch *)command;

   take_output(launch);
   if (is_tree(launch))
      devenq_tree_salvage(&launch->tree, launch->code->dev);
}

static void
launch_rewind(struct devenq_command *command)
{
   struct launch *launch = (struct launch *)command;

   end_watch(launch, false);
   devenq_tree_end(&launch->tree, launch->code->dev);
}

static void
launch_finish(struct devenq_command *command)
{
   struct launch *launch = (struct launch *)command;

   end_watch(launch, true);
   devenq_tree_finish(&launch->tree, launch->code->dev);
   devenq_svm_unbind(&launch->svm);
   pipe_resource_reference(&launch->printf_buffer, NULL);
   devenq_code_release(launch->code);
}

/* Returns the offset of the new bytes. Without an input, this only counts them. */
static unsigned
append(struct launch *launch, const void *value, size_t size_B, unsigned align_B)
{
   const unsigned offset = util_align_npot(launch->input_B, align_B);

   if (launch->input && value)
      memcpy(&launch->input[offset], value, size_B);
   launch->input_B = offset + size_B;
   return offset;
}

static cl_int
pack_input(struct launch *launch, const struct devenq_launch_info *info)
{
   const struct devenq_entry *entry = info->entry;
   uint64_t local_end = entry->needs.local_B;

   for (unsigned i = 0; i < entry->kernel->num_args; i++) {
      const struct devenq_argument *arg = &info->args[i];

      if (arg->kind == DEVENQ_ARGUMENT_VALUE) {
         append(launch, arg->value, arg->size_B, entry->kernel->args[i].align_B);
      } else if (arg->kind == DEVENQ_ARGUMENT_POINTER) {
         append(launch, &(uint64_t){(uintptr_t)arg->value}, sizeof(uint64_t), sizeof(uint64_t));
      } else if (arg->kind == DEVENQ_ARGUMENT_SAMPLER) {
         append(launch, &arg->sampler, sizeof(arg->sampler), sizeof(arg->sampler));
      } else if (arg->kind == DEVENQ_ARGUMENT_LOCAL) {
         const uint32_t offset = devenq_place_local(&local_end, arg->size_B);
         append(launch, &offset, sizeof(offset), sizeof(offset));
      } else if (arg->kind == DEVENQ_ARGUMENT_QUEUE) {
         const uint64_t handle = devenq_device_queue_handle(arg->queue, entry->code->dev);
         if (!handle)
            return CL_INVALID_DEVICE_QUEUE;
         append(launch, &handle, sizeof(handle), sizeof(handle));
      } else {
         const bool writes_pipe =
            entry->kernel->args[i].access_qualifier == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
         const uint64_t end = writes_pipe ? DEVENQ_PIPE_WRITE_END : 0;
         const unsigned offset = append(launch, &end, sizeof(end), sizeof(end));
         if (launch->input && arg->buffer) {
            launch->address_offsets[launch->num_addresses++] = offset;
            devenq_command_hold(&launch->base, arg->buffer);
         }
      }
   }

   if (entry->kernel->hidden)
      launch->hidden_offset = append(launch, NULL, sizeof(struct devenq_hidden), sizeof(uint64_t));

   const struct devenq_dispatch_offset offset = {
      info->dims,
      {launch->range.offset[0], launch->range.offset[1], launch->range.offset[2]},
   };
   append(launch, &offset, sizeof(offset), sizeof(uint32_t));
   if (devenq_watcher())
      append(launch, NULL, sizeof(launch->watched_number), sizeof(uint32_t));

   if (entry->kernel->check == DEVENQ_CHECK_GROUP)
      local_end = MAX2(local_end, sizeof(uint32_t));

   /* The driver rounds the kernel's own up to 512 bytes, and adds this to that. */
   launch->variable_local_B = local_end - MIN2(align(entry->needs.local_B, 512), local_end);
   return local_end <= entry->code->dev->max_local_B ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

/* No GPU could run more groups than can be counted, in any span of time. */
static cl_int
begin_progress(struct launch *launch, const struct devenq_entry *entry)
{
   const uint32_t *local = launch->range.local_size;
   uint64_t groups[3];

   count_groups(&launch->range, groups);
   launch->progress.group_waves =
      DIV_ROUND_UP(local[0] * local[1] * local[2], entry->needs.wave_size);
   return __builtin_mul_overflow(groups[0] * groups[1], groups[2], &launch->progress.num_groups)
             ? CL_OUT_OF_RESOURCES
             : CL_SUCCESS;
}

static cl_int
create_launch(const struct devenq_launch_info *info, const struct util_dynarray *allocations,
              struct devenq_command **command)
{
   static const struct devenq_command_kind kind = {
      .fits = launch_fits,
      .record = launch_record,
      .retire = launch_retire,
      .salvage = launch_salvage,
      .rewind = launch_rewind,
      .finish = launch_finish,
   };

   struct launch measured = {0};
   cl_int status = devenq_range_init(&measured.range, info);

   if (status == CL_SUCCESS && measured.range.is_empty)
      return (*command = devenq_marker()) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
   if (status == CL_SUCCESS)
      status = begin_progress(&measured, info->entry);
   if (status == CL_SUCCESS)
      status = pack_input(&measured, info);
   if (status != CL_SUCCESS)
      return status;
   if (devenq_has_forked() || !devenq_code_upload(info->entry->code))
      return CL_OUT_OF_RESOURCES;

   /* One allocation holds the launch, its arrays and its input. */
   const unsigned num_args = info->entry->kernel->num_args;
   const unsigned num_buffers = num_args + util_dynarray_num_elements(allocations, void *);
   const size_t resources_B = (num_buffers + num_args + DEVENQ_NUM_HIDDEN_ARGS) * sizeof(void *);
   const size_t watched_B = devenq_watcher() ? num_args * sizeof(struct devenq_watched_arg) : 0;
   const size_t offsets_B = num_args * sizeof(uint32_t);
   struct launch *launch = devenq_command_create(
      &kind, sizeof(*launch) + resources_B + watched_B + offsets_B + measured.input_B, num_buffers);
   if (!launch)
      return CL_OUT_OF_HOST_MEMORY;

   launch->resources = (struct pipe_resource **)(launch + 1);
   launch->watched_args = (struct devenq_watched_arg *)((uint8_t *)launch->resources + resources_B);
   launch->address_offsets = (uint32_t *)((uint8_t *)launch->watched_args + watched_B);
   launch->input = (uint8_t *)launch->address_offsets + offsets_B;
   launch->base.svm = info->svm;
   launch->entry = info->entry;
   launch->code = info->entry->code;
   launch->range = measured.range;
   launch->progress = measured.progress;
   p_atomic_inc(&launch->code->reference.count);
   pack_input(launch, info);
   for (unsigned i = 0; watched_B && i < num_args; i++)
      launch->watched_args[i] = devenq_describe_arg(&info->args[i]);
   util_dynarray_foreach (allocations, struct devenq_buffer *, allocation)
      devenq_command_hold(&launch->base, *allocation);

   if (uses(launch, DEVENQ_HIDDEN_TREE))
      status = devenq_tree_init(&launch->tree, info);
   if (status != CL_SUCCESS) {
      devenq_command_release(&launch->base);
      return status;
   }

   launch->base.may_fail = is_tree(launch) || uses(launch, DEVENQ_HIDDEN_PRINTF_BUFFER);
   *command = &launch->base;
   return CL_SUCCESS;
}

cl_int
devenq_launch(const struct devenq_launch_info *info, struct devenq_command **command)
{
   struct util_dynarray allocations;
   util_dynarray_init(&allocations, NULL);

   const cl_int status = !info->svm || devenq_svm_collect(info, &allocations)
                            ? create_launch(info, &allocations, command)
                            : CL_OUT_OF_HOST_MEMORY;

   util_dynarray_foreach (&allocations, struct devenq_buffer *, allocation)
      devenq_buffer_release(*allocation);
   util_dynarray_fini(&allocations);
   return status;
}
