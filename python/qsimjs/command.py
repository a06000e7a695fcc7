"""Finds the `qsim` command: the one that is named, the wheel's own, or the one on the PATH."""

import os
import shlex
import shutil
from pathlib import Path

from .errors import QsimError

_CARRIED = Path(__file__).parent / "_qsim/bin/qsim.js"


def default_command() -> list[str]:
    if not _CARRIED.exists():
        return ["qsim"]
    if node := shutil.which("node"):
        return [node, str(_CARRIED)]
    raise QsimError(
        "qsimjs runs its simulator on Node.js, and there is no node on the PATH. Install Node "
        "20.19 or later, from nodejs.org or with: conda install -c conda-forge nodejs",
        "QSIM_DEVICE",
    )


def server_command() -> list[str]:
    named = os.environ.get("QSIM_COMMAND")
    if not named:
        return default_command()
    # On Windows a backslash parts folders, and escapes nothing.
    return shlex.split(named if os.name == "posix" else named.replace("\\", "\\\\"))
