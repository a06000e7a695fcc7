"""The process `qsim serve`. It starts on first use, is shared by all threads, and ends with Python.

Threads of its own do all reading and writing that may wait, so Ctrl-C never cuts a message short.
"""

import atexit
import collections
import contextlib
import io
import itertools
import os
import select
import signal
import subprocess
import tempfile
import threading
import time
import warnings
from typing import cast

from .command import server_command
from .errors import QsimError, QsimWarning, in_python_terms
from .messages import Json, MessageReader, encode

PROTOCOL = 1
_SECONDS_TO_END = 3
_LAST_WORDS_BYTES = 4000
#: Windows has no poll, so there every message goes by the writing thread, which blocks.
_CAN_POLL = hasattr(select, "poll")

_ids = itertools.count(1)


class Call:
    """One request, from when it is sent."""

    def __init__(self, server: "_Server", number: int) -> None:
        self.fraction = 0.0
        #: From its sending to its reply.
        self.seconds = 0.0
        self._sent_at = time.perf_counter()
        self._server = server
        self._number = number
        self._reply: dict[str, Json] | None = None
        self._finished = threading.Event()

    def done(self) -> bool:
        return self._reply is not None

    def error_code(self) -> str | None:
        code: str | None = (self._reply or {}).get("error", {}).get("code")
        return code

    def cancel(self) -> bool:
        """False if it is too late."""
        if self.done() or self._server.owner != os.getpid():
            return False
        self._server.send(encode({"cancel": self._number}))
        self.finish({"error": {"code": "QSIM_CANCELLED", "message": "the job was cancelled"}})
        return True

    def finish(self, reply: dict[str, Json]) -> None:
        if self._reply is None:
            self.seconds = time.perf_counter() - self._sent_at
            self._reply = reply
            self.fraction = 1.0 if "results" in reply else self.fraction
        self._finished.set()

    def results(self, timeout: float | None = None) -> list[dict[str, Json]]:
        """Waits for each job's result. Ctrl-C cancels the work, and a TimeoutError does not."""
        if not self.done() and self._server.owner != os.getpid():
            raise QsimError("this job belongs to the process that forked this one; run it again")
        try:
            if not self.done():
                self._finished.wait(timeout)
        except BaseException:
            self.cancel()
            raise
        if self._reply is None:
            raise TimeoutError(f"the job has not ended within {timeout} s")
        for note in self._reply.pop("notes", ()):
            warnings.warn(in_python_terms(note), QsimWarning, stacklevel=3)
        if error := self._reply.get("error"):
            raise QsimError(in_python_terms(error["message"]), error["code"])
        results: list[dict[str, Json]] = self._reply["results"]
        return results


class _Server:
    def __init__(self) -> None:
        self.command = os.environ.get("QSIM_COMMAND") or "qsim"
        self.owner = os.getpid()
        self.calls: dict[int, Call] = {}
        self.has_ended = False
        #: The first stays until all of it is written. None closes the pipe.
        self._outbox: collections.deque[bytes | None] = collections.deque()
        self._has_mail = threading.Condition()
        self._stderr = tempfile.TemporaryFile(buffering=0)
        try:
            # In a session of its own, it does not get the terminal's Ctrl-C.
            self.process = subprocess.Popen(
                [*server_command(), "serve"],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except QsimError:
            self._stderr.close()
            raise
        except (OSError, ValueError) as error:
            self._stderr.close()
            raise QsimError(
                f"cannot start {self.command!r}: {error}. Install a release's wheel, which carries "
                "qsim, or set QSIM_COMMAND to the command that runs it.",
                "QSIM_DEVICE",
            ) from None
        self._stdin = cast(io.RawIOBase, self.process.stdin)
        self._stdout = cast(io.RawIOBase, self.process.stdout)
        if _CAN_POLL:
            os.set_blocking(self._stdin.fileno(), False)
        for work in (self._write, self._read):
            threading.Thread(target=work, name="qsim", daemon=True).start()

    def send(self, message: bytes | None) -> None:
        with self._has_mail, contextlib.suppress(OSError, ValueError):
            # A pipe takes a short message whole or not at all.
            is_short = _CAN_POLL and message is not None and len(message) <= select.PIPE_BUF
            if self._outbox or not (is_short and message and self._stdin.write(message)):
                self._outbox.append(message)
                self._has_mail.notify()

    def _write(self) -> None:
        if room := select.poll() if _CAN_POLL else None:
            room.register(self._stdin, select.POLLOUT)
        with contextlib.suppress(OSError), self._stdin:
            while True:
                with self._has_mail:
                    self._has_mail.wait_for(lambda: self._outbox)
                if (message := self._outbox[0]) is None:
                    return
                rest = memoryview(message)
                while rest:
                    if room:
                        room.poll()
                    rest = rest[self._stdin.write(rest) or 0 :]
                self._outbox.popleft()

    def _read(self) -> None:
        reader = MessageReader(self._stdout)
        try:
            if (protocol := reader.read().get("protocol")) != PROTOCOL:
                raise ValueError(
                    f"it speaks protocol {protocol}, and this package {PROTOCOL}; "
                    "install the same release of both"
                )
            while True:
                self._deliver(reader.read())
        except Exception as error:
            cause = "" if isinstance(error, EOFError) else f": {str(error) or type(error).__name__}"
        with _lock:
            self.has_ended = True
        status = self.stop()
        self._stderr.seek(max(0, self._stderr.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
        last_words = (self._stderr.read() or b"").decode(errors="replace")
        ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        message = f"{self.command} serve {ending}{cause}\n{last_words}".strip()
        for call in self.calls.values():
            call.finish({"error": {"code": "QSIM_DEVICE", "message": message}})
        self.close_files()

    def _deliver(self, reply: dict[str, Json]) -> None:
        if "progress" in reply:
            self.calls[reply["id"]].fraction = reply["progress"]["fraction"]
            return
        with _lock:
            # Replies come in order, so one to a request too long to read is for the oldest.
            call = self.calls.pop(reply["id"] or next(iter(self.calls)))
        call.finish(reply)

    def stop(self) -> int:
        """Ends the process and all that it has started, and gives its status."""
        self.send(None)
        for ending in ("SIGTERM", "SIGKILL"):
            try:
                return self.process.wait(_SECONDS_TO_END)
            except subprocess.TimeoutExpired:
                with contextlib.suppress(ProcessLookupError):
                    if os.name == "posix":
                        os.killpg(self.process.pid, signal.Signals[ending])
                    else:
                        self.process.kill()
        return self.process.wait()

    def close_files(self) -> None:
        for file in (self._stdout, self._stderr):
            file.close()

    def disown(self) -> None:
        """In a forked child, whose copies of the pipes would keep the process alive."""
        self._stdin.close()
        self.close_files()
        self.process.returncode = 0


_lock = threading.Lock()
_server: _Server | None = None


def submit(jobs: list[dict[str, Json]], placement: dict[str, Json]) -> Call:
    """Sends jobs as they are now, so that later changes to their arrays have no effect."""
    global _server
    number = next(_ids)
    # Progress that cannot be written also tells the server that Python has been killed.
    message = encode({"id": number, "jobs": jobs, "placement": placement, "progress": True})
    with _lock:
        if _server is None or _server.has_ended or _server.process.poll() is not None:
            _server = _Server()
        call = _server.calls[number] = Call(_server, number)
        _server.send(message)
    return call


@atexit.register
def shut_down() -> None:
    """Cancels all work and ends the process. The next call starts another."""
    global _server
    with _lock:
        server, _server = _server, None
        calls = list(server.calls.values()) if server else []
    for call in calls:
        call.cancel()
    if server:
        server.stop()


def _forget_server() -> None:
    global _lock, _server
    if _server:
        _server.disown()
    _lock, _server = threading.Lock(), None


if os.name == "posix":
    os.register_at_fork(after_in_child=_forget_server)
