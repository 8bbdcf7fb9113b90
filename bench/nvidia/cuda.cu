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

#include "abi/layout.h"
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
cudaKernel_t resident_kernel, copy_kernel;
int num_multiprocessors;

constexpr size_t STAGING_B = 64;
void *staging;

resident *initial; /* in pinned memory */
resident *on_device;
size_t initial_B;
constexpr unsigned COPY_LANES = 128;
bool tree_ran;

std::map<device_memory, unsigned> last_turns; /* of each pipe */

cudaEvent_t start, end;

void
read_exported(const std::string &name, void *data, size_t size_B)
{
   void *address;

   CHECK(cudaLibraryGetGlobal(&address, NULL, library, name.c_str()));
   device_read(address, data, size_B);
}

uint32_t
exported_number(const std::string &name)
{
   uint32_t value;

   read_exported(name, &value, sizeof(value));
   return value;
}

/* The resident kernel does not yield, so the store starts as large as the driver's may grow. */
void
create_tree(unsigned queued)
{
   const devenq_tree_shape shape = {exported_number("devenq_num_blocks"),
                                    exported_number("devenq_payload_B"),
                                    exported_number("devenq_uses_events") != 0};
   const devenq_data_layout data = devenq_lay_out_data(shape);
   const unsigned capacity = devenq_greater(devenq_first_capacity(shape, queued),
                                            devenq_capacity_in(shape, DEVENQ_CHEAP_STORE_B));
   const uint64_t store = (uint64_t)device_buffer(devenq_lay_out_store(shape, capacity).size_B);

   std::vector<devenq_block_info> blocks(shape.num_blocks + 1);
   read_exported("devenq_blocks", blocks.data(), blocks.size() * sizeof(blocks[0]));

   constexpr size_t step_B = COPY_LANES * sizeof(uint4);
   initial_B = (sizeof(resident) + data.templates + step_B - 1) / step_B * step_B;
   on_device = (resident *)device_buffer(sizeof(resident) + data.size_B);
   CHECK(cudaMallocHost(&initial, initial_B));
   memset(initial, 0, initial_B);

   devenq_setup &setup =
      devenq_init_tree(initial->tree, (uint64_t)on_device->tree, shape, blocks.data(),
                       devenq_describe_store(shape, capacity, store), queued)
         ->setup;
   setup.default_queue = setup.queues[0] = 1;
   setup.num_queues = 1;
   setup.clock_kHz = 1000000;
   setup.report = (uint64_t)&on_device->report;
   setup.pm4.to_launch.address_lo = (uint64_t)on_device->records;
   setup.pm4.to_launch.address_hi = (uint64_t)on_device->records >> 32;

   /* The last thread block of a round runs the scheduler, so a relay would only add to its work. */
   setup.switches |= getenv("BENCH_DISPATCHES") ? DEVENQ_NO_IN_PLACE : DEVENQ_NO_RELAY;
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

/* Fails unless the last tree ended well, and returns how many rounds it had and what they cost. */
std::pair<uint64_t, uint64_t>
check_last_tree()
{
   alignas(resident) char bytes[sizeof(resident)];
   const resident *r = (const resident *)bytes;

   CHECK(cudaMemcpy(bytes, on_device, sizeof(bytes), cudaMemcpyDeviceToHost));
   if (r->report.outcome != DEVENQ_DONE || r->report.error || r->report.num_stuck ||
       r->report.has_overflowed)
      fail("the tree ended with status %d and %u stuck", r->report.error, r->report.num_stuck);
   return {r->num_rounds, r->scheduler_cycles};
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
   CHECK(cudaLibraryGetKernel(&copy_kernel, library, "devenq_copy_setup"));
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
      check_last_tree();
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
      devenq_hidden &hidden = initial->tree->setup.hidden;

      values.insert(values.end(), {&hidden.tree, &hidden.printf_buffer, &hidden.globals});
      initial->tree->setup.serial++;

      void *copy_args[] = {&on_device, &initial};
      CHECK(cudaLaunchKernel(copy_kernel, initial_B / sizeof(uint4) / COPY_LANES, COPY_LANES,
                             copy_args));
   }

   CHECK(cudaLaunchKernel(k.handle, dim3(range.items / range.group_size, range.rows),
                          range.group_size, values.data()));

   if (k.enqueues) {
      void *value = &on_device;
      CHECK(
         cudaLaunchCooperativeKernel(resident_kernel, num_multiprocessors, RESIDENT_LANES, &value));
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
      const auto [num_rounds, scheduler_cycles] = check_last_tree();
      printf(", \"rounds\": %lu, \"scheduler_cycles\": %lu", num_rounds, scheduler_cycles);
   }
   printf("}\n");
}
