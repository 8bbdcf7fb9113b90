#!/usr/bin/python3
# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Finds primes with PyOpenCL, a device queue and a pipe.

Each work-item of the host's launch enqueues a kernel for a stretch of numbers. Those
send their primes down a pipe, and a second launch gathers them.
"""

import argparse

import numpy as np
import pyopencl as cl

STRETCH = 256

KERNELS = """
bool is_prime(uint n)
{
   for (uint d = 2; d * d <= n; d++) {
      if (n % d == 0)
         return false;
   }
   return n >= 2;
}

kernel void search(uint limit, uint stretch, write_only pipe uint primes)
{
   const uint first = get_global_id(0) * stretch;

   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT,
                  ndrange_1D(min(stretch, limit - first)), ^{
      const uint n = first + get_global_id(0);
      if (is_prime(n))
         write_pipe(primes, &n);
   });
}

kernel void gather(read_only pipe uint primes, global uint *found)
{
   read_pipe(primes, &found[get_global_id(0)]);
}
"""


def find_device() -> cl.Device:
    for platform in cl.get_platforms():
        for device in platform.get_devices():
            if not device.version.startswith("OpenCL 1.") and device.max_on_device_queues:
                return device
    raise SystemExit("no OpenCL device has device queues; try devenq-run")


def primes_below(limit: int) -> list[int]:
    context = cl.Context([find_device()])
    queue = cl.CommandQueue(context)
    flags = cl.command_queue_properties
    on_device = flags.ON_DEVICE | flags.ON_DEVICE_DEFAULT | flags.OUT_OF_ORDER_EXEC_MODE_ENABLE
    device_queue = cl.CommandQueue(context, properties=on_device)

    found = np.zeros(limit // 2 + 1, np.uint32)
    pipe = cl.Pipe(context, cl.mem_flags.READ_WRITE, found.itemsize, found.size, ())
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=found)
    program = cl.Program(context, KERNELS).build(["-cl-std=CL2.0"])

    stretches = (limit + STRETCH - 1) // STRETCH
    program.search(queue, (stretches,), None, np.uint32(limit), np.uint32(STRETCH), pipe)
    program.gather(queue, found.shape, None, pipe, buffer)
    cl.enqueue_copy(queue, found, buffer)

    # The device queue had to live until here.
    del device_queue
    return sorted(int(n) for n in found if n)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("limit", type=int, nargs="?", default=10000, help="from 3 to 200000")
    limit = parser.parse_args().limit
    if not 3 <= limit <= 200000:
        parser.error("the limit must be from 3 to 200000")

    primes = primes_below(limit)
    print(f"There are {len(primes)} primes below {limit}, and the largest is {primes[-1]}.")


if __name__ == "__main__":
    main()
