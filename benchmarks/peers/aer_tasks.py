"""Times everyday tasks in Qiskit Aer (CPU, f64, one thread; by default its statevector).

Usage: aer_tasks.py OUT_DIR [TASK...]
Tasks: bell gradient sweep noisy dynamic dynamic_branching sampling measurements surface_code
(default: all).
Prints one JSON line a task: its wall time in seconds, from a built circuit to the result in the
user's hands, and the result's value. dynamic_branching is dynamic with Aer's shot branching on.

So that another simulator can do the same work, OUT_DIR gets TASK.qasm (OpenQASM 3) and TASK.json
(shots, input values, observable, noise). An observable is a list of [Paulis, qubits, coefficient].
Angles come from a seeded generator, restarted for each task. Exact values should agree to
rounding. Sampled values depend on Aer's own generator, so they agree only statistically: "stderr"
is the standard error of one run.

  micromamba create -y -p DIR -c conda-forge python=3.12 qiskit 'qiskit-aer=0.17.2=cpu*'
  DIR/bin/python aer_tasks.py OUT_DIR

That build does not use Aer's AVX2 kernels: see aer_peer.py.
"""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

# Read when the libraries load, so set before they are imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import numpy as np
from qiskit import ClassicalRegister, QuantumCircuit, qasm3
from qiskit.circuit import Parameter
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error
from qiskit_aer.primitives import EstimatorV2

SEED = 1
OPTIONS = {"method": "statevector", "precision": "double", "max_parallel_threads": 1}

Save = Callable[..., None]

BELL_PROGRAM = f"""
import json
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator
circuit = QuantumCircuit(2)
circuit.h(0)
circuit.cx(0, 1)
circuit.measure_all()
result = AerSimulator(**{OPTIONS}).run(circuit, shots=1000, seed_simulator={SEED}).result()
print(json.dumps(result.get_counts(), sort_keys=True))
"""


def random_angles() -> Iterator[float]:
    """Yields angles in (0, 2 pi) from a Lehmer generator."""
    state = 20260 + 7919 * SEED
    while True:
        state = state * 48271 % 2147483647
        yield 2 * math.pi * (state / 2147483647)


def add_layers(circuit: QuantumCircuit, layers: int, angles: Iterator) -> QuantumCircuit:
    """Appends hardware-efficient layers: ry then rz on each qubit, then a chain of cx."""
    for _ in range(layers):
        for q in range(circuit.num_qubits):
            circuit.ry(next(angles), q)
            circuit.rz(next(angles), q)
        for q in range(circuit.num_qubits - 1):
            circuit.cx(q, q + 1)
    return circuit


def expectations(circuit: QuantumCircuit, terms: list, points: np.ndarray) -> np.ndarray:
    """Returns the exact expectation at each row of points (columns in circuit.parameters order)."""
    observable = SparsePauliOp.from_sparse_list(terms, circuit.num_qubits)
    estimator = EstimatorV2(options={"backend_options": OPTIONS, "default_precision": 0.0})
    return estimator.run([(circuit, observable, points)]).result()[0].data.evs


def sample(
    circuit: QuantumCircuit, shots: int, **options: object
) -> tuple[dict[str, int], float, float]:
    """Returns the counts, the wall seconds, and the part of them that Aer reports as simulation."""
    start = time.perf_counter()
    result = (
        AerSimulator(**{**OPTIONS, **options})
        .run(circuit, shots=shots, seed_simulator=SEED)
        .result()
    )
    counts = result.get_counts()
    return counts, time.perf_counter() - start, result.results[0].time_taken


def mean_over_shots(counts: dict[str, int], name: str, score: Callable[[str], float]) -> dict:
    """Returns the mean of score(bits) under name, and its standard error."""
    scores = np.repeat([float(score(bits)) for bits in counts], list(counts.values()))
    return {name: scores.mean(), "stderr": scores.std() / math.sqrt(scores.size)}


def bell(save: Save) -> dict:
    """A whole process, from start to exit, for 1000 shots of a Bell pair. Median of five."""
    circuit = QuantumCircuit(2)
    circuit.h(0)
    circuit.cx(0, 1)
    circuit.measure_all()
    save(circuit, shots=1000)
    times = []
    for _ in range(5):
        start = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-c", BELL_PROGRAM])
        times.append(time.perf_counter() - start)
    return {"seconds": sorted(times)[2], "value": json.loads(output)}


def gradient(save: Save) -> dict:
    """Energy and all 128 derivatives: 16 qubits, 4 layers, open Heisenberg chain.

    Aer has no gradient of its own, so this is the parameter-shift rule: 257 simulations.
    """
    n, layers = 16, 4
    inputs = [Parameter(f"t{i:03}") for i in range(2 * n * layers)]
    circuit = add_layers(QuantumCircuit(n), layers, iter(inputs))
    terms = [(pauli, [q, q + 1], 1.0) for q in range(n - 1) for pauli in ("XX", "YY", "ZZ")]
    point = np.fromiter(random_angles(), float, len(inputs))
    save(
        circuit,
        observable=terms,
        inputs={p.name: value for p, value in zip(inputs, point, strict=True)},
    )
    start = time.perf_counter()
    shifts = math.pi / 2 * np.eye(len(inputs))
    energies = expectations(circuit, terms, np.vstack([point, point + shifts, point - shifts]))
    plus, minus = energies[1:].reshape(2, -1)
    derivatives = (plus - minus) / 2
    return {
        "seconds": time.perf_counter() - start,
        "value": {
            "energy": energies[0],
            "gradientNorm": np.linalg.norm(derivatives),
            "gradientHead": derivatives[:4].tolist(),
        },
    }


def sweep(save: Save) -> dict:
    """MaxCut on a 10 x 10 grid: 16 qubits, a ring plus its diameters, 4 ramped QAOA layers."""
    n, layers = 16, 4
    edges = [[q, (q + 1) % n] for q in range(n)] + [[q, q + n // 2] for q in range(n // 2)]
    beta, gamma = Parameter("beta"), Parameter("gamma")
    circuit = QuantumCircuit(n)
    circuit.h(range(n))
    for layer in range(layers):
        for edge in edges:
            circuit.rzz(-(layer + 1) / layers * gamma, *edge)
        circuit.rx(2 * (layers - layer) / layers * beta, range(n))
    terms: list[tuple] = [("", [], len(edges) / 2), *(("ZZ", edge, -0.5) for edge in edges)]
    points = [{"beta": b / 10, "gamma": g / 10} for b in range(1, 11) for g in range(1, 11)]
    save(circuit, observable=terms, points=points)
    start = time.perf_counter()
    cuts = expectations(circuit, terms, np.array([[p["beta"], p["gamma"]] for p in points]))
    return {
        "seconds": time.perf_counter() - start,
        "value": {"bestCut": cuts.max(), "bestAt": points[cuts.argmax()], "meanCut": cuts.mean()},
    }


def noisy(save: Save) -> dict:
    """1000 noisy shots of 14 qubits: 4 layers, then their inverse. Without noise all bits are 0."""
    half = add_layers(QuantumCircuit(14), 4, random_angles())
    circuit = half.compose(half.inverse())
    circuit.measure_all()
    strengths = {"ry": 0.001, "rz": 0.001, "cx": 0.01}
    save(
        circuit,
        shots=1000,
        depolarizing=strengths,
        channel="after each gate, on its k qubits: rho -> (1 - p) rho + p I / 2^k",
    )
    model = NoiseModel()
    for gate, strength in strengths.items():
        model.add_all_qubit_quantum_error(
            depolarizing_error(strength, 2 if gate == "cx" else 1), gate
        )
    counts, seconds, simulation = sample(circuit, 1000, noise_model=model)
    return {
        "seconds": seconds,
        "simulationSeconds": simulation,
        "value": mean_over_shots(counts, "allZeroShare", lambda bits: "1" not in bits),
    }


def dynamic(save: Save, **options: object) -> dict:
    """1000 shots of 18 qubits: 5 layers, and between them a measurement that controls two gates."""
    n, angles = 18, random_angles()
    middle, final = ClassicalRegister(4, "mid"), ClassicalRegister(n, "out")
    circuit = QuantumCircuit(n)
    circuit.add_register(middle, final)
    for k, bit in enumerate(middle):
        add_layers(circuit, 1, angles)
        circuit.measure(4 * k, bit)
        with circuit.if_test((bit, 1)):
            circuit.x(4 * k)
            circuit.h(4 * k + 1)
    add_layers(circuit, 1, angles)
    circuit.measure(range(n), final)
    save(circuit, shots=1000)
    counts, seconds, simulation = sample(circuit, 1000, **options)
    return {
        "seconds": seconds,
        "simulationSeconds": simulation,
        "value": mean_over_shots(counts, "meanOnesOfAllBits", lambda bits: bits.count("1")),
    }


def sampling(save: Save) -> dict:
    """A million shots of 20 qubits: 10 layers of random u3 on each qubit and a brick row of cz."""
    n, angles = 20, random_angles()
    circuit = QuantumCircuit(n)
    for layer in range(10):
        for q in range(n):
            circuit.u(next(angles), next(angles), next(angles), q)
        for q in range(layer % 2, n - 1, 2):
            circuit.cz(q, q + 1)
    circuit.measure_all()
    save(circuit, shots=10**6)
    counts, seconds, simulation = sample(circuit, 10**6)
    return {
        "seconds": seconds,
        "simulationSeconds": simulation,
        "value": {
            "distinct": len(counts),
            **mean_over_shots(counts, "meanOnes", lambda bits: bits.count("1")),
        },
    }


def measurements(save: Save) -> dict:
    """10,000 shots of one qubit that is tossed a hundred times, by the faster of two methods."""
    circuit = QuantumCircuit(1, 100)
    for bit in range(100):
        circuit.h(0)
        circuit.measure(0, bit)
    save(circuit, shots=10_000)
    runs = [sample(circuit, 10_000, method=method) for method in ("automatic", "statevector")]
    counts, seconds, simulation = min(runs, key=lambda run: run[1])
    return {
        "seconds": seconds,
        "simulationSeconds": simulation,
        "value": mean_over_shots(counts, "meanOnes", lambda bits: bits.count("1")),
    }


def surface_code(save: Save) -> dict:
    """10,000 shots of ten rounds of the distance-3 rotated surface code, by stabilizers."""
    rounds, strength = 10, 0.005
    x_checks = [(0, 1, 3, 4), (4, 5, 7, 8), (1, 2), (6, 7)]
    z_checks = [(1, 2, 4, 5), (3, 4, 6, 7), (0, 3), (5, 8)]
    circuit = QuantumCircuit(17, 8 * rounds + 9)
    for turn in range(rounds):
        circuit.h(range(9, 13))
        for ancilla, data in enumerate(x_checks, 9):
            circuit.cx([ancilla] * len(data), data)
        for ancilla, data in enumerate(z_checks, 13):
            circuit.cx(data, [ancilla] * len(data))
        circuit.h(range(9, 13))
        circuit.measure(range(9, 17), range(8 * turn, 8 * turn + 8))
        circuit.reset(range(9, 17))
    circuit.measure(range(9), range(8 * rounds, 8 * rounds + 9))
    save(circuit, shots=10_000, depolarizing={"h": strength, "cx": strength})
    model = NoiseModel()
    model.add_all_qubit_quantum_error(depolarizing_error(strength, 1), "h")
    model.add_all_qubit_quantum_error(depolarizing_error(strength, 2), "cx")
    counts, seconds, simulation = sample(circuit, 10_000, method="stabilizer", noise_model=model)
    return {
        "seconds": seconds,
        "simulationSeconds": simulation,
        "value": mean_over_shots(counts, "meanOnes", lambda bits: bits.count("1")),
    }


TASKS: dict[str, Callable[[Save], dict]] = {
    "bell": bell,
    "gradient": gradient,
    "sweep": sweep,
    "noisy": noisy,
    "dynamic": dynamic,
    "dynamic_branching": partial(dynamic, shot_branching_enable=True),
    "sampling": sampling,
    "measurements": measurements,
    "surface_code": surface_code,
}


def save_task(stem: Path, circuit: QuantumCircuit, **definition: object) -> None:
    stem.with_suffix(".qasm").write_text(qasm3.dumps(circuit))
    stem.with_suffix(".json").write_text(json.dumps(definition) + "\n")


def main() -> None:
    names = sys.argv[2:] or list(TASKS)
    if len(sys.argv) < 2 or sys.argv[1].startswith("-") or not set(names) <= set(TASKS):
        sys.exit(f"usage: aer_tasks.py OUT_DIR [{' | '.join(TASKS)}]...")
    out_dir = Path(sys.argv[1])
    out_dir.mkdir(parents=True, exist_ok=True)
    for name in names:
        report = TASKS[name](partial(save_task, out_dir / name))
        rounded = {
            key: value if key == "value" else round(value, 3) for key, value in report.items()
        }
        print(json.dumps({"task": name, **rounded}), flush=True)


if __name__ == "__main__":
    main()
