"""Times the CPU simulator of Google's qsim with its own gate fusion, at several fusion sizes.

Needs NumPy and qsimcirq 0.21 on x86-64 Linux, but not Cirq. It has only f32.
Under QSIM_CPU_ISA=avx2 it uses its AVX2 module, as qsim does.
Timed, by that simulator's own clock: fusion and gates on an allocated, zeroed state.
"""

# conda-forge has qsimcirq for Python 3.9, which would fail on `int | None`.
from __future__ import annotations

import ctypes as C
import importlib
import importlib.util
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

import protocol

FUSION_SIZES = (2, 3, 4, 5)


def load_simulator() -> ModuleType:
    """Loads the compiled module alone, because the package's __init__ imports Cirq."""
    package = importlib.util.find_spec("qsimcirq")
    if package is None:
        sys.exit(f"{sys.executable} has no qsimcirq")
    sys.path += package.submodule_search_locations or []
    with open("/proc/cpuinfo") as cpuinfo:
        is_wide = "avx512f" in cpuinfo.read() and os.environ.get("QSIM_CPU_ISA") != "avx2"
    return importlib.import_module("qsim_avx512" if is_wide else "qsim_avx2")


simulator = load_simulator()


def new_circuit(qubits: int, gates: list[protocol.Gate]) -> object:
    circuit = simulator.Circuit()
    circuit.num_qubits = qubits
    moments, free_at = [], [0] * qubits
    for gate in gates:  # each gate in the earliest moment that it fits, as Cirq places them
        operands = gate.targets + gate.controls
        moments.append(max(free_at[qubit] for qubit in operands))
        for qubit in operands:
            free_at[qubit] = moments[-1] + 1
    for moment, gate in (
        (moments[at], gates[at]) for at in sorted(range(len(gates)), key=moments.__getitem__)
    ):
        # Gates that are marked as controlled are not fused, so hand over the whole matrix.
        whole = gate.whole_matrix()
        operands = (gate.targets + gate.controls)[::-1]
        simulator.add_matrix_gate(moment, operands, whole.view(float).ravel().tolist(), circuit)
    return circuit


def simulate(options: dict) -> tuple[float, list[complex]]:
    """Returns the milliseconds that the simulator logs for fusion and gates, and the amplitudes."""
    with tempfile.TemporaryFile("w+") as log:
        stdout = os.dup(1)
        os.dup2(log.fileno(), 1)
        try:
            amplitudes = simulator.qsim_simulate(options)
        finally:
            C.CDLL(None).fflush(None)
            os.dup2(stdout, 1)
            os.close(stdout)
        log.seek(0)
        fusion, gates = re.findall(r"^(?:fuse |simu )?time is (\S+) seconds", log.read(), re.M)
    return 1e3 * (float(fusion) + float(gates)), amplitudes


@contextmanager
def prepare(request: protocol.Request) -> Iterator[protocol.Simulation]:
    bitstrings = [format(index, f"0{request.qubits}b")[::-1] for index in request.indices]
    options = {
        "c": new_circuit(request.qubits, request.gates),
        "i": "\n".join(bitstrings),  # the amplitudes wanted, with qubit 0 on the left
        "t": request.threads,
        "s": 1,  # seed
        "v": 2,  # verbosity, enough to log the times
        "z": True,  # denormals are zeros
        "g": False,
        "gmode": 0,
        "gsst": 512,
        "gdb": 16,  # GPU settings: unused, but required
    }
    amplitudes: list[complex] = []

    def run(fusion: int | None) -> float:
        milliseconds, amplitudes[:] = simulate({**options, "f": fusion})
        return milliseconds

    yield protocol.Simulation(run, lambda: amplitudes)


if __name__ == "__main__":
    protocol.serve(prepare, FUSION_SIZES)
