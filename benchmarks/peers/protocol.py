"""How peers.ts talks to a peer's runner: one JSON request a line on stdin, one answer on stdout.

With no requests a runner only loads its simulator, which shows whether that is installed.
"""

import json
import statistics
import sys
from collections.abc import Callable
from typing import NamedTuple

import flat_qasm


class Request(NamedTuple):
    qubits: int
    gates: list[flat_qasm.Gate]
    precision: str
    threads: int
    runs: int
    indices: list[int]


class Answer(NamedTuple):
    times_by_fusion: dict[str, list[float]]  # milliseconds, one for each run
    amplitudes: list[complex]  # at the request's indices


def serve(benchmark: Callable[[Request], Answer]) -> None:
    for line in sys.stdin:
        fields = json.loads(line)
        answer = benchmark(Request(*flat_qasm.parse(fields.pop("program")), **fields))
        medians = {size: statistics.median(times) for size, times in answer.times_by_fusion.items()}
        parts = [float(part) for value in answer.amplitudes for part in (value.real, value.imag)]
        reply = {"ms": min(medians.values()), "msByFusion": medians, "amplitudes": parts}
        print(json.dumps(reply), flush=True)
