# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Checks a trace against the program that made it. Usage: DEVENQ_RUN RUN_CASE"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Event = dict[str, Any]

SOURCE = Path(__file__).with_name("tree.cl")
NO_QUEUE = Path(__file__).parents[1] / "piglit/cases/enqueue/no-default-queue.cl"


def line_of(text: str) -> int:
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


def run(source: Path, **variables: str) -> str:
    command = [sys.argv[1], "--sim", "vega10", sys.argv[2], str(source)]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stderr


def check_tree(events: list[Event], in_place: bool) -> None:
    def of(category: str) -> list[Event]:
        return [event for event in events if event.get("cat") == category]

    kernels = {event["args"]["id"]: event for event in of("root") + of("child")}
    depth = {id: kernel["args"].get("global_size", [0])[0] for id, kernel in kernels.items()}
    assert Counter(depth.values()) == {d: 2**d for d in range(6)}

    for child in of("child"):
        args = child["args"]
        parent = kernels[args["parent"]]
        assert (args["function"], args["line"]) == ("grow", line_of("ndrange_1D(depth + 1)"))
        assert depth[args["parent"]] + 1 == depth[args["id"]]
        assert args["dispatch"] == (0 if in_place else depth[args["id"]] - 1)
        assert parent["ts"] <= args["enqueued_us"] <= parent["ts"] + parent["dur"] <= child["ts"]

        flow_id = f"{child['pid']}.{args['id']}"
        ends = {e["ph"]: e["tid"] for e in of("enqueue") if e["id"] == flow_id}
        assert ends == {"s": parent["tid"], "f": child["tid"]}

    parents = Counter(child["args"]["parent"] for child in of("child"))
    assert parents == {id: 2 for id in kernels if depth[id] < 5}

    assert sorted(event["args"]["parent"] for event in of("failure")) == sorted(kernels)
    for failure in of("failure"):
        assert failure["args"]["line"] == line_of("ndrange_1D(0)")
        assert "CLK_INVALID_NDRANGE" in failure["args"]["reason"]

    dispatches = [1, 0, 0, 0, 0, 0] if in_place else [1, 1, 1, 1, 1, 0]
    assert [event["args"]["dispatches"] for event in of("scheduler")] == dispatches
    assert [e["args"]["commands"] for e in events if e["ph"] == "C"] == [2, 4, 8, 16, 32, 0]


with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, 'a "trace".json')

    for safe_mode in "01":
        assert "failed" not in run(SOURCE, DEVENQ_TRACE=str(path), DEVENQ_SAFE_MODE=safe_mode)
        trace = json.loads(path.read_text())
        assert {event["pid"] for event in trace} == {1, 2}
        for tree in 1, 2:
            check_tree([event for event in trace if event["pid"] == tree], safe_mode == "0")

    assert "cannot write" in run(SOURCE, DEVENQ_TRACE=f"{folder}/missing/trace.json")

assert run(SOURCE, DEVENQ_DEBUG="failures").count("63 time(s) with CLK_INVALID_NDRANGE") == 2
assert "is there a default queue?" in run(NO_QUEUE, DEVENQ_DEBUG="failures")
