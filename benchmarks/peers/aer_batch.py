"""Times the sweep of batch_circuit.py in Qiskit Aer's estimator, in f64."""

from collections.abc import Callable

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import ParameterVector
from qiskit.quantum_info import SparsePauliOp
from qiskit_aer.primitives import EstimatorV2

import batch_circuit


def prepare(angles: np.ndarray, threads: int) -> Callable[[], np.ndarray]:
    points, layers, qubits, _ = angles.shape
    names = iter(ParameterVector("a", 2 * layers * qubits))
    circuit = QuantumCircuit(qubits)
    for _ in range(layers):
        for qubit in range(qubits):
            circuit.ry(next(names), qubit)
            circuit.rz(next(names), qubit)
        for qubit in range(qubits - 1):
            circuit.cx(qubit, qubit + 1)
    observable = SparsePauliOp.from_sparse_list([("Z", [0], 1), ("Z", [qubits - 1], 1)], qubits)
    options = {
        "method": "statevector",
        "max_parallel_threads": threads,
        "runtime_parameter_bind_enable": True,
    }
    estimator = EstimatorV2(options={"backend_options": options})
    return lambda: (
        estimator.run([(circuit, observable, angles.reshape(points, -1))]).result()[0].data.evs
    )


if __name__ == "__main__":
    batch_circuit.report(prepare)
