"""Beside Cirq's own simulators."""

import inspect
from collections import Counter

import cirq
import numpy as np
import pytest
import sympy

from qsimjs import QsimError, QsimWarning
from qsimjs.cirq import QsimSimulator
from support import assert_alike

QUBITS = A, B, C, D = cirq.LineQubit.range(4)
T, U = sympy.symbols("t u")
CIRQ = cirq.Simulator(dtype=np.complex128, seed=1)
START = cirq.testing.random_superposition(16, random_state=1)

POWERS = [
    kind
    for _, kind in inspect.getmembers(cirq, inspect.isclass)
    if issubclass(kind, cirq.EigenGate)
    and "global_shift" in inspect.signature(kind).parameters
    and not inspect.isabstract(kind)
]
GATES = [
    *(kind(exponent=e, global_shift=s) for kind in POWERS for e, s in [(1, 0), (0.5, 0), (T, 0.3)]),
    *(cirq.rx(T), cirq.ry(T * U), cirq.rz(sympy.sin(T) / 3 + U**2), cirq.ms(T), cirq.givens(U)),
    *(cirq.S**-1, cirq.CSWAP, cirq.FSimGate(T, 0.2), cirq.QubitPermutationGate([2, 0, 1])),
    cirq.PhasedXZGate(x_exponent=T, z_exponent=0.2, axis_phase_exponent=U),
    cirq.MatrixGate(cirq.testing.random_unitary(8, random_state=1)),
    cirq.QuantumFourierTransformGate(4),
    cirq.DiagonalGate([0.1, 0.5, 0.7, 2]),
    cirq.DensePauliString("XYZ", coefficient=1j),
    cirq.GlobalPhaseGate(1j),
    cirq.ControlledGate(cirq.ry(T), control_values=[0, 1]),
    cirq.ControlledGate(cirq.ISWAP, control_values=[(0, 1), 0]),
    cirq.ControlledGate(cirq.H, control_values=cirq.SumOfProducts([[0, 1], [1, 0]])),
    cirq.ControlledGate(cirq.CZPowGate(exponent=0.3, global_shift=0.2)),
]


@pytest.mark.parametrize("gate", GATES, ids=str)
def test_gates(gate: cirq.Gate) -> None:
    circuit = cirq.Circuit(gate(*[C, A, D, B][: cirq.num_qubits(gate)]))
    arguments = (circuit, cirq.Zip(cirq.Points("t", [0.3, -1.2]), cirq.Points("u", [2, 0.1])))
    ours, theirs = (
        each.simulate_sweep(*arguments, qubit_order=[B, A, C, D], initial_state=START)
        for each in (QsimSimulator(), CIRQ)
    )
    for own, other in zip(ours, theirs, strict=True):
        assert own.params == other.params and own.qubit_map == other.qubit_map
        np.testing.assert_allclose(own.final_state_vector, other.final_state_vector, atol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_random_circuits(seed: int) -> None:
    circuit = cirq.testing.random_circuit(8, 12, 0.9, random_state=seed)
    circuit += cirq.qft(*sorted(circuit.all_qubits()))
    ours, theirs = (each.simulate(circuit, initial_state=seed) for each in (QsimSimulator(), CIRQ))
    np.testing.assert_allclose(ours.final_state_vector, theirs.final_state_vector, atol=1e-12)


def test_expectation_values_under_channels() -> None:
    circuit = cirq.Circuit(
        cirq.testing.random_circuit(QUBITS, 6, 1, random_state=1),
        [cirq.rx(T)(A), cirq.amplitude_damp(0.3)(A), cirq.reset(B), cirq.phase_flip(0.2)(D)],
        [cirq.asymmetric_depolarize(error_probabilities={"XI": 0.2, "ZY": 0.1})(C, A)],
        cirq.X(C).with_probability(0.3),
    )
    sums = [cirq.Z(A) * cirq.Y(C) + 0.5 * cirq.X(D) + 2, cirq.Z(A) + cirq.Y(A), cirq.Z(B)]
    noise = cirq.depolarize(0.02)
    arguments = (sums, cirq.Linspace("t", 0, 1, 3))
    ours = QsimSimulator(noise=noise).simulate_expectation_values_sweep(circuit, *arguments)
    # Given the noise itself, Cirq would add moments, and so noise, where it splits a sweep.
    exact = cirq.DensityMatrixSimulator(dtype=np.complex128)
    theirs = exact.simulate_expectation_values_sweep(circuit.with_noise(noise), *arguments)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)
    with pytest.warns(QsimWarning, match="standard errors"):
        QsimSimulator(method="statevector").simulate_expectation_values(circuit, sums, {"t": 1})


def histogram(result: cirq.Result) -> Counter[bytes]:
    rows = [own.reshape(len(own), -1).astype(np.uint8) for _, own in sorted(result.records.items())]
    return Counter(row.tobytes() for row in np.hstack(rows))


@pytest.mark.parametrize(
    "condition",
    [
        "m",
        cirq.KeyCondition(cirq.MeasurementKey("m"), 0),
        cirq.BitMaskKeyCondition("m", bitmask=2, target_value=2, equal_target=True),
        sympy.Symbol("m") > 1,
        sympy.Xor(sympy.IndexedBase("m")[0] > 0, sympy.IndexedBase("m")[1] > 0),
        sympy.Eq((sympy.Symbol("m") - 5) % 3, 1),
    ],
    ids=str,
)
def test_classical_control(condition: object) -> None:
    confusion = {(1, 0): np.array([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 0, 1, 0], [0, 0, 0.2, 0.8]])}
    circuit = cirq.Circuit(
        [cirq.ry(1)(A), cirq.ry(2)(B), cirq.measure(A, B, key="m"), cirq.H(A)],
        cirq.measure(B, A, key="m", invert_mask=(True,), confusion_map=confusion),
        cirq.X(C).with_classical_controls(condition),
        cirq.measure(C, key="out"),
    )
    ours, theirs = (each.run(circuit, repetitions=800) for each in (QsimSimulator(seed=1), CIRQ))
    assert ours.records["m"].shape == (800, 2, 2)
    assert_alike(histogram(ours), histogram(theirs))


def test_subcircuits_and_pauli_measurements() -> None:
    inner = cirq.FrozenCircuit(cirq.ry(T)(A), cirq.measure(A, key="m"))
    circuit = cirq.Circuit(
        cirq.CircuitOperation(inner, repetitions=2, use_repetition_ids=True).with_tags("tag"),
        cirq.measure_single_paulistring(cirq.Z(A) * cirq.X(B), key="parity"),
    )
    ours, theirs = (each.run(circuit, {"t": 1}, 600) for each in (QsimSimulator(seed=1), CIRQ))
    assert ours.records.keys() == theirs.records.keys()
    assert_alike(histogram(ours), histogram(theirs))


def test_simulate_collapses() -> None:
    circuit = cirq.Circuit(cirq.H(A), cirq.CX(A, C), cirq.X(C), cirq.measure(A, C, key="m"))
    simulator, seen = QsimSimulator(seed=1, dtype=np.complex64), set()
    for _ in range(12):
        result = simulator.simulate(circuit)
        seen.add(index := cirq.big_endian_bits_to_int(result.measurements["m"]))
        assert result.final_state_vector.dtype == np.complex64
        assert abs(result.final_state_vector[index]) == pytest.approx(1)
    assert seen == {1, 2}


def test_a_sweep_of_samples() -> None:
    circuit = cirq.Circuit(cirq.X(B) ** T, cirq.measure(A, B, key="m"))
    frame = QsimSimulator().sample(circuit, repetitions=2, params=cirq.Points("t", [0, 1]))
    assert frame["m"].tolist() == [0, 0, 1, 1]
    assert QsimSimulator().run(circuit, {"t": 0}, 0).measurements["m"].shape == (0, 2)
    with pytest.raises(ValueError, match="t have no values"):
        QsimSimulator().run(circuit)


def test_refusals() -> None:
    with pytest.raises(QsimError, match="3 levels"):
        QsimSimulator().run(cirq.Circuit(cirq.measure(cirq.LineQid(0, 3))))
    with pytest.raises(QsimError, match="colour"):
        QsimSimulator(colour=1)
