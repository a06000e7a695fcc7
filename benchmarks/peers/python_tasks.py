"""Times the same Qiskit code on Aer and on qsim, all on one core, and prints a JSON object.

Usage: python_tasks.py TASK RUNS
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import qiskit_aer
import qiskit_aer.primitives
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import ParameterVector
from qiskit.circuit.library import (
    PauliEvolutionGate,
    efficient_su2,
    quantum_volume,
    real_amplitudes,
    zz_feature_map,
)
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer.noise import NoiseModel

import qsimjs.qiskit

#: From the module with the primitives, the work to time. It gives exact values, or bits by shot.
Task = Callable[[Any], Callable[[], Any]]

OPTIONS = {"max_parallel_threads": 1, "device": "CPU"}
RANDOM = np.random.default_rng(1)


def estimating(pubs: list[Any]) -> Task:
    """Each pub is a call of its own."""

    def start(module: Any) -> Callable[[], Any]:  # noqa: ANN401
        estimator = module.EstimatorV2(options={"backend_options": OPTIONS})
        return lambda: [estimator.run([pub]).result()[0].data.evs for pub in pubs]

    return start


def sampling(circuit: QuantumCircuit, shots: int, **options: object) -> Task:
    def start(module: Any) -> Callable[[], Any]:  # noqa: ANN401
        sampler = module.SamplerV2(options={"backend_options": {**OPTIONS, **options}})
        return lambda: sampler.run([circuit], shots=shots).result()[0]

    return start


def random_sum(qubits: int, terms: int) -> SparsePauliOp:
    """Strings as the Jordan-Wigner mapping gives them: Z alone, or X and Y with Z between."""
    labels: set[str] = set()
    while len(labels) < terms:
        ends = np.sort(RANDOM.choice(qubits, RANDOM.choice([2, 4]), replace=False))
        letters = ["I"] * qubits
        is_diagonal = len(ends) == 2 and RANDOM.random() < 0.5
        for first, last in ends.reshape(-1, 2):
            letters[first:last] = ("I" if is_diagonal else "Z") * (last - first)
            letters[first] = letters[last] = "Z" if is_diagonal else "XY"[RANDOM.integers(2)]
        labels.add("".join(letters))
    return SparsePauliOp(sorted(labels), RANDOM.normal(size=terms))


def vqe() -> Task:
    circuit, energy = efficient_su2(4, reps=2), random_sum(4, 15)
    points = RANDOM.uniform(-3, 3, (200, circuit.num_parameters))
    return estimating([(circuit, energy, point) for point in points])


def ucc() -> Task:
    """Forty double excitations of six electrons, each of eight strings."""
    circuit = QuantumCircuit(12)
    circuit.x(range(6))
    strings = {
        "XXXY": 1,
        "XXYX": 1,
        "XYXX": -1,
        "YXXX": -1,
        "YYYX": -1,
        "YYXY": -1,
        "YXYY": 1,
        "XYYY": 1,
    }
    for angle in ParameterVector("t", 40):
        i, j, a, b = (
            q + half for half in (0, 6) for q in np.sort(RANDOM.choice(6, 2, False)).tolist()
        )
        between = [*range(i + 1, j), *range(a + 1, b)]
        terms = [
            (ends + "Z" * len(between), [i, j, a, b, *between], sign / 8)
            for ends, sign in strings.items()
        ]
        circuit.append(
            PauliEvolutionGate(SparsePauliOp.from_sparse_list(terms, 12), angle), range(12)
        )
    circuit = transpile(circuit, qiskit_aer.AerSimulator(), optimization_level=0)
    return estimating([(circuit, random_sum(12, 600), RANDOM.uniform(-1, 1, 40))])


def classifier() -> Task:
    circuit = zz_feature_map(8, reps=1).compose(real_amplitudes(8, reps=2))
    points = RANDOM.uniform(0, 3, (2000, circuit.num_parameters))
    return estimating([(circuit, SparsePauliOp("Z" * 8), points)])


def chip() -> Task:
    device, circuit = GenericBackendV2(6, seed=1), quantum_volume(6, seed=1)
    circuit.measure_all()
    circuit = transpile(circuit, device, scheduling_method="alap", seed_transpiler=1)
    return sampling(circuit, 100_000, noise_model=NoiseModel.from_backend(device))


def feedback() -> Task:
    rounds, last = ClassicalRegister(30, "rounds"), ClassicalRegister(5, "last")
    circuit = QuantumCircuit(QuantumRegister(6), rounds, last)
    for at, bit in enumerate(rounds):
        for qubit in range(5):
            circuit.ry(RANDOM.uniform(0, 1), qubit)
        circuit.cx(at % 5, 5)
        circuit.cx((at + 1) % 5, 5)
        circuit.measure(5, bit)
        with circuit.if_test((bit, 1)):
            circuit.x([5, at % 5])
    circuit.measure(range(5), last)
    return sampling(circuit, 5000)


def trotter() -> Task:
    circuit = QuantumCircuit(22)
    for _ in range(10):
        circuit.rx(0.3, range(22))
        circuit.rzz(0.4, range(0, 22, 2), range(1, 22, 2))
        circuit.rzz(0.4, range(1, 21, 2), range(2, 22, 2))
    spins = [SparsePauliOp.from_sparse_list([("Z", [qubit], 1)], 22) for qubit in range(22)]
    return estimating([(circuit, spins)])


TASKS = {task.__name__: task for task in (vqe, ucc, classifier, chip, feedback, trotter)}


def measure(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = work()
    return 1000 * (time.perf_counter() - start), answer


def agree(ours: Any, theirs: Any) -> bool:  # noqa: ANN401
    """Exact values within 1e-9, and the mean of each bit within five standard errors."""
    if isinstance(ours, list):
        return bool(np.allclose(ours, theirs, rtol=0, atol=1e-9))
    own, other = (each.join_data().to_bool_array() for each in (ours, theirs))
    error = np.sqrt((own.var(axis=0) + other.var(axis=0)) / len(own))
    return bool(np.all(abs(own.mean(axis=0) - other.mean(axis=0)) <= 5 * error))


def main() -> None:
    task, runs = TASKS[sys.argv[1]](), int(sys.argv[2])
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    works = [task(qsimjs.qiskit), task(qiskit_aer.primitives)]
    # They take turns. The first turn, in which qsim's process starts, is left out of the medians.
    first, *later = ([measure(work) for work in works] for _ in range(runs + 1))
    row = {
        "ms": statistics.median(ours[0] for ours, _ in later),
        "firstMs": first[0][0],
        "aerMs": statistics.median(theirs[0] for _, theirs in later),
        "agrees": agree(first[0][1], first[1][1]),
    }
    print(json.dumps(row))


if __name__ == "__main__":
    main()
