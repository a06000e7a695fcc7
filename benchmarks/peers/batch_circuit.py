"""The sweep that sections/batches.ts times, for a peer to time too.

A peer's script takes the qubits and the threads as its arguments, and prints one JSON object: the
microseconds for each point, and the first point's energy.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable

import numpy as np

LAYERS = 10
MIN_SECONDS = 0.25
MAX_POINTS = 65536
MAX_AMPLITUDES = 2**28


def angles_of(qubits: int, points: int) -> np.ndarray:
    """By point, layer, qubit, and then ry before rz."""
    count = points * LAYERS * qubits * 2
    return ((0.7 + 2.39 * np.arange(count)) % 6).reshape(points, LAYERS, qubits, 2)


def report(prepare: Callable[[np.ndarray, int], Callable[[], np.ndarray]]) -> None:
    """`prepare` takes the angles and the threads, and gives the work that finds the energies."""
    qubits, threads = map(int, sys.argv[1:])
    points = 4
    while True:
        work = prepare(angles_of(qubits, points), threads)
        work()
        start = time.perf_counter()
        energies = work()
        seconds = time.perf_counter() - start
        if seconds > MIN_SECONDS or points >= min(MAX_POINTS, MAX_AMPLITUDES >> qubits):
            break
        points *= 4
    print(json.dumps({"us": 1e6 * seconds / points, "first": float(energies[0])}))
