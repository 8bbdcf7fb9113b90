/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The comparisons that only NVIDIA's GPUs have: CUDA Dynamic Parallelism, and the
 * parts of a pipe's cost.
 *
 * As CUDA's guide advises, independent children go to the fire-and-forget stream,
 * a child that must follow its parent is a tail launch, and the pool of pending
 * launches is made large enough beforehand.
 */

#include <cuda/atomic>

#include "check.h"
#include "peers.h"

void
allow_pending_launches(unsigned num_launches)
{
   CHECK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, num_launches + 2048));
}

namespace {

__global__ void
add_one(int *row)
{
   row[threadIdx.x]++;
}

__global__ void
fan_out(int *data)
{
   add_one<<<1, WIDTH, 0, cudaStreamFireAndForget>>>(data +
                                                     (blockIdx.x * WIDTH + threadIdx.x) * WIDTH);
}

__global__ void
visit_node(int *data, unsigned num_nodes, unsigned node)
{
   const unsigned child = 2 * node + 1 + threadIdx.x;

   data[node * WIDTH + threadIdx.x]++;
   if (threadIdx.x < 2 && child < num_nodes)
      visit_node<<<1, WIDTH, 0, cudaStreamFireAndForget>>>(data, num_nodes, child);
}

__global__ void
visit_link(int *data, unsigned left)
{
   data[threadIdx.x]++;
   if (threadIdx.x == 0 && left > 1)
      visit_link<<<1, WIDTH, 0, cudaStreamTailLaunch>>>(data, left - 1);
}

template <typename Launch>
void
measure(unsigned num_launches, size_t num_ints, int result, Launch launch)
{
   allow_pending_launches(num_launches);
   int *data = (int *)device_buffer(num_ints * sizeof(int));

   for (unsigned run = 0; run < device_runs; run++) {
      device_fill(data, 0, num_ints * sizeof(int));
      device_begin();
      launch(data);
      CHECK(cudaGetLastError());
      device_end("all");
      expect_all(data, num_ints, result);
   }
}

void
run_cdp_fan_out(unsigned size, unsigned)
{
   measure(size, size * WIDTH, 1, [=](int *data) { fan_out<<<size / WIDTH, WIDTH>>>(data); });
}

void
run_cdp_tree(unsigned size, unsigned)
{
   measure(size, size * WIDTH, 1, [=](int *data) { visit_node<<<1, WIDTH>>>(data, size, 0); });
}

void
run_cdp_chain(unsigned size, unsigned)
{
   measure(size, WIDTH, size, [=](int *data) { visit_link<<<1, WIDTH>>>(data, size); });
}

/* What a warp does to a pipe's hottest counter, and nothing else: it adds to one
 * word, after a look at that word or without one.
 */
__global__ void
count_warps(int *counter, int *tickets, bool look)
{
   cuda::atomic_ref<int, cuda::thread_scope_device> word(*counter);

   if (threadIdx.x % warpSize == 0 && (!look || word.load(cuda::memory_order_relaxed) >= 0)) {
      tickets[(blockIdx.x * blockDim.x + threadIdx.x) / warpSize] =
         word.fetch_add(1, cuda::memory_order_relaxed);
   }
}

void
run_one_counter(unsigned size, unsigned look)
{
   int *tickets = (int *)device_buffer(size / 32 * sizeof(int));
   measure(0, 1, size / 32,
           [=](int *counter) { count_warps<<<size / 256, 256>>>(counter, tickets, look); });
}

} // namespace

const struct workload device_workloads[] = {
   {"cdp-fan-out", run_cdp_fan_out},
   {"cdp-tree", run_cdp_tree},
   {"cdp-chain", run_cdp_chain},
   {"cdp-search", run_cdp_search},
   {"cdp-grid-search", run_cdp_grid_search},
   {"cdp-demo", run_cdp_demo},
   {"one-counter", run_one_counter},
   {NULL, NULL},
};
