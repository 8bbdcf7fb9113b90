/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Khronos's C++ bindings make a device queue and a pipe, and pass both to kernels. */

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300

#include <CL/opencl.hpp>
#include <iostream>

static const char source[] = R"(
   kernel void produce(queue_t q, write_only pipe int p)
   {
      enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(100), ^{
         int value = get_global_id(0) + (q == get_default_queue());
         write_pipe(p, &value);
      });
   }

   kernel void consume(read_only pipe int p, global int *sum)
   {
      int value;
      if (read_pipe(p, &value) == 0)
         atomic_add(sum, value);
   }
)";

int
main()
try {
   const cl::Context context = cl::Context::getDefault();
   const cl::Device device = cl::Device::getDefault();
   const cl::DeviceCommandQueue queue(context, device, 32768);
   const cl::Pipe pipe(sizeof(cl_int), 100);
   const cl::Program program(source, true);
   std::vector<cl_int> sum = {0};
   const cl::Buffer buffer(sum.begin(), sum.end(), false);

   cl::DeviceCommandQueue::updateDefault(context, device, queue);
   cl::KernelFunctor<cl::DeviceCommandQueue, cl::Pipe>(program, "produce")(
      cl::EnqueueArgs(cl::NDRange(1)), queue, pipe);
   cl::KernelFunctor<cl::Pipe, cl::Buffer>(program, "consume")(cl::EnqueueArgs(cl::NDRange(128)),
                                                               pipe, buffer);
   cl::copy(buffer, sum.begin(), sum.end());

   std::cout << queue.getInfo<CL_QUEUE_SIZE>() << " " << pipe.getInfo<CL_PIPE_MAX_PACKETS>() << " "
             << sum[0] << "\n";
} catch (const std::exception &error) {
   std::cerr << error.what() << "\n";
   return EXIT_FAILURE;
}
