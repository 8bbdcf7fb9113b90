# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Our piglit profile: every test under this folder.

tests/run loads it, and names the GPUs and seeds through the environment.
"""

import itertools
import json
import operator
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from framework.profile import TestProfile
from framework.test.piglit_test import PiglitBaseTest

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["DEVENQ_TEST_BUILD"])
RUN_CASE = BUILD / "tests/piglit/run-case"
GPUS = os.environ["DEVENQ_TEST_GPUS"].split()
SEEDS = os.environ["DEVENQ_TEST_SEEDS"].split()
COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge}


def directives(source: Path, name: str) -> list[list[str]]:
    """The words of each of a file's `//! name` lines."""
    lines = re.findall(rf"^//! {name} (.*)", source.read_text(), re.MULTILINE)
    return [line.split() for line in lines]


class SimulatedTest(PiglitBaseTest):  # type: ignore[misc]
    """A program that runs on the simulator, whose counts must be within limits."""

    timeout = 120

    def __init__(self, command: list[str], gpu: str, seed: str, limits: list[list[str]]):
        super().__init__([str(BUILD / "devenq-run"), "--sim", gpu, "--seed", seed, *command])
        self.env["DEVENQ_TEST_SEED"] = seed
        self.env["AMDGPU_SIM_SAVE_WAVES"] = "1"
        self.env["MALLOC_PERTURB_"] = "165"  # a use after free crashes, as under Meson
        self.limits = limits
        if limits:
            self.leave_out_probe()

    def leave_out_probe(self) -> None:
        """Whether it would run, and add to the totals, depends on what the disk cache holds."""
        self.env["DEVENQ_SAFE_MODE"] = "0"

    def run_for_stats(self) -> dict[str, int]:
        with tempfile.NamedTemporaryFile() as file:
            self._command[1:1] = ["--stats", file.name]
            super().run()
            del self._command[1:3]

            # The simulator cannot abort a process that leaves through _exit().
            if "amdgpu-sim: error" in self.result.err:
                self.result.result = "fail"
            if self.result.result != "pass":
                return {}
            stats: dict[str, int] = json.loads(Path(file.name).read_text())
            return stats

    def run(self) -> None:
        stats = self.run_for_stats()
        for name, comparison, limit in self.limits if stats else []:
            if not COMPARISONS[comparison](stats[name], int(limit)):
                self.result.err += f"{name} is {stats[name]}, expected {comparison} {limit}\n"
                self.result.result = "fail"


class SpirvTest(SimulatedTest):
    """A case from SPIR-V, which may execute only so many more instructions than from source."""

    def __init__(self, source: Path, gpu: str, seed: str, level: str):
        self.from_source = SimulatedTest([str(RUN_CASE), str(source)], gpu, seed, [])
        super().__init__([str(RUN_CASE), str(source), f"spirv-{level}"], gpu, seed, [])
        self.from_source.leave_out_probe()
        self.leave_out_probe()
        self.has_module = level not in itertools.chain(*directives(source, "no-spirv"))
        self.percent = int([["110"], *directives(source, "spirv-cost")][-1][0])

    def run(self) -> None:
        if self.has_module:
            most = (
                self.from_source.run_for_stats().get("wave_instructions", 0) * self.percent // 100
            )
            self.limits = [["wave_instructions", "<=", str(most)]]
        super().run()
        if not self.has_module:
            self.result.result = "pass" if "no valid module" in self.result.err else "fail"


class CheckedTest(SimulatedTest):
    """A program under `devenq-run --check`, which must find just the mistakes that it lists."""

    timeout = 600

    def __init__(self, source: Path, command: list[str], gpu: str, seed: str):
        super().__init__(command, gpu, seed, [])
        self._command[1:1] = ["--check"]
        self.mistakes = set(itertools.chain(*directives(source, "mistakes")))

    def interpret_result(self) -> None:
        found = set(re.findall(r": error: .* \[([a-z-]+)\]$", self.result.err, re.MULTILINE))
        if found and self.result.returncode == 1:
            self.result.returncode = 0
        super().interpret_result()
        if found != self.mistakes:
            self.result.result = "fail"


def commands() -> Iterator[tuple[Path, list[str], list[str]]]:
    """Each test's source, its command, and the argument or setting that makes it a variant."""
    programs = BUILD / "tests/piglit"

    sources = [(s, [str(RUN_CASE), str(s)]) for s in HERE.glob("cases/**/*.cl")]
    sources += [(s, [str(programs / f"api-{s.stem}")]) for s in HERE.glob("api/*.c")]
    for source, command in sorted(sources):
        yield source, command, []
        for variant in itertools.chain(*directives(source, "also")):
            yield source, command, [variant]


def rounds() -> Iterator[tuple[str, str, bool]]:
    """Each GPU and seed, and whether variants run. Seeds after the first take turns at the GPUs."""
    yield from ((gpu, SEEDS[0], True) for gpu in GPUS)
    yield from zip(itertools.cycle(GPUS), SEEDS[1:], itertools.repeat(False))


profile = TestProfile()

# The checker takes turns at the GPUs, and runs no variants.
for gpu, (source, command, variant) in zip(itertools.cycle(GPUS), commands()):
    if os.environ["DEVENQ_TEST_CHECKED"] and not variant and not directives(source, "no-check"):
        name = ["checked", gpu, *source.relative_to(HERE).with_suffix("").parts]
        simulated = ",".join([gpu, *itertools.chain(*directives(source, "beside"))])
        profile.test_list["@".join(name)] = CheckedTest(source, command, simulated, SEEDS[0])

for (gpu, seed, variants), (source, command, variant) in itertools.product(rounds(), commands()):
    if variants or not variant:
        name = [gpu, f"seed{seed}", *source.relative_to(HERE).with_suffix("").parts, *variant]
        limits = [] if variant else directives(source, "stats")
        arguments = [word for word in variant if "=" not in word and word[0] != "+"]
        others = [word[1:] for word in variant if word[0] == "+"]
        simulated = ",".join([gpu, *others, *itertools.chain(*directives(source, "beside"))])
        test = SimulatedTest(command + arguments, simulated, seed, limits)
        test.env.update(word.split("=") for word in variant if "=" in word)
        profile.test_list["@".join(name)] = test

for source, (gpu, level) in itertools.product(
    sorted(HERE.glob("cases/**/*.cl")), [(GPUS[0], "O0"), (GPUS[-1], "O2")]
):
    if directives(source, "launch") or directives(source, "launch-fails"):
        name = [gpu, f"spirv-{level}", *source.relative_to(HERE).with_suffix("").parts]
        profile.test_list["@".join(name)] = SpirvTest(source, gpu, SEEDS[0], level)
