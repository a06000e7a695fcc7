"""What qsim's errors and notes become in Python."""

import re


class QsimError(Exception):
    """qsim refused or failed. `code` is stable across releases, such as `QSIM_LIMIT`."""

    def __init__(self, message: str, code: str = "QSIM_BAD_ARGUMENT") -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[0])


class QsimWarning(UserWarning):
    """A note, such as why a state is not where it was asked to be."""


_SPELLINGS = {
    "backend: 'cuda'": "device='GPU'",
    "backend: 'cpu'": "device='CPU'",
    "gpuIds": "gpu_ids",
    "gpuMemory": "gpu_memory",
    "hostMemory": "host_memory",
    "'f32'": "'single'",
    "'f64'": "'double'",
    "'density-matrix'": "'density_matrix'",
    "'trajectories'": "'statevector'",
    ": ": "=",
}


def in_python_terms(message: str) -> str:
    """The server names options between backticks, as its own library spells them."""

    def respell(option: re.Match[str]) -> str:
        return re.sub("|".join(_SPELLINGS), lambda word: _SPELLINGS[word[0]], option[0])

    return re.sub(r"`[^`]+`", respell, message)
