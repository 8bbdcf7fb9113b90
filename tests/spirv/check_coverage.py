# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""usage: check_coverage.py ASSEMBLER REGISTRY

Checks that the modules that run have every instruction and built-in variable that our capabilities
allow. REGISTRY is the folder with Mesa's copies of Khronos's grammar and of OpenCL.std.h.
"""

import json
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shorthand import CAPABILITIES, EXTENSIONS, read_modules

# The reasons are in the "Validation Rules" of The OpenCL SPIR-V Environment Specification.
NOT_IN_OPENCL = {
    "OpImageFetch": "needs an image whose Sampled is 1, and OpenCL's must have 0",
    "OpImageQuerySamples": "needs an image whose MS is 1, and OpenCL's must have 0",
    "OpImageTexelPointer": "points to the image's Sampled Type, which must be void",
}

HEADER_WORDS = 5


def is_allowed(entry: dict[str, Any]) -> bool:
    has_capability = set(entry.get("capabilities", CAPABILITIES)) & set(CAPABILITIES)
    has_extension = set(entry.get("extensions", [])) & set(EXTENSIONS)
    needs_only_capability = "capabilities" in entry and "extensions" not in entry
    version = entry.get("version", "1.0")
    is_available = (
        version <= "1.4" or has_extension or (version == "None" and needs_only_capability)
    )
    return bool(has_capability and is_available)


def instructions(module: bytes) -> Iterator[tuple[int, tuple[int, ...]]]:
    words = struct.unpack(f"{len(module) // 4}I", module)
    at = HEADER_WORDS
    while at < len(words):
        length, opcode = divmod(words[at], 1 << 16)
        yield opcode, words[at + 1 : at + length]
        at += length


def main() -> int:
    assembler, registry = map(Path, sys.argv[1:])
    grammar = json.loads((registry / "spirv.core.grammar.json").read_text())
    kinds = {kind["kind"]: kind.get("enumerants") for kind in grammar["operand_kinds"]}
    opcodes = {each["opname"]: each["opcode"] for each in grammar["instructions"]}
    built_in = next(each["value"] for each in kinds["Decoration"] if each["enumerant"] == "BuiltIn")
    functions = re.findall(r"(OpenCLstd_\w+) = (\d+)", (registry / "OpenCL.std.h").read_text())

    wanted = {("std", int(number)): name for name, number in functions}
    wanted |= {("op", e["opcode"]): e["opname"] for e in grammar["instructions"] if is_allowed(e)}
    wanted |= {("variable", e["value"]): e["enumerant"] for e in kinds["BuiltIn"] if is_allowed(e)}

    found = set()
    for module in read_modules([]):
        is_std = {}
        binary = module.assemble(assembler)
        if not binary:
            found |= {("op", opcodes[name]) for name in re.findall(r"\bOp[A-Z]\w+", module.source)}
        for opcode, args in instructions(binary):
            if module.directives("fails"):
                break
            found.add(("op", opcode))
            if opcode == opcodes["OpExtInstImport"]:
                is_std[args[0]] = args[1] == int.from_bytes(b"Open", "little")
            if opcode == opcodes["OpExtInst"] and is_std[args[2]]:
                found.add(("std", args[3]))
            if opcode == opcodes["OpDecorate"] and args[1] == built_in:
                found.add(("variable", args[2]))

    missing = {name for key, name in wanted.items() if key not in found}
    for name in sorted(missing ^ set(NOT_IN_OPENCL)):
        print(f"{name} is {'in no module' if name in missing else 'wrongly listed as left out'}")
    print(f"The modules have {len(wanted) - len(missing)} of {len(wanted)}.")
    return 0 if functions and missing == set(NOT_IN_OPENCL) else 1


if __name__ == "__main__":
    sys.exit(main())
