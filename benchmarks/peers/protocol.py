"""How peers.ts talks to a peer's runner: one JSON request a line on stdin, one answer on stdout.

With no requests a runner only loads its simulator, which shows whether that is installed.
"""

import json
import statistics
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Gate(NamedTuple):
    name: str  # Qiskit's, without the controls
    params: list[float]
    matrix: np.ndarray  # targets[0] is the least significant bit
    targets: list[int]
    controls: list[int]

    def whole_matrix(self) -> np.ndarray:
        """The matrix on the targets and then the controls."""
        size = len(self.matrix)
        whole = np.eye(size << len(self.controls), dtype=complex)
        whole[-size:, -size:] = self.matrix
        return whole


class Request(NamedTuple):
    qubits: int
    gates: list[Gate]
    precision: str
    threads: int
    runs: int
    indices: list[int]


class Answer(NamedTuple):
    times_by_fusion: dict[str, list[float]]  # milliseconds, one for each run
    amplitudes: list[complex]  # at the request's indices


def read_gate(matrix: list[float], **fields: object) -> Gate:
    size = 1 << len(fields["targets"])
    return Gate(matrix=np.array(matrix, float).view(complex).reshape(size, size), **fields)


def serve(benchmark: Callable[[Request], Answer]) -> None:
    for line in sys.stdin:
        fields = json.loads(line)
        gates = [read_gate(**gate) for gate in fields.pop("gates")]
        answer = benchmark(Request(gates=gates, **fields))
        medians = {size: statistics.median(times) for size, times in answer.times_by_fusion.items()}
        parts = [float(part) for value in answer.amplitudes for part in (value.real, value.imag)]
        reply = {"ms": min(medians.values()), "msByFusion": medians, "amplitudes": parts}
        print(json.dumps(reply), flush=True)
