# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Makes whole modules of the files in modules/, which leave out what is the same in all.

A file is SPIR-V assembly. If it has its own OpMemoryModel, it is assembled as it stands. If not,
each instruction is moved to its section, those outside a function become the kernel `run`, and:

    %u32 %f16x4 %bool           types are declared by their names,
    %global_u32 %private_pair   and so are pointers to any type
    u32[7] f32x2[1.5, inf]      is a constant; one value fills a vector
    u32(7) u32(i + 1)           is a value that the compiler cannot see
    %r = ...                    may be defined again, for the lines that follow
    %data                       points to 64 words, which count up from 100

Comments say what must come of it. Their expressions are Python's, with the math module, the
work-item's number i, the sub-group's size w, and `lanes`, the work-items in i's sub-group.
`ballot` makes a mask of a vote for each of those.

    ; = 1, 2      ; ~ sin(1)    after an instruction: its result, exactly or nearly; None is any
    ; is image(...)             after a parameter of `run`: its argument
    ; for T = u8 u32x2          repeats the paragraph with each of these in place of T
    ; launch KERNEL N GROUP     in place of one work-item of `run`; N and GROUP are as in 4x2
    ; after data[0] == 7        must be true at the end
    ; prints TEXT               is the kernel's output
    ; fails TEXT                the build must fail, with this in its log
    ; memory MIB                limits the build
    ; unless TEXT               skips the module if the validator refuses it with this
    ; version 1.3               in place of 1.4
    ; also constants            runs it again with constants, and OpSpecConstantOp where it can
    ; module                    begins another module
"""

import math
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy

HERE = Path(__file__).resolve().parent
SUPPORT = (HERE / "../../src/gallium/frontends/clover/devenq/spirv/support.c").read_text()
CAPABILITIES = re.findall(r"^ +SpvCapability(\w+),", SUPPORT, re.MULTILINE)
EXTENSIONS = re.findall(r'"(SPV_\w+)",', SUPPORT)

# Each work-item has this much room for each value that it loads or that is checked.
SLOT_BYTES = 128

NUMBER = r"(?:bool|[uf](?:8|16|32|64))(?:x\d+)?"
STORAGE = {
    "constant": "UniformConstant",
    "generic": "Generic",
    "global": "CrossWorkgroup",
    "input": "Input",
    "local": "Workgroup",
    "private": "Function",
}

# The sections before the functions, in order, and the instructions that go to each.
SECTIONS = {
    "capabilities": "Capability",
    "extensions": "Extension",
    "imports": "ExtInstImport",
    "entries": "MemoryModel|EntryPoint",
    "modes": "ExecutionMode(Id)?",
    "strings": "String",
    "names": "(Member)?Name",
    "decorations": r"\w*Decorat\w+",
    "globals": r"Type\w+|(Spec)?Constant\w*",
}

# What the specification lets OpSpecConstantOp hold in a kernel, other than what takes pointers.
FOLDABLE = (
    r"[SUF]Convert|Convert[FSU]To[FSU]|Bitcast|[SF]Negate|Not|[IF](Add|Sub|Mul)|[USF](Div|Mod|Rem)"
    r"|Shift\w+|Bitwise\w+|Logical\w+|Select|I(Not)?Equal|[US](Less|Greater)Than\w*"
    r"|VectorShuffle|Composite(Extract|Insert)"
)


def evaluate(expression: str, **names: object) -> Any:
    return eval(expression, vars(math) | names)


def split_type(name: str) -> tuple[str, int]:
    scalar, _, lanes = name.partition("x")
    return scalar, int(lanes or 1)


def stored_type(name: str) -> str:
    return name.replace("bool", "u8")


def to_array(name: str, value: Any) -> Any:
    """The lanes of a value of the named type, as memory holds them."""
    scalar, lanes = split_type(stored_type(name))
    bits = int(scalar[1:])
    values = list(value) if isinstance(value, tuple | list | range) else [value] * lanes
    assert len(values) == lanes, f"{value} is not of the type {name}"
    if scalar[0] == "u":
        values = [int(each) % 2**bits for each in values]
    return numpy.array(values, f"{scalar[0]}{bits // 8}")


@dataclass
class Slot:
    type: str
    expression: str
    line: str = ""
    is_exact: bool = True


@dataclass
class Module:
    name: str
    source: str
    folds: bool = False
    inputs: list[Slot] = field(default_factory=list)
    checks: list[Slot] = field(default_factory=list)
    arguments: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.version = [*self.directives("version"), "1.4"][0]
        self.is_whole = "OpMemoryModel" in self.source
        self.text = self.source if self.is_whole else Expander(self).expand()

    def directives(self, name: str) -> list[str]:
        return re.findall(rf"^; {name} (.*)", self.source, re.MULTILINE)

    def assemble(self, assembler: Path) -> bytes:
        """Returns nothing for a module that is to be skipped."""
        result = subprocess.run(
            [assembler, self.version], input=self.text.encode(), capture_output=True, check=False
        )
        message = result.stderr.decode()
        is_excused = any(text in message for text in self.directives("unless"))
        assert is_excused or not result.returncode, f"{self.name}: {message}"
        return result.stdout


class Expander:
    def __init__(self, module: Module):
        self.module = module
        self.parts: dict[str, list[str]] = {
            name: [] for name in [*SECTIONS, "functions", "params", "variables", "body"]
        }
        self.declared: set[str] = set()
        self.renamed: dict[str, str] = {}
        self.interface: list[str] = []
        self.param_types: list[str] = []
        self.in_function = False
        self.count = 0

    def fresh(self) -> str:
        self.count += 1
        return f"%_{self.count}"

    def declare(self, name: str) -> None:
        """Declares a type, if its name says what it is."""
        space, _, pointee = name.partition("_")
        if space in STORAGE and pointee:
            text = f"Pointer {STORAGE[space]} %{pointee}"
        elif name in ("void", "bool"):
            text = name.title()
        elif not re.fullmatch(NUMBER, name):
            return
        elif "x" in name:
            text = "Vector %{} {}".format(*split_type(name))
        else:
            text = f"Int {name[1:]} 0" if name[0] == "u" else f"Float {name[1:]}"

        if name not in self.declared:
            self.declared.add(name)
            self.put("globals", f"%{name} = OpType{text}")

    def put(self, part: str, line: str) -> None:
        for name in re.findall(r"%(\w+)", line):
            self.declare(name)
        self.parts[part].append(line)

    def add(self, part: str, text: str) -> str:
        result = self.fresh()
        self.put(part, f"{result} = {text}")
        return result

    def constant(self, name: str, value: Any) -> str:
        scalar, lanes = split_type(name)
        array = to_array(name, value)
        if lanes > 1:
            parts = " ".join(self.constant(scalar, each) for each in array.tolist())
            return self.add("globals", f"OpConstantComposite %{name} {parts}")
        if scalar == "bool":
            return self.add("globals", f"OpConstant{bool(array[0])} %bool")

        # The assembler takes an exclamation mark for a raw word, which can be an infinity too.
        words = numpy.frombuffer(array.tobytes().ljust(4, b"\0"), "u4")
        return self.add("globals", f"OpConstant %{name} {' '.join(f'!{w}' for w in words)}")

    def address(self, buffer: str, slots: list[Slot], slot: Slot) -> str:
        offset = self.constant("u64", len(slots) * SLOT_BYTES)
        slots.append(slot)
        byte = self.add("body", f"OpInBoundsPtrAccessChain %global_u8 {buffer} {offset}")
        pointer = f"%global_{stored_type(slot.type)}"
        return byte if pointer == "%global_u8" else self.add("body", f"OpBitcast {pointer} {byte}")

    def literal(self, match: re.Match[str]) -> str:
        name, expression = match[1], match[2][1:-1]
        if match[2][0] == "[" or self.module.folds:
            return self.constant(name, evaluate(expression))

        address = self.address("%_in", self.module.inputs, Slot(name, expression))
        value = self.add("body", f"OpLoad %{stored_type(name)} {address}")
        if "bool" not in name:
            return value
        zero = self.constant(stored_type(name), 0)
        return self.add("body", f"OpINotEqual %{name} {value} {zero}")

    def check(self, value: str, slot: Slot) -> None:
        if "bool" in slot.type:
            name = stored_type(slot.type)
            one, zero = self.constant(name, 1), self.constant(name, 0)
            value = self.add("body", f"OpSelect %{name} {value} {one} {zero}")
        self.put("body", f"OpStore {self.address('%_out', self.module.checks, slot)} {value}")

    def through_variable(self, constant: str, name: str) -> str:
        """A variable's first value has to be computed when the module is built."""
        variable = self.add("globals", f"OpVariable %constant_{name} UniformConstant {constant}")
        self.interface.append(variable)
        return self.add("body", f"OpLoad %{name} {variable}")

    def part_for(self, opcode: str, operands: str) -> str:
        for name, pattern in SECTIONS.items():
            if re.fullmatch(pattern, opcode):
                return name
        if opcode == "Variable" and operands.split()[1] != "Function":
            return "globals"
        if self.in_function or opcode == "Function":
            self.in_function = opcode != "FunctionEnd"
            return "functions"
        return {"FunctionParameter": "params", "Variable": "variables"}.get(opcode, "body")

    def take(self, line: str) -> None:
        match = re.fullmatch(r"(?:(%\w+) = )?Op(\w+) ?(.*?) *(?:; (=|~|is) (.*))?", line)
        assert match, f"{self.module.name}: cannot read {line}"
        result, opcode, operands, kind, expression = match.groups()

        operands = re.sub(r"%\w+", lambda id: self.renamed.get(id[0], id[0]), operands)
        is_constant = operands.count("%") == 1
        operands = re.sub(rf"\b({NUMBER})(\[[^][]*\]|\([^()]*\))", self.literal, operands)
        if result:
            self.renamed[result] = self.fresh() if result in self.renamed else result
            self.declared.add(result[1:])
            result = self.renamed[result]

        part = self.part_for(opcode, operands)
        if self.module.folds and is_constant and re.fullmatch(FOLDABLE, opcode):
            operands = operands.replace(" ", f" {opcode} ", 1)
            opcode, part = "SpecConstantOp", "globals"
        self.put(part, f"{f'{result} = ' if result else ''}Op{opcode} {operands}")

        is_listed = self.module.version >= "1.4" or "Input" in operands
        if opcode == "Variable" and part == "globals" and is_listed:
            self.interface.append(result)
        if part == "params":
            self.param_types.append(operands)
        if kind == "is":
            self.module.arguments[result[1:]] = expression
        elif kind:
            slot = Slot(operands.split()[0][1:], expression, line, kind == "=")
            self.check(result, slot)
            if self.module.folds and opcode == "SpecConstantOp" and "bool" not in slot.type:
                self.check(self.through_variable(result, slot.type), slot)

    def lines(self) -> Iterator[str]:
        for paragraph in self.module.source.split("\n\n"):
            loop = re.search(r"^; for (\w+) = (.*)", paragraph, re.MULTILINE)
            for name in loop[2].split() if loop else [""]:
                text = (
                    re.sub(rf"(?<![A-Za-z]){loop[1]}(?![a-wyzA-Z])", name, paragraph)
                    if loop
                    else paragraph
                )
                yield from (line.strip() for line in text.splitlines() if line[:1] not in ";")

    def expand(self) -> str:
        prelude = [
            *(f"OpCapability {name}" for name in CAPABILITIES),
            *(f'OpExtension "{name}"' for name in EXTENSIONS),
            '%std = OpExtInstImport "OpenCL.std"',
            "OpMemoryModel Physical64 OpenCL",
            "%data = OpFunctionParameter %global_u32",
            "%_ins = OpFunctionParameter %global_u8",
            "%_outs = OpFunctionParameter %global_u8",
            "%_stride = OpFunctionParameter %u64",
            "%_id = OpVariable %input_u64 Input",
            "OpDecorate %_id BuiltIn GlobalLinearId",
            "%_i = OpLoad %u64 %_id",
            "%_start = OpIMul %u64 %_i %_stride",
            "%_in = OpInBoundsPtrAccessChain %global_u8 %_ins %_start",
            "%_out = OpInBoundsPtrAccessChain %global_u8 %_outs %_start",
        ]
        for line in [*prelude, *self.lines()]:
            self.take(line)

        parts = self.parts
        self.put("entries", f'OpEntryPoint Kernel %run "run" {" ".join(self.interface)}')
        signature = self.add("globals", f"OpTypeFunction %void {' '.join(self.param_types)}")
        parts["params"] = [f"%run = OpFunction %void None {signature}", *parts["params"]]
        parts["params"].append("%entry = OpLabel")
        parts["body"] += ["OpReturn", "OpFunctionEnd"]
        return "\n".join(line for lines in parts.values() for line in lines)


def read_modules(paths: list[Path]) -> Iterator[Module]:
    for path in paths or sorted(HERE.glob("modules/*.spvasm")):
        for number, source in enumerate(path.read_text().split("; module\n"), 1):
            module = Module(f"{path.stem}-{number}", source)
            yield module
            if module.directives("also"):
                yield Module(f"{module.name}-constants", source, folds=True)
