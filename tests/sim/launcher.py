# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""usage: launcher.py DEVENQ_RUN SIM_TEST"""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LAUNCHER, SIM_TEST = (Path(argument).resolve() for argument in sys.argv[1:3])

# Two submissions of an empty dispatch and one of 5 groups, each of 100 threads in two waves.
# Every thread runs 8 instructions, one of them an atomic. Only the first ends with a wait.
KNOWN_TOTALS = {
    "submissions": 2,
    "dispatches": 4,
    "wave_instructions": 160,
    "global_atomics": 1000,
    "allocated_bytes": 3 * 4096,
    "idle_waits": 1,
    "busy_ends": 1,
    "system_bytes": 0,
}


class Launcher(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" it's $odd*")))

    def launch(
        self, *arguments: str | Path, launcher: Path = LAUNCHER
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [launcher, *arguments], cwd=self.folder, capture_output=True, text=True, check=False
        )

    def totals(self, *command: str | Path) -> dict[str, int]:
        self.launch("--sim", "vega10", "--stats", "my totals.json", *command)
        totals: dict[str, int] = json.loads((self.folder / "my totals.json").read_text())
        return totals

    def test_counts_bytes_in_system_memory(self) -> None:
        self.assertEqual(self.totals(SIM_TEST, "user_memory")["system_bytes"], 8)

    def test_passes_arguments_on(self) -> None:
        arguments = ["", "a b", "--seed", "*", "$HOME", "'\"\\", "line\nbreak"]
        output = self.launch("--sim=navi21", "printf", "%s|", *arguments).stdout
        self.assertEqual(output, "|".join(arguments) + "|")

    def test_passes_the_status_on(self) -> None:
        self.assertEqual(self.launch("sh", "-c", "exit 42").returncode, 42)
        self.assertEqual(self.launch("sh", "-c", "kill $$").returncode, -signal.SIGTERM)
        self.assertEqual(self.launch("./missing").returncode, 127)

    def test_says_what_it_chose(self) -> None:
        self.assertRegex(self.launch("true").stderr, "simulating a vega10|using the AMD GPU")
        self.assertEqual(self.launch("--sim", "raven", "true").stderr, "")

    def test_help(self) -> None:
        result = self.launch("--help")
        self.assertEqual(result.returncode, 0)
        self.assertIn("--stats FILE", result.stdout)

    def test_refuses_bad_options(self) -> None:
        cases: tuple[tuple[list[str], str], ...] = (
            ([], "no program"),
            (["--seed"], "needs a value"),
            (["--fast", "true"], "unknown option"),
            (["--sim", "r600", "true"], "choose one of"),
            (["--sim", "vega10 raven", "true"], "choose one of"),
            (["--sim", "vega10,", "true"], "choose one of"),
            (["--sim", "vega10,,raven", "true"], "choose one of"),
            (["--sim", "vega10,r600", "true"], "choose one of"),
            (["--sim", ",".join(["raven"] * 5), "true"], "at most 4"),
            (["--sim=", "true"], "choose one of"),
            (["--seed", "-1", "true"], "must be a number"),
            (["--sim", "vega10", "--stats", ".", "true"], "regular file"),
            (["--sim", "vega10", "--stats", "missing/totals", "true"], "cannot write"),
        )
        for arguments, message in cases:
            with self.subTest(arguments):
                result = self.launch(*arguments)
                self.assertEqual(result.returncode, 2)
                self.assertIn(message, result.stderr)

    def test_finds_the_driver(self) -> None:
        link = self.folder / "link"
        link.symlink_to(LAUNCHER)
        self.assertIn(
            "navi31", self.launch("--sim", "navi31", "clinfo", "-l", launcher=link).stdout
        )

    def test_two_gpus(self) -> None:
        listing = self.launch("--sim", "vega10,navi31", "clinfo", "-l").stdout
        self.assertRegex(listing, "#0.*vega10.*\n.*#1.*navi31")

    def test_runs_from_an_odd_place(self) -> None:
        shutil.copy(LAUNCHER, self.folder)
        (self.folder / "subprojects").symlink_to(LAUNCHER.parent / "subprojects")
        result = self.launch("--sim", "raven", "clinfo", "-l", launcher=self.folder / LAUNCHER.name)
        self.assertIn("raven", result.stdout)

    def test_totals(self) -> None:
        self.assertEqual(self.totals(SIM_TEST, "known_totals"), KNOWN_TOTALS)
        self.assertEqual(self.totals("true"), dict.fromkeys(KNOWN_TOTALS, 0))

    def test_totals_cover_children_and_survive_a_crash(self) -> None:
        script = 'cd /; "$0" known_totals & "$0" known_totals; wait; kill -KILL $$'
        doubled = {name: 2 * total for name, total in KNOWN_TOTALS.items()}
        self.assertEqual(self.totals("sh", "-c", script, SIM_TEST), doubled)

    def test_a_seed_picks_an_order_and_repeats_it(self) -> None:
        seeds = ("8", "08", "9", "0")
        runs = [self.launch("--sim=vega10", "--seed", s, SIM_TEST, "order_of_waves") for s in seeds]
        self.assertEqual([run.returncode for run in runs], [0] * len(seeds))
        self.assertEqual(runs[0].stderr, runs[1].stderr)
        self.assertEqual(len({run.stderr for run in runs}), 3)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
