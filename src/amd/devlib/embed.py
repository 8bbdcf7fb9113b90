# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Writes binary files as a C table of devenq_binary, for binaries.h."""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("inputs", type=Path, nargs="+")
    args = parser.parse_args()

    lines = ['#include "binaries.h"']
    for number, path in enumerate(args.inputs):
        data = ",".join(map(str, path.read_bytes()))
        lines.append(f"static const _Alignas(8) unsigned char data{number}[] = {{{data}}};")

    lines.append("const struct devenq_binary devenq_binaries[] = {")
    for number, path in enumerate(args.inputs):
        lines.append(f'   {{"{path.stem}", data{number}, sizeof(data{number})}},')
    lines.append("   {0},\n};\n")
    args.output.write_text("\n".join(lines))


if __name__ == "__main__":
    main()
