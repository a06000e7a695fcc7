"""The manual's Python runs, and so does the example on a wheel outside the checkout."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_samples(page: str) -> None:
    samples = re.findall(r"^```python\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    assert samples
    for sample in samples:
        exec(compile(sample, page, "exec"), {})


def test_the_wheel_runs_the_example(tmp_path: Path) -> None:
    def run(*words: str | Path) -> str:
        return subprocess.run(
            words, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", ".", ROOT / "python")
    run(sys.executable, "-m", "venv", "--system-site-packages", "env")
    python, (wheel,) = tmp_path / "env/bin/python", tmp_path.glob("*.whl")
    run(python, "-m", "pip", "install", "--no-index", "--ignore-installed", "--no-deps", wheel)
    home = Path(run(python, "-I", "-c", "import qsimjs; print(qsimjs.__path__[0])").strip())
    assert home.is_relative_to(tmp_path) and (home / "py.typed").exists()
    found, exact = re.findall(r"-\d+\.\d+", run(python, "-I", ROOT / "examples/vqe.py"))
    assert float(found) == pytest.approx(float(exact), abs=1e-5)
    assert float(exact) == pytest.approx(-3 - 2 * 3**0.5, abs=1e-6)
