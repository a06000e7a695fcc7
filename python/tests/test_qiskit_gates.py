"""Every gate and circuit of Qiskit's library gives the state that Qiskit itself finds."""

import inspect
from collections.abc import Callable

import numpy as np
import pytest
import qiskit_aer
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import (
    AnnotatedOperation,
    ControlModifier,
    Gate,
    InverseModifier,
    Operation,
    Parameter,
    ParameterExpression,
    PowerModifier,
    library,
)
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import (
    Operator,
    SparsePauliOp,
    Statevector,
    random_clifford,
    random_statevector,
    random_unitary,
)
from qiskit.synthesis import SuzukiTrotter

from qsimjs import QsimError
from qsimjs.qiskit import EstimatorV2, QsimBackend

HAMILTONIAN = SparsePauliOp(["XYZ", "ZZI", "IYX"], [0.3, -0.7, 0.2])
DIAGONAL = np.exp(1j * np.arange(16))
BLOCKS = [random_unitary(2, seed=seed).data for seed in range(4)]
MATRIX = [[1, 1, 0], [0, 1, 0], [1, 0, 1]]
X, RY = library.XGate(), library.RYGate(0.3)

#: The arguments for whatever the library has that needs others than numbers of qubits and angles.
ARGUMENTS: dict[str, tuple[object, ...]] = {
    "BitFlipOracleGate": ("(a & ~b) | c",),
    "Diagonal": (DIAGONAL,),
    "DiagonalGate": (DIAGONAL,),
    "ExactReciprocal": (2, 0.4),
    "ExactReciprocalGate": (2, 0.4),
    "FourierChecking": ([1, -1, -1, 1], [1, 1, -1, -1]),
    "fourier_checking": ([1, -1, -1, 1], [1, 1, -1, -1]),
    "GMS": (3, [[0, 0.4, 0.2], [0, 0, 0.3], [0, 0, 0]]),
    "MSGate": (3, 0.4),
    "MCGupDiag": (BLOCKS[0], 1, 0, 0),
    "random_bitwise_xor": (3, 1),
    "GraphState": ([[0, 1], [1, 0]],),
    "GraphStateGate": ([[0, 1], [1, 0]],),
    "GroverOperator": (library.QFTGate(2).definition,),
    "grover_operator": (library.QFTGate(2).definition,),
    "HamiltonianGate": (HAMILTONIAN.to_matrix(), 0.4),
    "HiddenLinearFunction": ([[1, 1], [1, 0]],),
    "hidden_linear_function": ([[1, 1], [1, 0]],),
    "IQP": ([[1, 2], [2, 3]],),
    "iqp": ([[1, 2], [2, 3]],),
    "IntegerComparator": (3, 5),
    "IntegerComparatorGate": (3, 5),
    "Isometry": (random_unitary(4, seed=1).data[:, :2], 0, 0),
    "LinearAmplitudeFunction": (2, 0.3, 0.1, (0, 3), (0, 1)),
    "LinearAmplitudeFunctionGate": (2, 0.3, 0.1, (0, 3), (0, 1)),
    "LinearFunction": (MATRIX,),
    "LinearPauliRotations": (2, 0.3, 0.1),
    "LinearPauliRotationsGate": (2, 0.3, 0.1),
    "MCMT": (RY, 2, 2),
    "MCMTGate": (RY, 2, 2),
    "MCMTVChain": (X, 3, 2),
    "NLocal": (3, RY, library.CXGate()),
    "n_local": (3, "ry", "cx"),
    "TwoLocal": (3, "ry", "cx"),
    "PauliEvolutionGate": (SparsePauliOp(["XYZ", "YXZ"], [0.3, 0.5]), 0.4),
    "PauliGate": ("XYZ",),
    "Permutation": (4, [1, 3, 0, 2]),
    "PermutationGate": ([1, 3, 0, 2],),
    "PhaseEstimation": (2, RY.definition),
    "phase_estimation": (2, RY.definition),
    "PhaseOracle": ("(a & ~b) | c",),
    "PhaseOracleGate": ("(a & ~b) | c",),
    "PiecewiseChebyshev": (np.sin, 1, [0, 2], 2),
    "PiecewiseChebyshevGate": (np.sin, 2, 1, [0, 2]),
    "PiecewiseLinearPauliRotations": (2, [0, 2], [0.1, 0.2], [0.3, 0.4]),
    "PiecewiseLinearPauliRotationsGate": (2, [0, 2], [0.1, 0.2], [0.3, 0.4]),
    "PiecewisePolynomialPauliRotations": (2, [0, 2], [[0.1, 0.2], [0.3, 0.4]]),
    "PiecewisePolynomialPauliRotationsGate": (2, [0, 2], [[0.1, 0.2], [0.3, 0.4]]),
    "PolynomialPauliRotations": (2, [0.1, 0.2, 0.3]),
    "PolynomialPauliRotationsGate": (2, [0.1, 0.2, 0.3]),
    "QuadraticForm": (2, [[1, 0], [1, 1]], [1, 0], 1),
    "QuadraticFormGate": (2, [[1, 0], [1, 1]], [1, 0], 1),
    "StatePreparation": (random_statevector(8, seed=2),),
    "UCGate": (BLOCKS,),
    "UCPauliRotGate": ([0.1, 0.2], "Y"),
    **{f"UCR{axis}Gate": ([0.1, 0.2, 0.3, 0.5],) for axis in "XYZ"},
    "UnitaryGate": (random_unitary(8, seed=3),),
    "UnitaryOverlap": (RY.definition, X.definition),
    "unitary_overlap": (RY.definition, X.definition),
    "WeightedAdder": (2, [1, 2]),
    "XOR": (3, 5),
    "BitwiseXorGate": (3, 5),
    **dict.fromkeys(["QAOAAnsatz", "qaoa_ansatz"], (SparsePauliOp(["ZZI", "IZZ"]),)),
    **dict.fromkeys(["EvolvedOperatorAnsatz", "evolved_operator_ansatz"], ([SparsePauliOp("XY")],)),
    "hamiltonian_variational_ansatz": (SparsePauliOp(["ZZ", "XI"]),),
    "PauliProductRotationGate": (HAMILTONIAN.paulis[0], 0.4),
}
#: Qiskit can make the last only with spare qubits.
NO_UNITARIES = {
    "Barrier",
    "Initialize",
    "Measure",
    "PauliProductMeasurement",
    "Reset",
    "WeightedSumGate",
}
ABSTRACT = {"BlueprintCircuit", "FunctionalPauliRotations", "get_standard_gate_name_mapping"}
LIBRARY = sorted(
    name
    for name, member in inspect.getmembers(library, callable)
    if name not in NO_UNITARIES | ABSTRACT and not name.startswith("_")
)


def from_library(name: str) -> Operation | QuantumCircuit:
    make = getattr(library, name)
    if name in ARGUMENTS:
        return make(*ARGUMENTS[name])
    is_plain = name.endswith("Gate") and name[:-4].isupper() and not name.startswith(("MC", "QFT"))
    arguments = {}
    for at, (word, parameter) in enumerate(inspect.signature(make).parameters.items()):
        is_size = word.endswith(("qubits", "dimension"))
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        if parameter.default is parameter.empty or (at == 0 and is_size and not is_plain):
            arguments[word] = (3 if "ctrl" in word else 2) if is_size else 0.3 + at
    return make(**arguments)


def state_of(circuit: QuantumCircuit, **options: object) -> np.ndarray:
    circuit = circuit.copy()
    circuit.append(qiskit_aer.library.SaveStatevector(circuit.num_qubits), circuit.qubits)
    return QsimBackend().run(circuit, **options).result().get_statevector().data


def check(operation: Operation | QuantumCircuit) -> None:
    """On a state with no zeros, and with the qubits in reverse."""
    width, random = operation.num_qubits, np.random.default_rng(1)
    circuit = QuantumCircuit(max(width, 1))
    for qubit in circuit.qubits:
        circuit.u(*random.uniform(0.5, 2.5, 3), qubit)
    if isinstance(operation, QuantumCircuit):
        circuit.compose(operation, range(width)[::-1], inplace=True)
    else:
        circuit.append(operation, range(width)[::-1])
    values = random.uniform(-2, 2, circuit.num_parameters)
    binds = [{each: [value] for each, value in zip(circuit.parameters, values, strict=True)}]
    expected = Statevector(circuit.assign_parameters(values)).data
    np.testing.assert_allclose(state_of(circuit, parameter_binds=binds), expected, atol=1e-9)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("name", LIBRARY)
def test_library(name: str) -> None:
    check(from_library(name))


MODIFIERS: list[Callable[[Gate], Operation]] = [
    lambda gate: gate.control(1, ctrl_state=0, annotated=False),
    lambda gate: gate.control(2, ctrl_state=1, annotated=False),
    lambda gate: gate.inverse(annotated=True).control(2, ctrl_state=2).control(1, ctrl_state=0),
    lambda gate: gate.control(1, annotated=True).power(3, annotated=True),
]


@pytest.mark.parametrize("modify", MODIFIERS)
@pytest.mark.parametrize(
    "name", "XGate RYGate U2Gate UGate CUGate CSwapGate RZXGate UnitaryGate QFTGate".split()
)
def test_modifiers(name: str, modify: Callable[[Gate], Operation]) -> None:
    gate = modify(from_library(name))
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.h(circuit.qubits)
    circuit.t(circuit.qubits[::2])
    expected = Statevector(circuit).evolve(Operator(gate)).data
    circuit.append(gate, circuit.qubits)
    np.testing.assert_allclose(state_of(circuit), expected, atol=1e-9)


def test_a_clifford_and_a_product_formula_are_as_the_transpiler_makes_them() -> None:
    circuit = QuantumCircuit(3)
    circuit.append(random_clifford(3, seed=1), [2, 0, 1])
    circuit.append(
        library.PauliEvolutionGate(HAMILTONIAN, 0.9, synthesis=SuzukiTrotter()), range(3)
    )
    plain = transpile(
        circuit, qubits_initially_zero=False, basis_gates=["u", "cx"], optimization_level=0
    )
    assert Statevector(plain).equiv(state_of(circuit))


@pytest.mark.parametrize("seed", range(20))
def test_random_circuits(seed: int) -> None:
    circuit = random_circuit(5, 8, max_operands=4, seed=seed)
    circuit.global_phase = seed
    check(circuit)


def test_a_gate_of_ones_own_with_a_standard_name_keeps_its_definition() -> None:
    own = QuantumCircuit(1, name="x")
    own.h(0)
    check(own.to_gate())
    circuit = QuantumCircuit(1)
    circuit.append(Gate("mystery", 1, []), [0])
    with pytest.raises(QsimError, match="mystery"):
        QsimBackend().run(circuit)


@pytest.mark.parametrize("start", ["+r1", 5, random_statevector(8, seed=4).data])
def test_initialize(start: object) -> None:
    circuit = QuantumCircuit(3, global_phase=0.4)
    circuit.initialize(start, [1, 2, 0])
    np.testing.assert_allclose(state_of(circuit), Statevector(circuit).data, atol=1e-12)


def random_expression(random: np.random.Generator, names: list[Parameter], depth: int) -> object:
    if depth == 0:
        return names[random.integers(len(names))]
    a, b = (random_expression(random, names, random.integers(depth)) for _ in range(2))
    assert isinstance(a, ParameterExpression) and isinstance(b, ParameterExpression)
    k = round(random.uniform(0.5, 2), 2)
    positive = b * b + 1
    choices = [
        *(a + b, a - b, a * b, a / positive, k - a, a - k, k / positive, -a, k**a, positive**k),
        *(positive ** a.sin(), a.cos(), (a.sin() / 2).arcsin(), (a.cos() / 2).arccos()),
        *(a.arctan(), a.sin().tan(), a.sin().exp(), positive.log(), (a + k).abs(), (a + k).sign()),
        *(a.conjugate(), a - k * b, a.sin() / (positive + k)),
    ]
    return choices[random.integers(len(choices))]


@pytest.mark.parametrize("seed", range(10))
def test_parameter_expressions(seed: int) -> None:
    random, names = np.random.default_rng(seed), [Parameter("a"), Parameter("θ[1] b")]
    circuit = QuantumCircuit(10)
    for qubit in circuit.qubits:
        circuit.ry(random_expression(random, names, 4) + 1, qubit)
    values = random.uniform(-1, 1, circuit.num_parameters)
    observables = [SparsePauliOp.from_sparse_list([("X", [at], 1)], 10) for at in range(10)]
    (result,) = EstimatorV2().run([(circuit, observables, values)]).result()
    angles = [float(each.params[0]) for each in circuit.assign_parameters(values).data]
    np.testing.assert_allclose(result.data.evs, np.sin(angles), atol=1e-9)


@pytest.mark.parametrize("base", [library.PhaseGate(4), library.RYGate(6.9), library.RXXGate(-7)])
def test_a_fractional_power_is_that_of_the_matrix(base: Gate) -> None:
    check(AnnotatedOperation(base, PowerModifier(0.5)))
    check(AnnotatedOperation(base, [InverseModifier(), ControlModifier(1), PowerModifier(0.3)]))


@pytest.mark.parametrize(
    "name", "barrier delay reset measure store roerror quantum_channel save_state".split()
)
def test_a_gate_with_an_instruction_s_name_keeps_its_definition(name: str) -> None:
    own = QuantumCircuit(1, name=name)
    own.x(0)
    circuit = QuantumCircuit(1)
    circuit.append(own.to_gate(), [0])
    np.testing.assert_allclose(state_of(circuit), [0, 1])


def test_a_definition_without_its_ancillas() -> None:
    with pytest.warns(DeprecationWarning):
        check(library.MCXVChain(3, dirty_ancillas=True))
