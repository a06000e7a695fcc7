import os
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
os.environ.setdefault("QSIM_COMMAND", shlex.join(["node", str(ROOT / "dist/cli/main.js")]))
