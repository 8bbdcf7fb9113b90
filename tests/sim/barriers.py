# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""usage: barriers.py GPU DEVENQ_RUN RUN_CASE

Shows that each wait, cache operation and refetch in the driver's loop and in its relay is needed.
When the simulator leaves out any one of them, a tree that passes must draw the report for that
operation, or get a wrong result. A crash, a hang or another report shows nothing.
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
LOOP = Path(__file__).resolve().with_name("rounds.cl")
RELAY = LOOP.with_name("relay.cl")

# The loop's tree has no relays. The other has nothing else in these of its chains.
ONLY = {
    LOOP: {"DEVENQ_DEBUG": "norelay"},
    RELAY: {"AMDGPU_SIM_DROP_FROM": "20", "AMDGPU_SIM_DROP_TO": "100"},
}

REPORTS = {
    # A scheduler that starts too soon follows offsets that have not been written yet.
    "wait": "this memory was never written|before it was written|stale read|which is not mapped",
    "scalar": "the scalar cache was not invalidated",
    "vector": "the vector cache was not invalidated",
    "gl1": "the GL1 cache was not invalidated",
    "writeback": "whose new value is still in L2",
    "refetch": "before it was written",
}
WRONG_RESULT = r"\.cl:\d+: (out\[\d+\] is|the event's status is)"

# An operation, and which of those in the loop it is: the first comes before the scheduler and the
# second after it.
GCN = {(name, nth) for name in ("wait", "scalar", "vector") for nth in (1, 2)} | {("refetch", 1)}
RDNA = GCN | {("gl1", 1), ("gl1", 2)}

NEEDED = {
    "polaris10": GCN | {("writeback", 1)},
    "vega10": GCN,
    "raven": GCN,
    "navi10": RDNA,
    "navi21": RDNA,
    "navi31": RDNA,
    "gfx1150": RDNA,
    "navi48": GCN | {("writeback", 1)},
}


def run_tree(case: Path, *options: str, **variables: str) -> subprocess.CompletedProcess[str]:
    settings = {"AMDGPU_SIM_TIMEOUT_MS": "100", "AMDGPU_SIM_SAVE_WAVES": "1"}

    # The probe would otherwise miss the operation first, and draw the report in the tree's place.
    settings["DEVENQ_SAFE_MODE"] = "0"
    return subprocess.run(
        [LAUNCHER, "--sim", GPU, *options, RUN_CASE, case],
        env=os.environ | settings | ONLY[case] | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


class Barriers(unittest.TestCase):
    def totals(self, case: Path, **variables: str) -> dict[str, int]:
        with tempfile.NamedTemporaryFile() as file:
            result = run_tree(case, "--stats", file.name, **variables)
            self.assertEqual(result.returncode, 0, result.stdout)
            totals: dict[str, int] = json.load(file)
        return totals

    def assert_needed(self, case: Path, operations: set[tuple[str, int]]) -> None:
        for operation, nth in sorted(operations):
            with self.subTest(operation=operation, nth=nth):
                result = run_tree(case, AMDGPU_SIM_DROP=operation, AMDGPU_SIM_DROP_NTH=str(nth))
                if report := re.search("amdgpu-sim: .*", result.stdout):
                    self.assertRegex(report[0], REPORTS[operation])

                    # After a wave's fault the launch fails, and run-case leaves through _exit().
                    status = 1 if "  in wave " in result.stdout else -signal.SIGABRT
                    self.assertEqual(result.returncode, status, result.stdout)
                else:
                    self.assertRegex(result.stdout, WRONG_RESULT)
                    self.assertEqual(result.returncode, 1, result.stdout)

    def test_each_of_the_loop_is_needed(self) -> None:
        self.assert_needed(LOOP, NEEDED[GPU])

    def test_each_of_the_relay_is_needed(self) -> None:
        self.assertLess(self.totals(RELAY)["dispatches"], 70)
        self.assert_needed(RELAY, {(operation, 1) for operation, _ in NEEDED[GPU]})

    def test_a_tree_that_yields_leaves_nothing_running(self) -> None:
        """radeonsi knows nothing of a tree's waves, so its next job would not wait for them."""
        # There is no third wait to leave out.
        whole = self.totals(LOOP, AMDGPU_SIM_DROP="wait", AMDGPU_SIM_DROP_NTH="3")
        yielding = self.totals(LOOP, DEVENQ_BUDGET_US="1")

        self.assertGreater(yielding["submissions"], whole["submissions"] + 10)
        self.assertLessEqual(yielding["busy_ends"], whole["busy_ends"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
