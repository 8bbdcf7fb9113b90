# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""usage: run_modules.py ASSEMBLER [FILE...]

Builds and runs modules, and checks what their comments say. shorthand.py describes the files.
"""

import ctypes
import math
import os
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
import pyopencl as cl
from shorthand import SLOT_BYTES, Module, Slot, evaluate, read_modules, to_array

# This tells one function from another. tests/devlib measures their accuracy.
TOLERANCE = 4e-3

# PyOpenCL has no name for this.
CL_DEPTH = 0x10BD

CONTEXT = cl.Context(cl.get_platforms()[0].get_devices()[:1])
QUEUE = cl.CommandQueue(CONTEXT)
PROPERTIES = cl.command_queue_properties
DEVICE_QUEUE = cl.CommandQueue(
    CONTEXT,
    properties=[
        cl.queue_properties.PROPERTIES,
        PROPERTIES.ON_DEVICE
        | PROPERTIES.ON_DEVICE_DEFAULT
        | PROPERTIES.OUT_OF_ORDER_EXEC_MODE_ENABLE
        | PROPERTIES.PROFILING_ENABLE,
    ],
)
WAVE_SIZE = CONTEXT.devices[0].preferred_work_group_size_multiple


def buffer(values: Any, dtype: str = "u4") -> Any:
    flags = cl.mem_flags.COPY_HOST_PTR
    return cl.Buffer(CONTEXT, flags, hostbuf=numpy.array(values, dtype))


def image(kind: str, order: str, channel: str, *size: int) -> Any:
    """An image of 32-bit channels, which count up from 0. PyOpenCL cannot make every type."""
    count = math.prod(size) * (1 if order == "DEPTH" else len(order))
    values = numpy.arange(count, dtype="f4" if channel == "FLOAT" else "u4")
    order_code = CL_DEPTH if order == "DEPTH" else getattr(cl.channel_order, order)
    layout = struct.pack("II", order_code, getattr(cl.channel_type, channel))

    store = buffer(values, values.dtype) if "BUFFER" in kind else None
    extent, layers = (size[:-1], size[-1]) if "ARRAY" in kind else (size, 0)
    fields = [getattr(cl.mem_object_type, f"IMAGE{kind}"), *(*extent, 0, 0)[:3], layers]
    descriptor = struct.pack("I4N2N2IP", *fields, 0, 0, 0, 0, store.int_ptr if store else 0)

    create = ctypes.CDLL("libOpenCL.so.1").clCreateImage
    create.restype = ctypes.c_void_p
    flags, host = (0, None) if store else (cl.mem_flags.COPY_HOST_PTR, values.tobytes())
    context = ctypes.c_void_p(CONTEXT.int_ptr)
    handle = create(context, ctypes.c_uint64(flags), layout, descriptor, host, None)
    return cl.MemoryObject.from_int_ptr(handle, False)


def make_arguments(module: Module) -> list[Any]:
    names: dict[str, Any] = {
        "array": numpy.array,
        "buffer": buffer,
        "image": image,
        "local": cl.LocalMemory,
        "pipe": lambda packet_bytes, packets: cl.Pipe(CONTEXT, 0, packet_bytes, packets, ()),
        "queue": DEVICE_QUEUE,
        "sampler": cl.Sampler(CONTEXT, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST),
    }
    for name, expression in module.arguments.items():
        names[name] = evaluate(expression, **names)
    return [names[name] for name in module.arguments]


def ballot(votes: Iterator[bool]) -> list[int]:
    mask = sum(vote << lane for lane, vote in enumerate(votes))
    return [mask >> 32 * word for word in range(4)]


def compare(slot: Slot, memory: Any, value: Any) -> str:
    """Says how a result is wrong, if it is."""
    wanted = to_array(slot.type, value)
    found = memory[: wanted.nbytes].view(wanted.dtype)
    if slot.is_exact:
        is_right = found.tobytes() == wanted.tobytes()
    else:
        is_right = numpy.allclose(found, wanted, TOLERANCE, 0, equal_nan=True)
    return "" if is_right else f"{slot.line}\n    gave {found}, not {wanted}"


def launch(launches: list[list[Any]], program: Any, arguments: list[Any]) -> str:
    """Returns what the kernels printed."""
    with tempfile.TemporaryFile("w+") as output:
        sys.stdout.flush()
        saved = os.dup(1)
        os.dup2(output.fileno(), 1)
        try:
            for name, size, group in launches:
                kernel = cl.Kernel(program, name)
                for index in range(kernel.num_args):
                    kernel.set_arg(index, arguments[index])
                cl.enqueue_nd_range_kernel(QUEUE, kernel, size, group).wait()
        finally:
            os.dup2(saved, 1)
        output.seek(0)
        return output.read()


def run(module: Module, program: Any) -> Iterator[str]:
    """Yields what is wrong."""
    launches: list[list[Any]] = [
        [name, *(tuple(map(int, size.split("x"))) for size in sizes)]
        for name, *sizes in map(str.split, module.directives("launch") or ["run 1 1"])
    ]
    items, group = (math.prod(size) for size in launches[0][1:])

    def value_of(slot: Slot, i: int) -> Any:
        first = i - i % group % WAVE_SIZE
        lanes = range(first, min(first + WAVE_SIZE, i - i % group + group))
        return evaluate(slot.expression, i=i, w=WAVE_SIZE, lanes=lanes, ballot=ballot)

    slots = max(len(module.inputs), len(module.checks), 1)
    memory = numpy.full((items, slots, SLOT_BYTES), 0xA5, "u1")
    data = numpy.arange(100, 164, dtype="u4")
    outputs, words = buffer(memory, "u1"), buffer(data)
    for i in range(items):
        for number, slot in enumerate(module.inputs):
            value = to_array(slot.type, value_of(slot, i)).view("u1")
            memory[i, number, : len(value)] = value

    fixed = [words, buffer(memory, "u1"), outputs, numpy.uint64(slots * SLOT_BYTES)]
    printed = launch(launches, program, fixed + make_arguments(module))
    cl.enqueue_copy(QUEUE, memory, outputs)
    cl.enqueue_copy(QUEUE, data, words)

    for number, slot in enumerate(module.checks):
        values = ((i, value_of(slot, i)) for i in range(items))
        faults = ((i, compare(slot, memory[i, number], v)) for i, v in values if v is not None)
        yield from [f"{fault} in work-item {i}" for i, fault in faults if fault][:1]
    for condition in module.directives("after"):
        if not evaluate(condition, data=data.tolist(), w=WAVE_SIZE):
            yield f"not {condition}, where data is {data.tolist()}"
    if printed.splitlines() != module.directives("prints"):
        yield f"it printed {printed!r}"


def check(module: Module, assembler: Path) -> list[str]:
    reasons = module.directives("fails")
    binary = module.assemble(assembler)
    if not binary:
        return []

    os.environ["DEVENQ_BUILD_MIB"] = [*module.directives("memory"), "4096"][0]
    program = cl.Program(CONTEXT, binary)
    try:
        program.build()
    except cl.Error as error:
        return [] if reasons and all(each in str(error) for each in reasons) else [str(error)]
    return ["the build succeeded"] if reasons else list(run(module, program))


def main() -> int:
    modules = list(read_modules([Path(name) for name in sys.argv[2:]]))
    failed = 0
    for module in modules:
        faults = check(module, Path(sys.argv[1]))
        failed += bool(faults)
        for fault in faults:
            print(f"{module.name}: {fault}", flush=True)

    print(f"{len(modules) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
