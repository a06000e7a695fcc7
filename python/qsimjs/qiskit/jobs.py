"""Qiskit's two kinds of job. Both are sent to qsim when they are made."""

import itertools
import os
import uuid
from collections.abc import Callable
from typing import Generic, TypeVar

from qiskit.primitives import BasePrimitiveJob
from qiskit.providers import BackendV2, JobStatus, JobTimeoutError, JobV1

from ..messages import Json
from ..server import Call

Result = TypeVar("Result")

_START, _numbers = uuid.uuid4(), itertools.count()


def new_job_id() -> str:
    return f"{_START}-{os.getpid()}-{next(_numbers)}"


class _Job(Generic[Result]):
    def __init__(self, call: Call, assemble: Callable[[list[Json]], Result]) -> None:
        self._call = call
        self._assemble = assemble
        self._result: Result | None = None

    def result(self, timeout: float | None = None) -> Result:
        """Waits for the result. Ctrl-C cancels the job."""
        if self._result is None:
            try:
                results = self._call.results(timeout)
            except TimeoutError as error:
                raise JobTimeoutError(str(error)) from None
            self._result = self._assemble(results)
        return self._result

    def status(self) -> JobStatus:
        if not self._call.done():
            return JobStatus.RUNNING
        code = self._call.error_code()
        return {None: JobStatus.DONE, "QSIM_CANCELLED": JobStatus.CANCELLED}.get(
            code, JobStatus.ERROR
        )

    def progress(self) -> float:
        """An estimate of the share of the work that is done."""
        return self._call.fraction

    def cancel(self) -> bool:
        return self._call.cancel()

    def done(self) -> bool:
        return bool(self.status() == JobStatus.DONE)

    def running(self) -> bool:
        return not self._call.done()

    def cancelled(self) -> bool:
        return bool(self.status() == JobStatus.CANCELLED)

    def in_final_state(self) -> bool:
        return self._call.done()


class PrimitiveJob(_Job[Result], BasePrimitiveJob):
    def __init__(self, call: Call, assemble: Callable[[list[Json]], Result]) -> None:
        _Job.__init__(self, call, assemble)
        BasePrimitiveJob.__init__(self, new_job_id())


class BackendJob(_Job[Result], JobV1):
    def __init__(
        self, backend: BackendV2, job_id: str, call: Call, assemble: Callable[[list[Json]], Result]
    ) -> None:
        _Job.__init__(self, call, assemble)
        JobV1.__init__(self, backend, job_id)

    def submit(self) -> None:
        raise RuntimeError("the job has been submitted by run")
