"""The life of the process behind the package."""

import math
import multiprocessing
import os
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from qsimjs import QsimError, server

PACKAGE = Path(__file__).resolve().parents[1]
LAYER = [[name, [q], [1.0]] for q in range(14) for name in ("rx", "ry")] + [
    ["x", [q], [], [q + 1]] for q in range(13)
]
NOISE = {"version": 1, "gates": [{"after": ["cx"], "channel": "depolarizing", "p": 0.5}]}
#: It would take days.
ENDLESS = {"circuit": {"qubits": 14, "instructions": LAYER * 20}, "noise": NOISE, "shots": 10**9}


def cosine_of(angle: float) -> float:
    job = {"circuit": {"qubits": 1, "instructions": [["rx", [0], [angle]]]}, "observable": "Z0"}
    return float(server.submit([job], {}).results()[0]["expectation"][0])


def pid_of_server() -> int:
    cosine_of(0)
    assert server._server
    return server._server.process.pid


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.fixture
def fresh() -> Iterator[None]:
    server.shut_down()
    yield
    server.shut_down()


def test_ctrl_c_stops_the_work_and_keeps_the_process() -> None:
    pid, call = pid_of_server(), server.submit([ENDLESS], {})
    with pytest.raises(TimeoutError):
        call.results(0.3)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        call.results()
    assert call.error_code() == "QSIM_CANCELLED" and pid_of_server() == pid


def test_threads_get_their_own_answers() -> None:
    angles = [at / 50 for at in range(100)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(cosine_of, angles)) == [cosine_of(angle) for angle in angles]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_its_own_process() -> None:
    pid = pid_of_server()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(pid_of_server) != pid
    assert pid_of_server() == pid


def test_a_death_is_reported_and_the_next_call_starts_another() -> None:
    pid, call = pid_of_server(), server.submit([ENDLESS], {})
    os.kill(pid, signal.SIGKILL)
    with pytest.raises(QsimError, match="killed by signal 9"):
        call.results()
    assert pid_of_server() != pid


@pytest.mark.usefixtures("fresh")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("no-such-qsim", "Install a release"),
        ("sh -c 'echo last words >&2; exit 3'", "status 3\nlast words"),
        ("sh -c 'echo hello'", "hello.*no message"),
        ("""sh -c 'echo "{\\"protocol\\": 2}"'""", "protocol 2"),
    ],
)
def test_a_bad_command(command: str, message: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("QSIM_COMMAND", command)
    with pytest.raises(QsimError, match=message):
        cosine_of(0)


def test_an_oversized_request_is_refused() -> None:
    with pytest.raises(QsimError, match="64 MiB") as caught:
        server.submit([{"observable": "Z" * 2**26}], {}).results()
    assert caught.value.code == "QSIM_LIMIT" and cosine_of(0) == 1


@pytest.mark.parametrize("ending", ["pass", "os.kill(os.getpid(), 9)"])
def test_the_process_ends_with_python(ending: str) -> None:
    script = f"""
import os, sys, time
from qsimjs import server
call = server.submit([{ENDLESS!r}], {{}})
while call.fraction == 0: time.sleep(0.01)
print(server._server.process.pid, "qiskit" in sys.modules, flush=True)
{ending}"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=PACKAGE, capture_output=True, text=True
    )
    pid, has_qiskit = done.stdout.split()
    assert (has_qiskit, done.stderr) == ("False", "")
    deadline = time.monotonic() + 120
    while is_running(int(pid)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.usefixtures("fresh")
def test_it_works_without_poll_as_on_windows(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(server, "_CAN_POLL", False)
    monkeypatch.delattr(select, "poll")
    monkeypatch.delattr(select, "PIPE_BUF")
    assert cosine_of(0.0) == pytest.approx(1)
    turns = [["rx", [0], [math.pi / 30_000]]] * 30_000
    job = {"circuit": {"qubits": 1, "instructions": turns}, "observable": "Z0"}
    assert server.submit([job], {}).results()[0]["expectation"][0] == pytest.approx(-1)
