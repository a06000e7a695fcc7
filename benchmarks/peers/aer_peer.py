"""Times Qiskit Aer's CPU statevector method with its own gate fusion, at several fusion sizes.

Needs qiskit-aer 0.17. conda-forge's build lacks Aer's vector kernels, so it is not Aer at its best.
Timed, by Aer's own clock: fusion, gates, and allocating and zeroing the state, which Aer does not
report apart.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from qiskit import QuantumCircuit
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit_aer import AerSimulator

import protocol

FUSION_SIZES = (5, 4, 3, 2)


def new_circuit(qubits: int, gates: list[protocol.Gate], native: set[str]) -> QuantumCircuit:
    """A gate that Aer has a kernel for goes by its name, and any other as a matrix."""
    standard = get_standard_gate_name_mapping()
    circuit = QuantumCircuit(qubits)
    for gate in gates:
        name = "c" * len(gate.controls) + gate.name
        if name in native and name in standard and len(standard[name].params) == len(gate.params):
            circuit.append(standard[name].base_class(*gate.params), gate.controls + gate.targets)
        elif gate.name == "x":
            circuit.mcx(gate.controls, gate.targets[0])
        else:
            circuit.unitary(gate.whole_matrix(), gate.targets + gate.controls)
    return circuit


@contextmanager
def prepare(request: protocol.Request) -> Iterator[protocol.Simulation]:
    simulator = AerSimulator(
        method="statevector",
        precision={"f32": "single", "f64": "double"}[request.precision],
        max_parallel_threads=request.threads,
        enable_truncation=False,  # dropping idle qubits would renumber the amplitudes
    )
    circuit = new_circuit(request.qubits, request.gates, set(simulator.configuration().basis_gates))
    circuit.save_amplitudes(request.indices)
    amplitudes: list[complex] = []

    def run(fusion: int | None) -> float:
        result = simulator.run(circuit, shots=1, fusion_max_qubit=fusion).result()
        amplitudes[:] = result.data()["amplitudes"]
        return 1e3 * result.results[0].time_taken

    yield protocol.Simulation(run, lambda: amplitudes)


if __name__ == "__main__":
    protocol.serve(prepare, FUSION_SIZES)
