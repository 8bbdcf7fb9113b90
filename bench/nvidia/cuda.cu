/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* device.h on CUDA. It sets a tree up as radeonsi's vqueue does, and follows the
 * root kernel with the resident one. A cost is the time between two CUDA events,
 * which includes all that the host does between them.
 */

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "abi/pipe.h"
#include "check.h"
#include "resident.h"

unsigned device_runs = 11;

namespace {

struct kernel {
   cudaKernel_t handle;
   bool enqueues;
};

cudaLibrary_t library;
std::map<std::string, kernel> kernels;
cudaKernel_t resident_kernel;
int num_multiprocessors;

constexpr size_t STAGING_B = 64;
void *staging;

resident *initial; /* in pinned memory */
resident *on_device;
bool tree_ran;

std::map<device_memory, unsigned> last_turns; /* of each pipe */

cudaEvent_t start, end;

uint32_t
exported_number(const std::string &name)
{
   void *address;
   uint32_t value;

   CHECK(cudaLibraryGetGlobal(&address, NULL, library, name.c_str()));
   device_read(address, &value, sizeof(value));
   return value;
}

template <typename T>
uint64_t
new_array(size_t count)
{
   return (uint64_t)device_buffer(count * sizeof(T));
}

void
create_tree(unsigned capacity)
{
   const unsigned blocks = exported_number("devenq_num_blocks");
   const unsigned events = exported_number("devenq_uses_events") ? DEVENQ_MAX_EVENTS : 0;
   const unsigned waits_offset_B =
      sizeof(devenq_wrap) + (exported_number("devenq_payload_B") + 15) / 16 * 16;

   on_device = (resident *)device_buffer(sizeof(resident));
   CHECK(cudaMallocHost(&initial, sizeof(resident)));
   *initial = {};
   initial->first_worker = getenv("BENCH_SCHEDULER_APART") != NULL;

   devenq_tree &t = initial->tree;
   t.hidden.tree = (uint64_t)on_device;
   t.default_queue = t.queues[0].handle = 1;
   t.queues[0].wraps.capacity = capacity;
   t.num_queues = 1;
   t.num_blocks = blocks;
   t.wrap_B = waits_offset_B + (events ? sizeof(devenq_waits) : 0);
   t.waits_offset_B = events ? waits_offset_B : 0;
   t.no_in_place = initial->first_worker;
   t.clock_kHz = 1000000;
   t.budget_ticks = INT64_MAX / 2;
   t.event_pool.capacity = events;

   t.blocks = new_array<devenq_block_limits>(blocks);
   t.report = (uint64_t)&on_device->report;
   t.wraps = new_array<uint8_t>((size_t)capacity * t.wrap_B);
   t.free_wraps = new_array<uint32_t>(capacity);
   t.submitted = new_array<devenq_entry>(capacity);
   t.ready = new_array<devenq_entry>(capacity);
   t.running = new_array<uint64_t>(capacity);
   t.events = new_array<devenq_event>(events);
   t.free_events = new_array<uint32_t>(events);
   t.changed = new_array<uint32_t>(2 * events);
   t.fired = new_array<uint32_t>(events);
   t.batches = new_array<devenq_batch>(DEVENQ_NUM_BUCKETS(blocks));
   t.dispatches = new_array<devenq_dispatch>(DEVENQ_ROUND_DISPATCHES);
}

const kernel &
find_kernel(const std::string &name)
{
   if (!kernels.count(name)) {
      CHECK(cudaLibraryGetKernel(&kernels[name].handle, library, name.c_str()));
      kernels[name].enqueues = exported_number(name + "_enqueues");
   }
   return kernels[name];
}

resident
last_tree()
{
   resident r;

   CHECK(cudaMemcpy(&r, on_device, sizeof(r), cudaMemcpyDeviceToHost));
   if (r.report.state != DEVENQ_STATE_DONE || r.report.error || r.report.num_stuck ||
       r.report.overflow)
      fail("the tree ended with status %d and %u stuck", r.report.error, r.report.num_stuck);
   return r;
}

} // namespace

void
device_open(const char *program, unsigned num_commands)
{
   const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();

   CHECK(cudaDeviceGetAttribute(&num_multiprocessors, cudaDevAttrMultiProcessorCount, 0));
   CHECK(cudaLibraryLoadFromFile(&library, (folder / program).concat(".cubin").c_str(), NULL, NULL,
                                 0, NULL, NULL, 0));
   CHECK(cudaLibraryGetKernel(&resident_kernel, library, "devenq_resident"));
   CHECK(cudaMallocHost(&staging, STAGING_B));
   create_tree(num_commands);
}

device_memory
device_buffer(size_t size_B)
{
   void *buffer;

   CHECK(cudaMalloc(&buffer, size_B));
   device_fill(buffer, 0, size_B);
   return buffer;
}

device_memory
device_pipe(unsigned packet_B, unsigned num_packets)
{
   device_memory pipe = device_buffer(devenq_pipe_size_B(packet_B, num_packets));
   devenq_pipe header = {};

   devenq_pipe_init(&header, packet_B, num_packets);
   device_write(pipe, &header, sizeof(header));
   last_turns[pipe] = 0;
   return pipe;
}

void
device_fill(device_memory buffer, uint8_t byte, size_t size_B)
{
   CHECK(cudaMemset(buffer, byte, size_B));
}

void
device_write(device_memory buffer, const void *data, size_t size_B)
{
   CHECK(cudaMemcpy(buffer, data, size_B, cudaMemcpyHostToDevice));
}

void
device_read(device_memory buffer, void *data, size_t size_B)
{
   /* A small read through pinned memory is the fastest round trip that a host has. */
   if (size_B <= STAGING_B && staging) {
      CHECK(cudaMemcpyAsync(staging, buffer, size_B, cudaMemcpyDeviceToHost));
      CHECK(cudaStreamSynchronize(0));
      memcpy(data, staging, size_B);
   } else {
      CHECK(cudaMemcpy(data, buffer, size_B, cudaMemcpyDeviceToHost));
   }

   if (std::exchange(tree_ran, false))
      last_tree();
}

void
device_launch(const char *name, struct range range, const struct argument *args)
{
   const kernel &k = find_kernel(name);
   std::vector<void *> values;
   std::map<device_memory, std::vector<size_t>> pipe_args;

   for (; args->size_B; args++) {
      device_memory memory = args->size_B == sizeof(memory) ? *(device_memory *)args->value : NULL;

      if (last_turns.count(memory))
         pipe_args[memory].push_back(values.size());
      values.push_back((void *)args->value);
   }

   /* As in the driver, a launch that has only one end of a pipe gets a turn. */
   std::map<device_memory, char *> with_turns;
   for (const auto &[pipe, indices] : pipe_args) {
      if (indices.size() == 1) {
         last_turns[pipe] = last_turns[pipe] % DEVENQ_PIPE_TURNS + 1;
         values[indices[0]] = &(with_turns[pipe] = (char *)pipe + last_turns[pipe]);
      }
   }

   if (k.enqueues) {
      devenq_hidden &hidden = initial->tree.hidden;

      values.insert(values.end(), {&hidden.tree, &hidden.printf_buffer, &hidden.globals});
      initial->tree.serial++;
      CHECK(cudaMemcpyAsync(on_device, initial, sizeof(resident), cudaMemcpyHostToDevice));
   }

   CHECK(cudaLaunchKernel(k.handle, dim3(range.items / range.group_size, range.rows),
                          range.group_size, values.data()));

   if (k.enqueues) {
      void *value = &on_device;
      CHECK(cudaLaunchCooperativeKernel(resident_kernel, num_multiprocessors,
                                        DEVENQ_SCHEDULER_LANES, &value));
      tree_ran = true;
   }
}

void
device_begin(void)
{
   CHECK(cudaDeviceSynchronize());
   if (!start) {
      CHECK(cudaEventCreate(&start));
      CHECK(cudaEventCreate(&end));
   }
   CHECK(cudaEventRecord(start));
}

void
device_end(const char *label)
{
   float ms;

   CHECK(cudaEventRecord(end));
   CHECK(cudaEventSynchronize(end));
   CHECK(cudaEventElapsedTime(&ms, start, end));

   printf("{\"label\": \"%s\", \"us\": %.1f", label, ms * 1000);
   if (std::exchange(tree_ran, false)) {
      const resident r = last_tree();
      printf(", \"rounds\": %u, \"scheduler_cycles\": %lu, \"cycles\": %lu", r.num_rounds,
             r.scheduler_cycles, r.all_cycles);
   }
   printf("}\n");
}
