# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Runs random OpenCL C expressions on the GPU and on the host, which must agree in every bit.

The host's code comes from clang, unoptimised. The expressions use no library and nothing that is
undefined, so what is tested is the instructions that LLVM selects for them.
"""

import argparse
import ctypes
import random
import struct
import subprocess
import sys
import tempfile
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

THREADS = 200
SLOT_B = 32  # the room for one value, up to a double4
INPUTS = 3

# OpenCL's own half is an extension that the driver does not have.
HALF = "small_float"
INTEGERS = {"char": 8, "short": 16, "int": 32, "long": 64}
INTEGERS |= {"u" + name: bits for name, bits in INTEGERS.items()}
FLOATS = {HALF: "e", "float": "f", "double": "d"}
SIZES = {name: bits // 8 for name, bits in INTEGERS.items()}
SIZES |= {name: struct.calcsize(code) for name, code in FLOATS.items()}
TYPES = list(SIZES)

PRELUDE = """
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef _Float16 small_float;
typedef small_float small_float2 __attribute__((ext_vector_type(2)));
typedef small_float small_float4 __attribute__((ext_vector_type(4)));
#define VECTORS(T) typedef T T##1 __attribute__((ext_vector_type(1)));
#define TO(T, x) __builtin_convertvector(x, T)
#define EACH(name, ...) __builtin_elementwise_##name(__VA_ARGS__)
""" + "".join(f"VECTORS({name})\n" for name in TYPES)


class Generator:
    """Writes the statements of one check, in vectors of one length."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.length = rng.choice([1, 1, 2, 4])
        self.lines: list[str] = []

    def define(self, kind: str, expression: str) -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(f"{kind}{self.length} {name} = {expression};")
        return name

    def constant(self, kind: str) -> str:
        constants = [1, 2, 4, 7, 8, 16, 24, 64, 127, 255, -1, -16, 1000, 65535]
        return f"({kind}{self.length})({kind}){self.rng.choice(constants)}"

    def load(self, kind: str) -> str:
        # The inputs of thread 0 are the same for a whole wave, and so go to the scalar unit.
        thread = self.rng.choice(["id", "id", "0"])
        slot = TYPES.index(kind) * INPUTS + self.rng.randrange(INPUTS)
        return f"*(global {kind}{self.length} *)(in + ({slot * THREADS} + {thread}) * {SLOT_B})"

    def integer_forms(self, kind: str) -> list[str]:
        bits, vector = INTEGERS[kind], f"{kind}{self.length}"
        unsigned = "u" + vector.removeprefix("u")
        amount = f"({{b}} & ({kind}){bits - 1})"

        def wrapping(form: str) -> str:
            cast = form.format(**{name: f"TO({unsigned}, {{{name}}})" for name in "abc"})
            return f"TO({vector}, {cast})"

        # LLVM 19 narrows an unsigned division whose dividend is known to start with ones.
        dividend = f"({{a}} ^ {self.load(kind)})"
        divisor = f"(({{b}} & ({kind}){(1 << self.rng.choice([6, bits - 1])) - 1}) | ({kind})1)"
        return [
            *map(wrapping, ["{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} * {b} + {c}"]),
            *map(wrapping, ["{a} + {b} + {c}", "({a} ^ {b}) + {c}"]),
            wrapping(f"{{a}} << ({{b}} & (u{kind.removeprefix('u')}){bits - 1})"),
            f"{{a}} >> {amount}",
            f"({{a}} >> {self.rng.randrange(bits)}) & {{b}}",
            f"{dividend} / {divisor}",
            f"{dividend} % {divisor}",
            "{a} | ~{b}",
            "~({a} ^ {b})",
            "({a} & {b}) | (~{a} & {c})",
            "EACH(bitreverse, {a})",
            "EACH(add_sat, {a}, {b})",
            "EACH(sub_sat, {a}, {b})",
            "EACH(min, EACH(max, {a}, {b}), {c})",
            "EACH(max, EACH(max, {a}, {b}), {c})",
            "EACH(min, {a}, {b})",
        ]

    def float_forms(self, kind: str) -> list[str]:
        forms = ["{a} + {b}", "{a} - {b}", "{a} * {b}", "-{a} * EACH(abs, {b})"]
        forms += [f"EACH({name}, {{a}})" for name in ("floor", "ceil", "trunc", "rint")]
        # Adding zero hides which of two zeros was picked.
        forms += [f"EACH({name}, {{a}}, {{b}}) + ({kind})0" for name in ("min", "max")]
        # For small_floats, the host rounds an fma twice, and the GPU's division is not exact.
        if kind != HALF:
            forms += ["{a} / {b}", "{a} / {b}", "EACH(sqrt, {a})", "EACH(fma, {a}, {b}, {c})"]
        return forms

    def conversion(self, kind: str, depth: int) -> str:
        # The GPU's code rounds twice on the way to a half from 64 bits.
        source = self.rng.choice([t for t in TYPES if kind != HALF or SIZES[t] < 8])
        value = self.value(source, depth)
        if source in FLOATS and kind in INTEGERS:
            limit = min(2 ** (INTEGERS[kind] - 2), 2**15 if source == HALF else 2**62)
            least = 0 if kind.startswith("u") else -limit
            vector = f"({source}{self.length})({source})"
            value = f"EACH(min, EACH(max, {value}, {vector}{least}), {vector}{limit})"
        return f"TO({kind}{self.length}, {value})"

    def value(self, kind: str, depth: int) -> str:
        if not depth:
            leaf = self.load if self.rng.random() < 0.8 else self.constant
            return self.define(kind, leaf(kind))
        if self.rng.random() < 0.25:
            return self.define(kind, self.conversion(kind, depth - 1))

        forms = self.integer_forms(kind) if kind in INTEGERS else self.float_forms(kind)
        relation = self.rng.choice(["<", "<=", "==", "!=", ">", ">="])
        forms += [f"{{a}} {relation} {{b}} ? {{c}} : {{a}}"] * 2
        form = self.rng.choice(forms)
        operands = {
            x: self.value(kind, self.rng.randrange(depth)) for x in "abc" if f"{{{x}}}" in form
        }
        return self.define(kind, form.format(**operands))

    def check(self, index: int) -> str:
        kind = self.rng.choice(TYPES)
        result = self.value(kind, 3)
        if kind in FLOATS:
            # A NaN's payload may differ.
            result = self.define(kind, f"{result} == {result} ? {result} : ({kind})3")
        store = f"*(global {kind}{self.length} *)(out + ({index * THREADS} + id) * {SLOT_B})"
        return "{\n" + "\n".join(self.lines) + f"\n{store} = {result};\n}}\n"


def random_value(rng: random.Random, kind: str) -> bytes:
    """Favours the edges of a type's range, and never gives a signalling NaN."""
    size = SIZES[kind]
    bits = size * 8
    edge = (1 << rng.randrange(bits + 1)) + rng.randrange(-2, 3)
    pattern = rng.choice([rng.getrandbits(bits), rng.getrandbits(bits), edge, -edge]) % (1 << bits)
    data = pattern.to_bytes(size, "little")
    if kind in INTEGERS:
        return data

    (value,) = struct.unpack(FLOATS[kind], data)
    if value != value or rng.random() < 0.3:
        value = rng.choice([rng.uniform(-300, 300), rng.randrange(-9, 9) / 2, -0.0, 1e999, -1e999])
        value = float("nan") if rng.random() < 0.05 else value
    return struct.pack(FLOATS[kind], value)


def random_inputs(rng: random.Random) -> bytes:
    return b"".join(
        b"".join(random_value(rng, kind) for _ in range(4)).ljust(SLOT_B, b"\0")
        for kind in TYPES
        for _ in range(INPUTS * THREADS)
    )


def run_on_host(source: str, inputs: bytes, size: int) -> bytes:
    output = ctypes.create_string_buffer(size)
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "host.so")
        command = ["clang-19", "-x", "cl", "-cl-std=CL1.2", "-cl-opt-disable", "-w", "-fPIC"]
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

    def run(self, source: str, options: str, inputs: bytes, size: int) -> bytes:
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
        threads, no_events = byref(c_size_t(THREADS)), (0, None, None)
        self.call("EnqueueNDRangeKernel", self.queue, kernel, 1, None, threads, threads, *no_events)
        region = (c_size_t(0), c_size_t(size))
        self.call("EnqueueReadBuffer", self.queue, buffers[0], 1, *region, output, *no_events)
        return output.raw


def count_failures(device: Device, seed: int, count: int) -> int:
    rng = random.Random(seed)
    inputs = random_inputs(rng)
    checks = [Generator(rng).check(index) for index in range(count)]
    size = count * THREADS * SLOT_B

    arguments = "global char *restrict out, global const char *restrict in"
    body = "".join(checks)
    expected = run_on_host(f"{PRELUDE}void checks({arguments}, int id) {{{body}}}", inputs, size)
    kernel = f"{PRELUDE}kernel void run({arguments}) {{int id = get_global_id(0);{body}}}"

    failures = 0
    for optimisation in ("", "-cl-opt-disable"):
        options = f"-cl-fp32-correctly-rounded-divide-sqrt {optimisation}"
        actual = device.run(kernel, options, inputs, size)
        for index, check in enumerate(checks):
            for thread in range(THREADS):
                start = (index * THREADS + thread) * SLOT_B
                got, wanted = actual[start : start + SLOT_B], expected[start : start + SLOT_B]
                if got != wanted:
                    print(f"seed {seed}, thread {thread}, with {options}: {check}", end="")
                    print(f"GPU:  {got.hex(' ', -4)}\nhost: {wanted.hex(' ', -4)}")
                    failures += 1
                    break
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--checks", type=int, default=100, help="expressions for each seed")
    args = parser.parse_args()

    device = Device()
    failed = sum(count_failures(device, seed, args.checks) for seed in args.seeds)
    print(f"{2 * args.checks * len(args.seeds) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
