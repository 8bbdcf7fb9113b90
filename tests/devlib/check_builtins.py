# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Checks that every built-in that clang declares for us is defined by a library.

opencl-c.h lists the prototypes. Programs see clang's built-in table instead,
which may mangle a name differently, so the names come from compiling a call of
each prototype against that table.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

CAPABILITIES = (
    Path(__file__).parents[2] / "src/gallium/frontends/clover/devenq/runtime/capabilities.c"
)

# What Clover reports by itself, and what we add.
NAMES = [
    "cl_khr_byte_addressable_store",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "__opencl_c_fp64",
    *re.findall(r'"((?:cl_|__opencl_c_)\w+)"', CAPABILITIES.read_text()),
]

# Left out: what the lowering replaces.
NOT_IN_A_LIBRARY = re.compile(r"^printf$|^enqueue_marker$")

PROTOTYPE = re.compile(r"FunctionDecl .*? (\w+) '[^'(]*\(([^']*)\)'")
MANGLED = re.compile(r"_Z(\d+)(.*)")
DECLARATION = re.compile(r"^declare [^@]*@(\w+)\(", re.MULTILINE)


def run(*command: str, stdin: str = "") -> str:
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def names_called(clang: str, std: str) -> set[str]:
    """The symbols that calls of all the built-ins leave undefined."""
    command = [clang, "-target", "amdgcn-mesa-mesa3d", "-nogpulib", "-w", f"-cl-std={std}"]
    command += ["-Xclang", "-cl-ext=" + ",+".join(["-all", *NAMES]), "-x", "cl", "-"]
    if std != "CL1.2":
        command += [f"-D{name}" for name in NAMES]

    dump_ast = ["-cl-no-stdinc", "-fsyntax-only", "-Xclang", "-ast-dump"]
    ast = run(*command, *dump_ast, stdin="#include <opencl-c.h>")

    source = ["#pragma OPENCL EXTENSION cl_khr_fp16 : enable"]
    for index, (name, signature) in enumerate(PROTOTYPE.findall(ast)):
        if NOT_IN_A_LIBRARY.search(name):
            continue
        types = [] if signature == "void" else signature.split(", ")
        params = ", ".join(f"{type_} a{i}" for i, type_ in enumerate(types))
        args = ", ".join(f"a{i}" for i in range(len(types)))
        source.append(f"void f{index}({params}) {{ {name}({args}); }}")

    emit_ir = ["-O0", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]
    return set(DECLARATION.findall(run(*command, *emit_ir, stdin="\n".join(source))))


def is_math(name: str, defined: set[str]) -> bool:
    """The lowering makes every overload of a math function from three scalar ones."""
    match = MANGLED.match(name)
    plain = match[2][: int(match[1])] if match else name
    return all(f"__devenq_usual_{plain}_f{bits}" in defined for bits in (16, 32, 64))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", required=True)
    parser.add_argument("--nm", required=True)
    parser.add_argument("--std", required=True)
    parser.add_argument("libraries", nargs="+")
    args = parser.parse_args()

    called = names_called(args.clang, args.std)
    defined = set(run(args.nm, "--defined-only", "--just-symbol-name", *args.libraries).split())
    wanted = run(args.nm, "--undefined-only", "--just-symbol-name", *args.libraries).split()
    called.update(name for name in wanted if name.startswith("_Z"))
    missing = sorted(name for name in called - defined if not is_math(name, defined))

    print("\n".join(missing))
    print(f"{len(missing)} of {len(called)} built-ins are not defined")
    return 0 if called and not missing else 1


if __name__ == "__main__":
    sys.exit(main())
