# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Runs programs on the host, and then on a GPU as a case that expects the host's results."""

import os
import re
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from generator import GROUP_SIZE
from tree import Program

HERE = Path(__file__).resolve().parent
RUN_CASE = "tests/piglit/run-case"
GROUPS = 3
ITEMS = GROUPS * GROUP_SIZE
PACKED_SIZE = 8  # The work-items of each packed child.
FORMS = ["kernel", "child", "packed"]

# The simulator ends a kernel that hangs. This ends a compiler or a driver that does.
TIMEOUT_S = 600

COMMON = """
#define NEXT(state, factor) (state = state * factor + (state >> 13))
#define FOLD(value)         (uint)((ulong)(value) + ((ulong)(value) >> 32))
"""


@dataclass(frozen=True)
class Run:
    form: str
    is_optimised: bool

    def __str__(self) -> str:
        return f"{self.form}, {'optimised' if self.is_optimised else 'unoptimised'}"


# The driver packs only optimised programs. Otherwise a small child is a child like any other.
RUNS = [Run(form, True) for form in FORMS] + [Run(form, False) for form in FORMS[:2]]


@dataclass(frozen=True)
class Failure:
    kind: str
    output: str


def header(name: str) -> str:
    """Gives the file's text after its licence."""
    return (HERE / name).read_text().split("\n\n", 1)[1]


def commands(program: Program, form: str, grouped: str, alone: str) -> list[str]:
    seed, first = program.seed, FORMS.index(form) * ITEMS
    if form == "kernel":
        sizes = f"{GROUP_SIZE} {program.group_limit}"
        launches = [f"launch kernel_{seed} {sizes} {group}" for group in range(GROUPS)]
        return [*launches, f"expect {first} : {grouped}"]
    if form == "child":
        return [f"launch child_parent {GROUPS} 0 {seed}", f"expect {first} : {grouped}"]

    lines = [f"launch packed_parent {ITEMS // PACKED_SIZE} 0 {seed}", f"expect {first} : {alone}"]

    # A loop with an atomic in it can look like a wait for a lock, which must not be packed.
    if "ATOMIC_" not in str(program):
        lines += ["launch check_packing 1 1", f"expect {3 * ITEMS} : 1"]
    return lines


def entry_points(programs: list[Program], form: str) -> str:
    calls = {p.seed: f"{form.upper()}({p.seed}, {p.group_limit})" for p in programs}
    if form == "kernel":
        return "\n".join(calls.values())

    cases = "".join(f"   if (seed == {seed})\n      {call};\n" for seed, call in calls.items())
    parent = f"""kernel void
{form}_parent(global uint *out, uint seed)
{{
   const uint parent = get_global_id(0);
{cases}}}"""
    return parent + "\nCHECK_PACKING" * (form == "packed")


def device_source(programs: list[Program], forms: list[str], source: str) -> str:
    sizes = {"GROUPS": GROUPS, "GROUP_SIZE": GROUP_SIZE, "PACKED_SIZE": PACKED_SIZE}
    parts = [
        "".join(f"#define {name} {size}\n" for name, size in sizes.items()),
        header("device.h") + source,
        *(f"#ifdef WITH_{f.upper()}\n{entry_points(programs, f)}\n#endif\n" for f in forms),
    ]
    return "\n".join(parts)


def write_case(programs: list[Program], runs: list[Run], source: str, results: list[str]) -> str:
    lines = ["queue default 16384"]
    for is_optimised in True, False:
        if forms := [run.form for run in runs if run.is_optimised == is_optimised]:
            options = ["-cl-std=CL2.0 -w", *(f"-DWITH_{form.upper()}" for form in forms)]
            lines += [" ".join(["options", *options, *["-cl-opt-disable"] * (not is_optimised)])]
            for i, program in enumerate(programs):
                for form in forms:
                    lines += commands(program, form, *results[2 * i : 2 * i + 2])
            lines += ["clear"]

    forms = [form for form in FORMS if any(run.form == form for run in runs)]
    directives = "".join(f"//! {line.strip()}\n" for line in lines[:-1])
    return f"{directives}\n{device_source(programs, forms, source)}"


class Judge:
    def __init__(self, build: Path, folder: Path, sanitize: bool, checks: bool = False) -> None:
        self.build, self.folder = build, folder
        self.launcher = [str(build / "devenq-run"), *["--check"] * checks]

        # The checker neither packs children nor optimises.
        self.runs = RUNS[:2] if checks else RUNS
        self.gcc = ["gcc", "-O0", "-w", "-fsigned-char", "-pipe", f"-I{HERE}"]
        if sanitize:
            self.gcc += ["-fsanitize=undefined", "-fno-sanitize-recover=all"]
        subprocess.run([*self.gcc, "-c", HERE / "host.c", "-o", folder / "host.o"], check=True)

    def run_on_host(self, programs: list[Program], source: str) -> list[str]:
        """Raises an error if that fails, since the generator is then at fault."""
        names = "".join(f"(host_program *)program_{program.seed}, " for program in programs)
        text = f'#include "host.h"\n{source}host_program *const host_programs[] = {{{names}0}};\n'
        host = self.folder / "host"
        command = [*self.gcc, str(self.folder / "host.o"), "-o", str(host), "-xc", "-"]
        subprocess.run(command, input=text, text=True, check=True)
        output = subprocess.check_output([host, str(GROUPS), str(GROUP_SIZE)], timeout=TIMEOUT_S)
        return output.decode().splitlines()

    def case(self, programs: list[Program], runs: list[Run]) -> str:
        source = "\n".join([COMMON, *map(str, programs)])
        return write_case(programs, runs, source, self.run_on_host(programs, source))

    def command(self, gpu: str, path: Path) -> list[str]:
        return [*self.launcher, "--sim", gpu, str(self.build / RUN_CASE), str(path)]

    def check(self, gpu: str, programs: list[Program], runs: list[Run]) -> Failure | None:
        path = self.folder / "case.cl"
        path.write_text(self.case(programs, runs))
        variables = {"MESA_SHADER_CACHE_DISABLE": "true", "DEVENQ_BUILD_SECONDS": "120"}
        try:
            result = subprocess.run(
                self.command(gpu, path),
                env=os.environ | variables,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            return Failure("hang", f"It had not ended after {TIMEOUT_S} s.\n")
        if not result.returncode:
            return None
        if result.stderr.startswith("devenq-run: "):
            sys.exit(result.stderr.strip())

        kinds = {
            "compiler crash": "the compiler stopped",
            "build failure": "the build failed",
            "fault or hang on the GPU": "amdgpu-sim: |the event's status",
            "report of the checker": r": error: .* \[[a-z-]+\]\n",
            "lack of packing": rf"out\[{3 * ITEMS}\] is",
            "wrong result": r"out\[\d+\] is",
        }
        found = (kind for kind, pattern in kinds.items() if re.search(pattern, result.stderr))
        crash = signal.strsignal(-result.returncode) if result.returncode < 0 else None
        return Failure(next(found, f"crash ({crash})" if crash else "error"), result.stderr)
