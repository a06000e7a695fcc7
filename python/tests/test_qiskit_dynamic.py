"""Control flow and classical expressions, beside Aer or with their known outcomes."""

import numpy as np
import pytest
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, transpile
from qiskit.circuit import Clbit
from qiskit.circuit.classical import expr, types
from qiskit.circuit.random import random_circuit
from qiskit_aer import AerSimulator

from qsimjs import QsimError
from qsimjs.qiskit import QsimBackend, SamplerV2
from support import assert_alike


def counts_of(circuit: QuantumCircuit, shots: int = 3000, **options: object) -> dict[str, int]:
    return QsimBackend(**options).run(circuit, shots=shots, seed_simulator=1).result().get_counts()


def assert_as_in_aer(circuit: QuantumCircuit) -> None:
    aer = AerSimulator(method="statevector", seed_simulator=1)
    theirs = (
        aer.run(transpile(circuit, aer, optimization_level=0), shots=3000).result().get_counts()
    )
    for options in ({}, {"shards": 2}, {"method": "density_matrix"}):
        assert_alike(counts_of(circuit, **options), theirs)


@pytest.mark.parametrize("seed", range(8))
def test_random_circuits(seed: int) -> None:
    assert_as_in_aer(random_circuit(3, 8, measure=True, conditional=True, reset=True, seed=seed))


def test_loops_and_switches() -> None:
    first, second = ClassicalRegister(2, "a"), ClassicalRegister(3, "b")
    circuit = QuantumCircuit(QuantumRegister(3), first, second)
    circuit.h([0, 1])
    circuit.measure([0, 1], first)
    with circuit.switch(first) as case:
        with case(0, 3):
            circuit.x(0)
            circuit.measure(0, first[0])
        with case(1):
            circuit.h(2)
        with case(case.DEFAULT):
            circuit.ry(1, 2)
    with circuit.for_loop((1, 3, 4)) as turn:
        circuit.rx(turn / 3, 1)
    with circuit.while_loop((first[1], 1)):
        circuit.h(1)
        circuit.measure(1, first[1])
    circuit.measure([2, 0, 1], second)
    assert_as_in_aer(circuit)


@pytest.mark.parametrize("values", [range(1, 8, 2), (1, 3, 5, 7)])
def test_break_and_continue(values: range) -> None:
    """Qubit 0 alternates, so turns 1 and 5 go on; qubit 1 then breaks the loop in turn 5."""
    circuit = QuantumCircuit(3, 3)
    with circuit.for_loop(values) as turn:
        circuit.x(0)
        circuit.measure(0, 0)
        with circuit.if_test((0, 0)):
            circuit.continue_loop()
        circuit.rx(turn * np.pi / 6, 2)
        circuit.x(1)
        circuit.measure(1, 1)
        with circuit.if_test((1, 0)):
            circuit.break_loop()
    circuit.measure(2, 2)
    assert counts_of(circuit) == {"101": 3000}


def test_expressions_wrap_at_their_type() -> None:
    given, out = ClassicalRegister(3, "given"), ClassicalRegister(3, "out")
    forms = [
        (lambda v: expr.add(v, 5), lambda v: v + 5),
        (lambda v: expr.sub(v, 5), lambda v: v - 5),
        (lambda v: expr.div(expr.mul(v, 3), 2), lambda v: v * 3 % 8 // 2),
        (lambda v: expr.shift_right(expr.shift_left(v, 2), 1), lambda v: (v << 2) % 8 >> 1),
        (lambda v: expr.shift_right(expr.bit_not(v), 1), lambda v: ~v % 8 >> 1),
        (lambda v: expr.cast(expr.bit_not(expr.index(v, 1)), types.Uint(3)), lambda v: ~v >> 1 & 1),
        (
            lambda v: expr.cast(expr.less(expr.add(v, 3), 2), types.Uint(3)),
            lambda v: (v + 3) % 8 < 2,
        ),
        (
            lambda v: expr.cast(expr.mul(expr.cast(v, types.Float()), 1.5), types.Uint(3)),
            lambda v: int(v * 1.5),
        ),
    ]
    for build, reference in forms:
        circuit = QuantumCircuit(QuantumRegister(3), given, out)
        circuit.h(range(3))
        circuit.measure(range(3), given)
        circuit.store(out, circuit.add_var("held", build(expr.lift(given))))
        assert set(counts_of(circuit, 300)) == {f"{reference(v) % 8:03b} {v:03b}" for v in range(8)}


def test_registers_of_scattered_bits() -> None:
    bits = [Clbit() for _ in range(4)]
    scattered, rest = ClassicalRegister(bits=bits[::-2], name="s"), ClassicalRegister(bits=bits[:1])
    circuit = QuantumCircuit(QuantumRegister(1), bits, scattered, rest)
    circuit.store(scattered, 1)
    circuit.store(expr.index(scattered, 1), True)
    circuit.store(expr.index(scattered, 0), False)
    with circuit.if_test((scattered, 2)):
        circuit.x(0)
    circuit.measure(0, 0)
    (result,) = SamplerV2().run([circuit], shots=5).result()
    assert result.data.s.get_counts() == {"10": 5}
    assert result.data[rest.name].get_counts() == {"1": 5}


def test_faults_are_named() -> None:
    circuit = QuantumCircuit(1, 1)
    circuit.measure(0, 0)
    with circuit.while_loop((0, 0)):
        circuit.measure(0, 0)
    with pytest.raises(QsimError, match="^this loop does not end[^|]*$"):
        counts_of(circuit)
    circuit.add_input("given", types.Bool())
    with pytest.raises(QsimError, match="input variables given"):
        counts_of(circuit)
