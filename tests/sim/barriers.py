# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""usage: barriers.py GPU DEVENQ_RUN RUN_CASE

Shows that each wait, cache operation and refetch in the driver's loop is needed. When the simulator
leaves out any one of them, a tree that passes must draw the report for that operation, or get a
wrong result. A crash, a hang or another report shows nothing.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

GPU, LAUNCHER, RUN_CASE = sys.argv[1:4]
CASE = Path(__file__).resolve().with_name("rounds.cl")

REPORTS = {
    "wait": "this memory was never written|before it was written|stale read",
    "scalar": "the scalar cache was not invalidated",
    "vector": "the vector cache was not invalidated",
    "gl1": "the GL1 cache was not invalidated",
    "writeback": "whose new value is still in L2",
    "refetch": "before it was written",
}
WRONG_RESULT = r"rounds\.cl:\d+: (out\[\d+\] is|the event's status is)"

# An operation, and which of those in the loop it is: the first comes before the scheduler and the
# second after it. The first invalidation of the scalar cache is a precaution, as LLVM may use that
# cache for the scheduler's loads of what children wrote, but at present does not.
GCN = {(name, nth) for name in ("wait", "vector") for nth in (1, 2)}
GCN |= {("scalar", 2), ("refetch", 1)}
RDNA = GCN | {("gl1", 1), ("gl1", 2)}

NEEDED = {
    "polaris10": GCN | {("writeback", 1)},
    "vega10": GCN,
    "raven": GCN,
    "navi10": RDNA,
    "navi21": RDNA,
    "navi31": RDNA,
    "gfx1150": RDNA,
}


def run_tree(*options: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [LAUNCHER, "--sim", GPU, *options, RUN_CASE, CASE],
        env=os.environ | {"AMDGPU_SIM_TIMEOUT_MS": "100", "AMDGPU_SIM_SAVE_WAVES": "1"} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


class Barriers(unittest.TestCase):
    def totals(self, **variables: str) -> dict[str, int]:
        with tempfile.NamedTemporaryFile() as file:
            result = run_tree("--stats", file.name, **variables)
            self.assertEqual(result.returncode, 0, result.stdout)
            totals: dict[str, int] = json.load(file)
        return totals

    def test_each_is_needed(self) -> None:
        for operation, nth in sorted(NEEDED[GPU]):
            with self.subTest(operation=operation, nth=nth):
                result = run_tree(AMDGPU_SIM_DROP=operation, AMDGPU_SIM_DROP_NTH=str(nth))
                if report := re.search("amdgpu-sim: .*", result.stdout):
                    self.assertRegex(report[0], REPORTS[operation])

                    # After a wave's fault the launch fails, and run-case leaves through _exit().
                    status = 1 if "  in wave " in result.stdout else -signal.SIGABRT
                    self.assertEqual(result.returncode, status, result.stdout)
                else:
                    self.assertRegex(result.stdout, WRONG_RESULT)
                    self.assertEqual(result.returncode, 1, result.stdout)

    def test_a_tree_that_yields_leaves_nothing_running(self) -> None:
        """radeonsi knows nothing of a tree's waves, so its next job would not wait for them."""
        # There is no third wait to leave out.
        whole = self.totals(AMDGPU_SIM_DROP="wait", AMDGPU_SIM_DROP_NTH="3")
        yielding = self.totals(DEVENQ_BUDGET_US="1")

        self.assertGreater(yielding["submissions"], whole["submissions"] + 10)
        self.assertLessEqual(yielding["busy_ends"], whole["busy_ends"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
