# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""usage: barriers.py GPU DEVENQ_RUN RUN_CASE

Shows that each wait, cache operation and refetch in the driver's loop is needed: a tree that
passes must fail when the simulator leaves out any one of them.
"""

import os
import subprocess
import sys
from pathlib import Path

CASE = Path(__file__).resolve().with_name("rounds.cl")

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
}


def passes(command: list[str], operation: str, nth: int) -> bool:
    options = {
        "AMDGPU_SIM_DROP": operation,
        "AMDGPU_SIM_DROP_NTH": str(nth),
        "AMDGPU_SIM_TIMEOUT_MS": "100",
    }
    result = subprocess.run(command, env=os.environ | options, capture_output=True, check=False)
    return result.returncode == 0


def main() -> int:
    gpu, launcher, run_case = sys.argv[1:]
    command = [launcher, "--sim", gpu, run_case, str(CASE)]

    # There is no third wait to leave out.
    if not passes(command, "wait", 3):
        print("the tree fails with the loop as it is")
        return 1

    survivors = [mutation for mutation in sorted(NEEDED[gpu]) if passes(command, *mutation)]
    for operation, nth in survivors:
        print(f"the tree passes without {operation} {nth}")
    return 1 if survivors else 0


if __name__ == "__main__":
    sys.exit(main())
