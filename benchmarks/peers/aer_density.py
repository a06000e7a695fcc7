"""Times quantum volume under a chip's noise on Aer's density matrix (CPU, f64, one thread).

Usage: aer_density.py QUBITS SHOTS RUNS MIN_TIME
The chip is Qiskit's GenericBackendV2. Prints one JSON line: the transpiled program, the noise
model, the median time from that circuit to its counts, and the state of the first qubits.
"""

import json
import os
import statistics
import sys
import time

# Read when the libraries load, so set before they are imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

from qiskit import qasm3, transpile
from qiskit.circuit.library import quantum_volume
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel

import protocol

MOST_KEPT = 6


def main(qubits: int, shots: int, runs: int, min_time: int) -> None:
    chip = GenericBackendV2(qubits, seed=1)
    noise = NoiseModel.from_backend(chip)
    gates = transpile(quantum_volume(qubits, seed=1), chip, seed_transpiler=1, optimization_level=1)
    simulator = AerSimulator(method="density_matrix", noise_model=noise, max_parallel_threads=1)
    kept = list(range(min(qubits, MOST_KEPT)))
    measured = gates.measure_all(inplace=False)
    # Beside a long run, saving a small matrix costs nothing, and saves a second run.
    saving = gates.copy()
    saving.save_density_matrix(kept)
    saving.measure_all()

    started = time.perf_counter()
    matrix = simulator.run(saving, shots=shots).result().data()["density_matrix"].data
    times = [1e3 * (time.perf_counter() - started)]

    def run() -> float:
        start = time.perf_counter()
        simulator.run(measured, shots=shots).result().get_counts()
        return 1e3 * (time.perf_counter() - start)

    if times[0] < 10_000:
        times = protocol.repeat(run, runs, min_time)
    answer = {
        "program": qasm3.dumps(measured),
        "noise": noise.to_dict(serializable=True),
        "ms": statistics.median(times),
        "kept": kept,
        "matrix": [float(part) for value in matrix.flat for part in (value.real, value.imag)],
    }
    print(json.dumps(answer))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
