#!/usr/bin/python3
# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Runs generated programs on simulated GPUs. Every result must be the one that GCC's code gives."""

import argparse
import itertools
import re
import resource
import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from generator import generate
from judge import RUN_CASE, Failure, Judge, Run
from shrink import Shrinker
from tree import Program

GPUS = ["polaris10", "vega10", "navi21", "navi31", "gfx1150"]

# Programs share a build, to share its fixed cost. They must all fit in one task kernel.
BATCH_PROGRAMS = 10
BATCH_CHARACTERS = 50000


def seed_range(text: str) -> range:
    match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text)
    seeds = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
    if not seeds:
        raise argparse.ArgumentTypeError(f"'{text}' is neither a seed nor a range such as 0-99")
    return seeds


def batches(seeds: range) -> Iterator[list[Program]]:
    batch: list[Program] = []
    size = 0
    for program in map(generate, seeds):
        length = len(str(program))
        if batch and (len(batch) == BATCH_PROGRAMS or size + length > BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(program)
        size += length
    yield batch


def name_of(programs: list[Program]) -> str:
    first, last = programs[0].seed, programs[-1].seed
    return str(first) if first == last else f"{first}-{last}"


def report(
    args: argparse.Namespace, judge: Judge, gpu: str, programs: list[Program], failure: Failure
) -> None:
    """Shrinks the failure, and saves it as a case."""
    name = name_of(programs)
    print(f"FAIL: {failure.kind} on {gpu}\n{failure.output[:2000]}", end="")
    print(
        f"$ {sys.argv[0]} {name} --build {args.build} --gpus {gpu}{' --check' * args.check}",
        flush=True,
    )

    def fails(programs: list[Program], runs: list[Run]) -> bool:
        found = judge.check(gpu, programs, runs)
        return found is not None and found.kind == failure.kind

    runs = judge.runs
    if args.tries:
        runs = next(([run] for run in judge.runs if fails(programs, [run])), judge.runs)
        for program in programs[:]:
            others = [other for other in programs if other is not program]
            if others and fails(others, runs):
                programs = others

        size = sum(len(str(program)) for program in programs)
        shrinker = Shrinker(programs, lambda: fails(programs, runs), args.tries)
        shrinker.shrink()
        tries = args.tries - shrinker.tries_left
        print(f"{tries} tries shrank it from {size} to {len(shrinker.text)} characters.")
        print(f"It fails as: {'; '.join(map(str, runs))}\n\n{shrinker.text}")

    path = (args.failures or args.build / "program-failures") / f"{gpu}-{name}.cl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(judge.case(programs, runs))
    print(f"$ {shlex.join(judge.command(gpu, path))}", flush=True)


def count_failures(args: argparse.Namespace, judge: Judge, gpu: str, batch: list[Program]) -> int:
    failure = judge.check(gpu, batch, judge.runs)
    if not failure:
        return 0

    count = 0
    for program in batch if len(batch) > 1 else []:
        if own := judge.check(gpu, [program], judge.runs):
            report(args, judge, gpu, [program], own)
            count += 1

    # Packed children share one kernel, so programs may fail together that are right alone.
    if not count:
        report(args, judge, gpu, batch, failure)
    return count or 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=seed_range, help="one seed, or a range such as 0-99")
    parser.add_argument("--build", type=Path, default="build")
    parser.add_argument("--gpus", nargs="+", default=GPUS, help="each batch runs on the next")
    parser.add_argument("--tries", type=int, default=300, help="to shrink each failure")
    parser.add_argument("--failures", type=Path, help="the folder for failing cases")
    parser.add_argument("--sanitize", action="store_true", help="run the host's code with UBSan")
    parser.add_argument("--check", action="store_true", help="run under the checker")
    args = parser.parse_args()
    if not (args.build / RUN_CASE).exists():
        parser.error(f"{args.build} has no {RUN_CASE}; run make")

    passed = failed = 0
    with tempfile.TemporaryDirectory() as folder:
        judge = Judge(args.build, Path(folder), args.sanitize, args.check)
        for gpu, batch in zip(itertools.cycle(args.gpus), batches(args.seeds)):
            count = count_failures(args, judge, gpu, batch)
            passed, failed = passed + len(batch) - count, failed + count
            totals = f"{passed} agreed and {failed} did not"
            print(f"seeds {name_of(batch)} on {gpu}: so far {totals}", flush=True)

    users = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, users))
    print(f"{seconds / len(args.seeds):.2f} s of CPU for each program")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
