# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""usage: embed.py HEADER

Writes a few generated programs, and the results that GCC's code gives, as C for devenq-check.
"""

import json
import sys
import tempfile
from pathlib import Path

from generator import generate
from judge import COMMON, GROUPS, HERE, ITEMS, PACKED_SIZE, Judge, device_source

SEEDS = [0, 1, 2]
FORMS = ["child", "packed"]
BUFFER_INTS = 1 << 16  # for the results, and the memory that device.h gives to programs


def main() -> None:
    programs = [generate(seed) for seed in SEEDS]
    source = "\n".join([COMMON, *map(str, programs)])
    with tempfile.TemporaryDirectory() as folder:
        results = Judge(Path(), Path(folder), sanitize=False).run_on_host(programs, source)

    text = (HERE.parent / "piglit/cases/prelude.h").read_text()
    text += "".join(f"#define WITH_{form.upper()}\n" for form in FORMS)
    text += device_source(programs, FORMS, source)
    lists = ["{" + ", ".join(line.split()) + "}" for line in results]

    lines = [
        f"#define GENERATED_GROUPS {GROUPS}",
        f"#define GENERATED_ITEMS {ITEMS}ul",
        f"#define GENERATED_PACKS {ITEMS // PACKED_SIZE}",
        f"#define GENERATED_BUFFER_INTS {BUFFER_INTS}",
        "static const char generated_source[] =",
        *(json.dumps(line) for line in text.splitlines(keepends=True)),
        ";",
        "static const struct {",
        "   int seed, grouped[GENERATED_ITEMS], alone[GENERATED_ITEMS];",
        "} generated_programs[] = {",
        *(f"   {{{seed}, {lists[2 * i]}, {lists[2 * i + 1]}}}," for i, seed in enumerate(SEEDS)),
        "};",
    ]
    Path(sys.argv[1]).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
