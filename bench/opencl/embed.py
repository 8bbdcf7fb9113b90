# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Writes OpenCL C files as the table opencl_sources, each with the files that it includes."""

import argparse
import re
from pathlib import Path


def expand(path: Path) -> str:
    text = path.read_text().replace("#pragma once\n", "")
    return re.sub(r'(?m)^#include "(.*)"$', lambda match: expand(path.parent / match[1]), text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("inputs", type=Path, nargs="+")
    args = parser.parse_args()

    lines = ['#include "opencl/opencl.h"', "const struct opencl_source opencl_sources[] = {"]
    for path in args.inputs:
        data = ",".join(map(str, expand(path).encode()))
        lines.append(f'   {{"{path.stem}", (const char[]){{{data},0}}}},')
    args.output.write_text("\n".join([*lines, "   {0},", "};", ""]))


if __name__ == "__main__":
    main()
