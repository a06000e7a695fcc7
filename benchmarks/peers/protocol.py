"""How peers.ts talks to a peer's runner: one JSON request a line on stdin, one answer on stdout.

A runner first prints a line to say that its simulator has loaded.
"""

from __future__ import annotations

import json
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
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
    indices: list[int]


class Simulation(NamedTuple):
    """One circuit, ready to run."""

    run: Callable[[int | None], float]  # from |0...0> with this fusion size; returns milliseconds
    amplitudes: Callable[[], Sequence[complex]]  # at the request's indices, after the last run


def read_gate(
    name: str, params: list[float], matrix: list[float], targets: list[int], controls: list[int]
) -> Gate:
    entries = np.array(matrix, float).view(complex).reshape(1 << len(targets), -1)
    return Gate(name, params, entries, targets, controls)


def repeat(run: Callable[[], float], runs: int, min_time: float) -> list[float]:
    """At least `runs` times, and more until `min_time` milliseconds have passed."""
    times: list[float] = []
    ends_at = time.perf_counter() + min_time / 1e3
    while len(times) < runs or time.perf_counter() < ends_at:
        times.append(run())
    return times


def time_best_fusion(
    run: Callable[[int | None], float], sizes: Sequence[int | None], runs: int, min_time: float
) -> dict:
    """Tries each size briefly, then takes the median at the one with the shortest time."""
    tried = {size: repeat(partial(run, size), 1, min_time / 2) for size in sizes}
    best = min(sizes, key=lambda size: min(tried[size]))
    times = tried[best] + repeat(
        lambda: run(best), runs - len(tried[best]), min_time - sum(tried[best])
    )
    return {
        "ms": statistics.median(times),
        "runs": len(times),
        "fusion": str(best or "default"),
        "msByFusion": {str(size or "default"): min(tried[size]) for size in sizes},
    }


def serve(
    prepare: Callable[[Request], AbstractContextManager[Simulation]], sizes: Sequence[int | None]
) -> None:
    print("ready", flush=True)
    for number, line in enumerate(sys.stdin):
        fields = json.loads(line)
        runs, min_time = fields.pop("runs"), fields.pop("minTime")
        gates = [read_gate(**gate) for gate in fields.pop("gates")]
        with prepare(Request(gates=gates, **fields)) as simulation:
            if number == 0:  # a library's first call pays for loading its kernels
                simulation.run(sizes[0])
            answer = time_best_fusion(simulation.run, sizes, runs, min_time)
            values = simulation.amplitudes()
        answer["amplitudes"] = [
            float(part) for value in values for part in (value.real, value.imag)
        ]
        print(json.dumps(answer), flush=True)
