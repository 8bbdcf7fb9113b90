/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel launched from the host: its arguments, its result and its time. */

#include "util/u_inlines.h"

#include "amd/devlib/abi/arguments.h"
#include "amd/devlib/abi/pipe.h"

#include "image.h"
#include "output.h"
#include "range.h"
#include "svm.h"
#include "tree.h"

/* How long the launches of one submission may be expected to take. The kernel driver resets
 * the GPU after 2 s, and a kernel's time can change with its arguments.
 */
#define BATCH_NS 100000000

/* Launches in one submission that hold a tree or a printf buffer until it ends. */
#define MAX_REPORTING 32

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

   uint64_t expected_ns;
   struct pipe_resource *printf_buffer;
   struct devenq_host_tree tree;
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

static double
count_items(const struct launch *launch)
{
   const uint32_t *size = launch->range.global_size;
   return (double)size[0] * size[1] * size[2];
}

/* A kernel that has never been timed could take any time, so it goes alone. */
static bool
launch_fits(struct devenq_command *command, const struct devenq_batch *batch)
{
   struct launch *launch = (struct launch *)command;
   const double ns = devenq_entry_expected_ns(launch->entry, count_items(launch));

   launch->expected_ns = ns ? MIN2(ns, BATCH_NS) : BATCH_NS;
   return batch->expected_ns + launch->expected_ns <= BATCH_NS &&
          batch->num_reporting + command->may_fail <= MAX_REPORTING;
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

static cl_int
record_root(struct launch *launch)
{
   const struct devenq_range *range = &launch->range;
   struct pipe_resource **resources = launch->resources;
   unsigned num_resources = launch->base.num_buffers;

   if (!bind_buffers(launch, resources, &num_resources))
      return CL_MEM_OBJECT_ALLOCATION_FAILURE;
   if (launch->entry->kernel->hidden && !bind_hidden(launch, resources, &num_resources))
      return CL_OUT_OF_RESOURCES;
   if (launch->base.svm &&
       !(resources = devenq_svm_bind(&launch->svm, launch->base.svm, launch->code->dev, resources,
                                     &num_resources)))
      return CL_OUT_OF_HOST_MEMORY;

   struct pipe_grid_info grid = {
      .pc = launch->entry->kernel->code_offset,
      .input = launch->input,
      .variable_shared_mem = launch->variable_local_B,
   };
   for (unsigned i = 0; i < 3; i++) {
      grid.block[i] = range->local_size[i];
      grid.grid[i] = DIV_ROUND_UP((uint64_t)range->global_size[i], range->local_size[i]);
      grid.last_block[i] = range->global_size[i] % range->local_size[i];
   }

   const struct pipe_native_launch native = {
      .program = launch->code->native,
      .grid = &grid,
      .input_B = launch->input_B,
      .buffers = resources,
      .num_buffers = num_resources,
      .tree = launch->tree.driver,
   };
   return launch->code->dev->driver->launch_grid(launch->base.queue->ctx, &native)
             ? CL_SUCCESS
             : CL_OUT_OF_RESOURCES;
}

static cl_int
launch_record(struct devenq_command *command, struct devenq_batch *batch)
{
   struct launch *launch = (struct launch *)command;

   if (command->is_resumed) {
      /* A tree that has yielded once will probably do so again, and skip what is behind it. */
      batch->is_full = true;
   } else {
      const cl_int status = record_root(launch);
      if (status != CL_SUCCESS)
         return status;

      batch->expected_ns += launch->expected_ns;
      batch->num_reporting += command->may_fail;
      if (is_tree(launch))
         devenq_record_stamp(command, DEVENQ_STAMP_END);
   }

   if (is_tree(launch)) {
      launch->code->dev->driver->record_tree(batch->queue->ctx, launch->tree.driver);
      batch->has_tree = batch->may_go_on = true;
   }
   return CL_SUCCESS;
}

/* Returns whether a work-item has trapped. */
static bool
take_output(struct launch *launch)
{
   return launch->printf_buffer &&
          devenq_output_take(launch->printf_buffer, launch->base.queue, launch->entry);
}

static cl_int
launch_retire(struct devenq_command *command, double slowness)
{
   struct launch *launch = (struct launch *)command;

   if (slowness) {
      const struct devenq_timing timing = {launch->expected_ns * slowness + 1, count_items(launch)};
      devenq_entry_set_timing(launch->entry, timing);
   }

   /* At every yield, so that a long tree neither fills the buffer nor stays silent. */
   const bool has_trapped = take_output(launch);
   const cl_int status =
      is_tree(launch) ? devenq_tree_retire(&launch->tree, command->queue) : CL_COMPLETE;

   if (!has_trapped)
      return status;

   /* A tree that has yielded stops here, but what the GPU skipped behind it must still run. */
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
   devenq_tree_end(&launch->tree, launch->code->dev);
}

static void
launch_finish(struct devenq_command *command)
{
   struct launch *launch = (struct launch *)command;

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

   /* The driver rounds the kernel's own up to 512 bytes, and adds this to that. */
   launch->variable_local_B = local_end - MIN2(align(entry->needs.local_B, 512), local_end);
   return local_end <= entry->code->dev->max_local_B ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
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
      status = pack_input(&measured, info);
   if (status != CL_SUCCESS)
      return status;
   if (devenq_has_forked() || !devenq_code_upload(info->entry->code))
      return CL_OUT_OF_RESOURCES;

   /* One allocation holds the launch, its two arrays and its input. */
   const unsigned num_args = info->entry->kernel->num_args;
   const unsigned num_buffers = num_args + util_dynarray_num_elements(allocations, void *);
   const size_t resources_B = (num_buffers + num_args + DEVENQ_NUM_HIDDEN_ARGS) * sizeof(void *);
   const size_t offsets_B = num_args * sizeof(uint32_t);
   struct launch *launch = devenq_command_create(
      &kind, sizeof(*launch) + resources_B + offsets_B + measured.input_B, num_buffers);
   if (!launch)
      return CL_OUT_OF_HOST_MEMORY;

   launch->resources = (struct pipe_resource **)(launch + 1);
   launch->address_offsets = (uint32_t *)((uint8_t *)launch->resources + resources_B);
   launch->input = (uint8_t *)launch->address_offsets + offsets_B;
   launch->base.svm = info->svm;
   launch->entry = info->entry;
   launch->code = info->entry->code;
   launch->range = measured.range;
   p_atomic_inc(&launch->code->reference.count);
   pack_input(launch, info);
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
