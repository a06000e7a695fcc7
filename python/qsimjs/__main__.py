"""`python -m qsimjs` is the `qsim` command."""

import os
import subprocess
import sys

from .command import default_command
from .errors import QsimError

_DEVICE_FAILED = 4

try:
    words = [*default_command(), *sys.argv[1:]]
    if os.name == "posix":
        os.execvp(words[0], words)
    sys.exit(subprocess.call(words))
except (QsimError, OSError) as error:
    print(f"error: cannot start qsim: {error}", file=sys.stderr)
    sys.exit(_DEVICE_FAILED)
