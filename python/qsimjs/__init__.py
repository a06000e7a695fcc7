"""qsim from Python. Import `qsimjs.qiskit` or `qsimjs.cirq`."""

from .errors import QsimError, QsimWarning

__all__ = ["QsimError", "QsimWarning"]
