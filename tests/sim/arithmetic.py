# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Runs random OpenCL C expressions on the GPU and on the host, which must agree in every bit.

The host's code comes from the driver's version of clang, unoptimised. So what is tested is the code
that the driver generates, and the simulator's instructions.
"""

import argparse
import ctypes
import itertools
import random
import subprocess
import sys
import tempfile
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

from expressions import PRELUDE, RESULTS, SLOT_B, THREADS, Check, random_inputs

ARGUMENTS = "global char *restrict out, global const char *restrict in"
VARIANTS = ["-cl-std=CL1.2", "-cl-std=CL2.0 -cl-opt-disable"]


def run_on_host(checks: list[str], inputs: bytes, size: int) -> bytes:
    source = f"{PRELUDE}void checks({ARGUMENTS}, int id) {{{''.join(checks)}}}"
    output = ctypes.create_string_buffer(size)
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "host.so")
        command = ["clang-22", "-x", "cl", "-cl-std=CL1.2", "-cl-opt-disable", "-w", "-fPIC"]
        command += ["-shared", "-o", str(library), "-", "-lm"]
        subprocess.run(command, input=source, text=True, check=True)
        function = ctypes.CDLL(str(library)).checks
        for thread in range(THREADS):
            function(output, inputs, thread)
    return output.raw


class Device:
    def __init__(self) -> None:
        self.cl = ctypes.CDLL("libOpenCL.so.1")
        platform, self.device = c_void_p(), c_void_p()
        self.call("GetPlatformIDs", 1, byref(platform), None)
        self.call("GetDeviceIDs", platform, c_uint64(0xFFFFFFFF), 1, byref(self.device), None)
        self.context = self.create("Context", None, 1, byref(self.device), None, None)
        self.queue = self.create("CommandQueue", self.context, self.device, c_uint64(0))

    def call(self, name: str, *arguments: object) -> None:
        if error := getattr(self.cl, "cl" + name)(*arguments):
            sys.exit(f"cl{name} failed with {error}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function = getattr(self.cl, "clCreate" + name)
        function.restype = c_void_p
        return c_void_p(function(*arguments, None) or sys.exit(f"clCreate{name} failed"))

    def run(self, checks: list[str], options: str, inputs: bytes, size: int) -> bytes:
        """Each check has a work-group, and so a basic block, of its own."""
        cases = "".join(f"case {index}: {check} break;" for index, check in enumerate(checks))
        body = f"int id = get_local_id(0); switch (get_group_id(0)) {{{cases}}}"
        source = f"{PRELUDE}kernel void run({ARGUMENTS}) {{{body}}}"

        copy_host_pointer = c_uint64(1 << 5)
        text = c_char_p(source.encode())
        program = self.create("ProgramWithSource", self.context, 1, byref(text), None)
        if self.cl.clBuildProgram(program, 0, None, options.encode(), None, None):
            build_log, log = 0x1183, ctypes.create_string_buffer(1 << 20)
            where = (c_size_t(len(log)), log, None)
            self.call("GetProgramBuildInfo", program, self.device, build_log, *where)
            sys.exit(log.value.decode())
        kernel = self.create("Kernel", program, b"run")

        buffers = [
            self.create("Buffer", self.context, copy_host_pointer, c_size_t(len(data)), data)
            for data in (bytes(size), inputs)
        ]
        for index, buffer in enumerate(buffers):
            self.call("SetKernelArg", kernel, index, c_size_t(ctypes.sizeof(buffer)), byref(buffer))

        output = ctypes.create_string_buffer(size)
        sizes = byref(c_size_t(THREADS * len(checks))), byref(c_size_t(THREADS))
        no_events = (0, None, None)
        self.call("EnqueueNDRangeKernel", self.queue, kernel, 1, None, *sizes, *no_events)
        region = (c_size_t(0), c_size_t(size))
        self.call("EnqueueReadBuffer", self.queue, buffers[0], 1, *region, output, *no_events)

        for buffer in buffers:
            self.call("ReleaseMemObject", buffer)
        self.call("ReleaseKernel", kernel)
        self.call("ReleaseProgram", program)
        return output.raw


def first_difference(check: Check, index: int, actual: bytes, expected: bytes) -> str | None:
    for result, thread in itertools.product(range(len(check.results)), range(THREADS)):
        start = ((index * RESULTS + result) * THREADS + thread) * SLOT_B
        got, wanted = (data[start : start + check.type.size()] for data in (actual, expected))
        if got != wanted:
            where = f"{check.results[result]} in thread {thread}"
            return f"{where}\nGPU:  {got.hex(' ', -4)}\nhost: {wanted.hex(' ', -4)}"
    return None


def count_failures(device: Device, seed: int, count: int) -> int:
    rng = random.Random(seed)
    inputs = random_inputs(rng)
    checks = [Check(rng) for _ in range(count)]
    sources = [check.source(index) for index, check in enumerate(checks)]
    size = count * RESULTS * THREADS * SLOT_B
    expected = run_on_host(sources, inputs, size)

    failures = 0
    for variant in VARIANTS:
        options = f"-w -cl-fp32-correctly-rounded-divide-sqrt {variant}"
        actual = device.run(sources, options, inputs, size)
        for index, check in enumerate(checks):
            if difference := first_difference(check, index, actual, expected):
                print(f"seed {seed}, check {index}, with {options}: {sources[index]}{difference}")
                failures += 1
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument(
        "--checks", type=int, default=60, help="groups of expressions for each seed"
    )
    args = parser.parse_args()

    device = Device()
    failed = sum(count_failures(device, seed, args.checks) for seed in args.seeds)
    print(f"{len(VARIANTS) * args.checks * len(args.seeds) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
