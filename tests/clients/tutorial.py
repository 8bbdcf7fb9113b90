# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

"""Runs the tutorial's code as its reader would, and checks its output. Usage: DEVENQ_RUN"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def blocks(page: str, language: str) -> str:
    """Joins the page's code blocks of one language, in order."""
    found = re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    assert found, f"{page} has no block of {language}"
    return "".join(found)


kernels = blocks("docs/tutorial.md", "c")
expected = blocks("docs/tutorial.md", "text")

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "tutorial.cl").write_text(kernels)
    Path(folder, "tutorial.py").write_text(blocks("docs/tutorial.md", "python"))

    # Debian installs PyOpenCL for its own Python, which need not be the first in the path.
    launcher = str(Path(sys.argv[1]).resolve())
    command = [launcher, "--sim", "vega10", "/usr/bin/python3", "tutorial.py"]
    environment = os.environ | {"XDG_CACHE_HOME": folder}
    printed = subprocess.check_output(command, cwd=folder, env=environment, text=True)

assert printed == expected, f"The tutorial's code printed\n{printed}but its page has\n{expected}"
assert blocks("README.md", "c") in kernels, "The README's kernel is not one of the tutorial's."
