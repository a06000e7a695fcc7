"""Turns a Cirq circuit into the protocol's.

In Cirq the first qubit is the most significant, so the last of n qubits is qsim's qubit 0, and a
gate's qubits are reversed too.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cirq
import numpy as np
import sympy
from numpy.typing import NDArray

from ..errors import QsimError
from ..messages import Json
from ..program import Block, Program, integer, kraus_channel
from .expressions import NoExpression, expression_of

#: A wider gate is decomposed if it can be. That may change its phase, which controls would show.
_MAX_MATRIX_QUBITS = 6
_MAX_CONTROLLED_MATRIX_QUBITS = 10

#: A power t of each is this gate by pi t, perhaps times the phase pi t / 2, with so many controls.
_POWERS: dict[type, tuple[str, bool, int]] = {
    cirq.XPowGate: ("rx", True, 0),
    cirq.YPowGate: ("ry", True, 0),
    cirq.ZPowGate: ("p", False, 0),
    cirq.XXPowGate: ("rxx", True, 0),
    cirq.YYPowGate: ("ryy", True, 0),
    cirq.ZZPowGate: ("rzz", True, 0),
    cirq.CXPowGate: ("rx", True, 1),
    cirq.CZPowGate: ("p", False, 1),
    cirq.CCXPowGate: ("rx", True, 2),
    cirq.CCZPowGate: ("p", False, 2),
}
#: Under their names, these can run on a stabilizer tableau. Each has so many controls.
_NAMED: list[tuple[cirq.Gate, str, int]] = [
    (cirq.H, "h", 0),
    (cirq.CX, "x", 1),
    (cirq.CZ, "z", 1),
    (cirq.X, "x", 0),
    (cirq.Y, "y", 0),
    (cirq.Z, "z", 0),
    (cirq.S, "s", 0),
    (cirq.S**-1, "sdg", 0),
    (cirq.SWAP, "swap", 0),
    (cirq.CCX, "x", 2),
]


@dataclass(frozen=True)
class Record:
    """The bits of one measurement. Its first qubit has the highest."""

    first: int
    inverted: tuple[bool, ...]

    def value(self) -> Json:
        bits = ["bits", self.first, len(self.inverted)]
        mask = cirq.big_endian_bits_to_int(self.inverted)
        return ["^", bits, integer(mask)] if mask else bits

    def digits(self, bits: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """From rows that have all a circuit's bits."""
        own = bits[..., self.first : self.first + len(self.inverted)]
        digits: NDArray[np.uint8] = own[..., ::-1] ^ np.array(self.inverted, np.uint8)
        return digits


class Translation:
    """Raises NoExpression if the circuit's symbols must be resolved first."""

    def __init__(
        self, operations: Iterable[cirq.Operation], qubits: Sequence[cirq.Qid], collapses: bool
    ) -> None:
        """With `collapses`, an observable sees what the final measurements leave."""
        for qubit in qubits:
            if qubit.dimension != 2:
                raise QsimError(f"qsim has only qubits, and {qubit} has {qubit.dimension} levels")
        self.place = {qubit: len(qubits) - 1 - at for at, qubit in enumerate(qubits)}
        self.program = Program(len(qubits))
        self.records: dict[str, list[Record]] = {}
        self.is_unitary = True
        self._collapses = collapses
        for operation in operations:
            self._add(self.program.instructions, operation, [])

    def _add(self, out: Block, operation: cirq.Operation, controls: list[int]) -> None:
        operation = operation.untagged
        gate, qubits = operation.gate, [self.place[qubit] for qubit in operation.qubits]
        if isinstance(operation, cirq.ClassicallyControlledOperation):
            body: Block = []
            self._add(body, operation.without_classical_controls(), controls)
            for condition in operation.classical_controls:
                body = [["if", [], self._condition(condition), body]]
            out += body
        elif isinstance(operation, cirq.CircuitOperation):
            if operation.repeat_until is not None:
                raise QsimError("qsim does not support a CircuitOperation with repeat_until")
            if cirq.is_parameterized(operation.repetitions):
                raise NoExpression(operation)
            for inner in operation.mapped_circuit().all_operations():
                self._add(out, inner, controls)
        elif isinstance(gate, cirq.MeasurementGate):
            self._measure(out, gate, qubits)
        elif isinstance(gate, cirq.ResetChannel):
            self.is_unitary = False
            out.append(["reset", qubits])
        elif (
            isinstance(gate, cirq.ControlledGate)
            and len(ways := [*gate.control_values])
            and (
                isinstance(gate.control_values, cirq.ProductOfSums)
                and all(len(values) == 1 for values in ways)
                and cirq.has_unitary(gate.sub_gate)
            )
        ):
            own = [q if values[0] else ~q for q, values in zip(qubits, ways, strict=False)]
            self._add(out, gate.sub_gate.on(*operation.qubits[len(own) :]), controls + own)
        elif not (gate is not None and self._add_known_gate(out, gate, qubits, controls)):
            self._add_by_protocols(out, operation, qubits[::-1], controls)

    def _add_known_gate(
        self, out: Block, gate: cirq.Gate, qubits: list[int], controls: list[int]
    ) -> bool:
        if isinstance(gate, cirq.IdentityGate):
            return True
        if not isinstance(gate, cirq.EigenGate):
            return False
        if gate.global_shift == 0 and gate.exponent in (1, 0.5, -0.5):
            for known, name, count in _NAMED:
                if gate == known:
                    out.append([name, qubits[count:], [], controls + qubits[:count]])
                    return True
        form = next((form for kind, form in _POWERS.items() if isinstance(gate, kind)), None)
        if form is None:
            return False
        name, has_phase, count = form
        turns = self._real(gate.exponent)

        def times(factor: float) -> list[Json]:
            scale = math.pi * factor
            return [scale * turns if isinstance(turns, float) else ["*", scale, turns]]

        inner = controls + qubits[:count]
        out.append([name, qubits[count:], times(1), inner])
        half, shift = 0.5 * has_phase, gate.global_shift
        for factor, own in [(half, inner), (shift, controls)] if count else [(half + shift, inner)]:
            if factor:
                out.append(["gphase", [], times(factor), own])
        return True

    def _add_by_protocols(
        self, out: Block, operation: cirq.Operation, targets: list[int], controls: list[int]
    ) -> None:
        # A decomposition may differ by a phase, so a matrix is worth a job for each point.
        if cirq.is_parameterized(operation):
            raise NoExpression(operation)
        widest = _MAX_CONTROLLED_MATRIX_QUBITS if controls else _MAX_MATRIX_QUBITS
        is_wide, has_key = len(targets) > widest, cirq.is_measurement(operation)
        parts = cirq.decompose_once(operation, None) if is_wide or has_key else None
        if parts is not None and all(q in self.place for part in parts for q in part.qubits):
            for part in parts:
                self._add(out, part, controls)
        elif not has_key and cirq.has_unitary(operation):
            matrix = cirq.unitary(operation).astype(complex)
            if targets:
                out.append(["unitary", targets, _nearest_unitary(matrix), controls])
            else:
                out.append(["gphase", [], [float(np.angle(matrix.item()))], controls])
        elif not has_key and (operators := cirq.kraus(operation, None)) is not None:
            self.is_unitary = False
            out.append(kraus_channel(operators, targets))
        elif not is_wide and not has_key and (parts := cirq.decompose_once(operation, None)):
            for part in parts:
                self._add(out, part, controls)
        else:
            raise QsimError(f"qsim does not support the operation {operation!r}")

    def _measure(self, out: Block, gate: cirq.MeasurementGate, qubits: list[int]) -> None:
        program, self.is_unitary = self.program, False
        record = Record(program.bits, tuple(map(bool, gate.full_invert_mask())))
        earlier = self.records.setdefault(gate.key, [])
        if earlier and len(earlier[0].inverted) != len(qubits):
            raise QsimError(f"the key {gate.key!r} is measured on different numbers of qubits")
        earlier.append(record)
        program.bits += len(qubits)
        bits = range(program.bits - 1, record.first - 1, -1)
        for qubit, bit in zip(qubits, bits, strict=True):
            out.append(["measure", [qubit], bit])
            if self._collapses:
                out.append(["id", [qubit]])
        # Each confusion starts from the true outcomes, so those that share a bit have no order.
        confused = [at for places in gate.confusion_map for at in places]
        if len(set(confused)) < len(confused):
            raise QsimError(f"the confusion maps of the key {gate.key!r} share a qubit; join them")
        for places, rows in gate.confusion_map.items():
            out += program.misread([bits[at] for at in reversed(places)], rows)

    def _real(self, value: Json) -> Json:
        if not isinstance(value, sympy.Basic) or value.is_number:
            return float(value)

        def read(symbol: sympy.Basic) -> Json:
            if not isinstance(symbol, sympy.Symbol):
                raise NoExpression(symbol)
            if symbol.name not in self.program.parameters:
                self.program.parameters.append(symbol.name)
            return symbol.name

        return expression_of(value, read)

    def _record(self, key: object, index: int = -1) -> Record:
        records = self.records.get(str(key), [])
        if not -len(records) <= index < len(records):
            raise QsimError(f"a classical control reads the key {str(key)!r} before it is measured")
        return records[index]

    def _condition(self, condition: cirq.Condition) -> Json:
        if isinstance(condition, cirq.KeyCondition):
            return self._record(condition.key, condition.index).value()
        if isinstance(condition, cirq.BitMaskKeyCondition):
            value = self._record(condition.key, condition.index).value()
            if condition.bitmask is not None:
                value = ["&", value, integer(condition.bitmask)]
            return [
                "==" if condition.equal_target else "!=",
                value,
                integer(condition.target_value),
            ]

        def read(symbol: sympy.Basic) -> Json:
            if isinstance(symbol, sympy.Symbol):
                return self._record(symbol.name).value()
            record, (index,) = self._record(symbol.base.name), symbol.indices
            below = range(len(record.inverted))[::-1][int(index)]
            return ["&", [">>", record.value(), integer(below)], integer(1)]

        try:
            if isinstance(condition, cirq.SympyCondition):
                return expression_of(condition.expr, read)
        except NoExpression:
            pass
        raise QsimError(f"qsim does not support the condition {condition}")


def _nearest_unitary(matrix: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Cirq accepts matrices in single precision. One further off is left for qsim to refuse."""
    miss = np.abs(matrix @ matrix.conj().T - np.eye(len(matrix))).max()
    if not 1e-12 < miss < 1e-4:
        return matrix
    left, _, right = np.linalg.svd(matrix)
    nearest: NDArray[np.complex128] = left @ right
    return nearest
