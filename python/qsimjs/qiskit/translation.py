"""Turns a Qiskit circuit, with its noise, into a job. Nothing of it is kept from call to call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import (
    AnnotatedOperation,
    ControlFlowOp,
    ControlledGate,
    ControlModifier,
    InverseModifier,
    Operation,
    Parameter,
)
from qiskit.circuit.classical import expr
from qiskit.circuit.library import DiagonalGate, Initialize, UnitaryGate
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import Kraus, Operator, SuperOp

from ..errors import QsimError
from ..messages import Json
from ..program import Block, Program, kraus_channel
from .angles import angle_of
from .classical import Classical
from .control_flow import control_flow
from .gates import STANDARD_GATES, is_whole, standard_gate
from .noise import Noise, text_of
from .saves import Save

_MAX_DIAGONAL_QUBITS = 16
#: An instruction with one of these names is a user's own if it has a definition.
_RESERVED_NAMES = set(
    "measure reset delay store break_loop continue_loop kraus superop roerror qerror_loc".split()
)


@dataclass(frozen=True)
class _Setting:
    """What a block inherits from those around it."""

    noise: Noise | None
    loops: Mapping[Parameter, Json] = field(default_factory=dict)
    #: As in the protocol: an open control on qubit q is ~q.
    controls: Sequence[int] = ()


class Translation:
    def __init__(
        self, circuit: QuantumCircuit, noise: Noise | None, method: str, collapses: bool = False
    ) -> None:
        """With `collapses`, an observable sees what the final measurements leave."""
        if circuit.num_input_vars:
            names = ", ".join(each.name for each in circuit.iter_input_vars())
            raise QsimError(f"the input variables {names} have no values; use add_var instead")
        self.program = Program(circuit.num_qubits, circuit.num_clbits)
        self.program.parameters = [parameter.name for parameter in circuit.parameters]
        self.saves: dict[str, Save] = {}
        self.measured: set[int] = set()
        self.has_stores = False
        if method == "auto" and "set_density_matrix" in circuit.count_ops():
            method = "density-matrix"
        self._noise, self._method, self._collapses = noise, method, collapses
        self._variables: dict[expr.Var, Json] = {}
        self._add_block(
            self.program.instructions,
            noise.prepare(circuit) if noise else circuit,
            range(circuit.num_qubits),
            range(circuit.num_clbits),
            _Setting(noise),
        )

    def job(self, values: Json, has_counts: bool) -> dict[str, Json]:
        """`values` has a row for each point, and a column for each of the circuit's parameters."""
        circuit = self.program.as_json(bool(self.measured) or not has_counts)
        return {
            "circuit": circuit,
            "method": self._method,
            **({"values": values} if self.program.parameters else {}),
            **(self._noise.of_measuring(self.measured) if self._noise else {}),
        }

    def refuse_saves(self, runner: str) -> None:
        for save in self.saves.values():
            raise QsimError(f"{runner} has no place for the data of {save.name}; use QsimBackend")

    def _add_block(
        self,
        out: Block,
        circuit: QuantumCircuit,
        qubits: Sequence[int],
        bits: Sequence[int],
        setting: _Setting,
    ) -> Block:
        place = dict(zip(circuit.qubits, qubits, strict=True))
        own_bits = dict(zip(circuit.clbits, bits, strict=True))
        classical = Classical(self.program, own_bits, self._variables)
        loops, controls, noise = setting.loops, setting.controls, setting.noise
        start = len(out)
        for each in circuit.data:
            name, own = each.name, [place[qubit] for qubit in each.qubits]
            if name in STANDARD_GATES and each.is_standard_gate():
                angles = [angle_of(angle, loops) for angle in each.params]
                out += standard_gate(name, own, angles, controls)
                if noise:
                    self._add_error(out, noise, each.label or name, own)
            elif name != "barrier" or each.operation.definition is not None:
                clbits = [own_bits[bit] for bit in each.clbits]
                self._add(out, each.operation, own, clbits, classical, setting)
        if circuit.global_phase != 0:
            out.insert(start, ["gphase", [], [angle_of(circuit.global_phase, loops)], controls])
        return out

    def _add_error(self, out: Block, noise: Noise, name: str, qubits: list[int]) -> None:
        if qubits and (error := noise.after(name, qubits)) is not None:
            out.append(self.program.error(text_of(error), qubits))

    def _add(
        self,
        out: Block,
        operation: Operation,
        qubits: list[int],
        bits: list[int],
        classical: Classical,
        setting: _Setting,
    ) -> None:
        name, noise = operation.name, setting.noise
        if name in _RESERVED_NAMES and operation.definition is not None:
            name = ""
        if isinstance(operation, ControlFlowOp):

            def convert(block: QuantumCircuit, values: Mapping[Parameter, Json]) -> Block:
                inner = replace(setting, loops={**setting.loops, **values}) if values else setting
                return self._add_block([], block, qubits, bits, inner)

            out += control_flow(operation, classical, convert)
        elif name == "measure":
            self.measured.add(qubits[0])
            out.append(["measure", qubits, bits[0]])
            if self._collapses:
                out.append(["id", qubits])
        elif name in ("reset", "delay"):
            if name == "reset":
                out.append([name, qubits])
            if noise:
                self._add_error(out, noise, name, qubits)
            if noise and name == "delay":
                out += self._relaxation(noise, operation, qubits[0], setting)
        elif name in ("break_loop", "continue_loop"):
            out.append([name.removesuffix("_loop"), []])
        elif name == "store":
            self.has_stores = True
            out += classical.store(operation.lvalue, classical.read(operation.rvalue))
        elif name and _is_of_aer(operation):
            self._add_aer_instruction(out, operation, qubits, bits)
        else:
            label = getattr(operation, "label", None) or operation.name
            # Aer takes an open control as a closed one between two X gates, each with its errors.
            is_open = isinstance(operation, ControlledGate) and "_o" in name
            is_one = noise and not is_open and (label in noise.names or is_whole(name))
            inner = replace(setting, noise=None) if is_one else setting
            self._add_gate(out, operation, qubits, bits, inner)
            if noise and is_one:
                self._add_error(out, noise, label, qubits)

    def _relaxation(self, noise: Noise, delay: Operation, qubit: int, setting: _Setting) -> Block:
        if isinstance(delay.duration, expr.Expr):
            raise QsimError("a delay's length is a stretch or an expression; schedule the circuit")
        return noise.during(angle_of(delay.duration, setting.loops), delay.unit, qubit)

    def _add_gate(
        self, out: Block, gate: Operation, qubits: list[int], bits: list[int], setting: _Setting
    ) -> None:
        controls = list(setting.controls)
        if _is_standard(gate):
            angles = [angle_of(angle, setting.loops) for angle in gate.params]
            out += standard_gate(gate.name, qubits, angles, controls)
        elif isinstance(gate, UnitaryGate) and qubits:
            out.append(["unitary", qubits, np.asarray(gate.params[0], complex), controls])
        elif isinstance(gate, DiagonalGate) and len(qubits) <= _MAX_DIAGONAL_QUBITS:
            out.append(["diagonal", qubits, np.asarray(gate.params, complex), controls])
        elif isinstance(gate, Initialize) and _has_amplitudes(gate):
            self._set_state(out, np.asarray(gate.params, complex), qubits)
        elif _has_plain_base(gate) and not setting.noise:
            count = gate.num_ctrl_qubits
            controls += _controls_on(qubits[:count], gate.ctrl_state)
            inner = replace(setting, controls=controls)
            self._add_gate(out, gate.base_gate, qubits[count:], bits, inner)
        elif isinstance(gate, AnnotatedOperation) and not setting.noise:
            base = _without_controls(gate)
            for modifier in reversed(gate.modifiers):
                if isinstance(modifier, ControlModifier):
                    count = modifier.num_ctrl_qubits
                    controls += _controls_on(qubits[:count], modifier.ctrl_state)
                    qubits = qubits[count:]
            self._add_gate(out, base, qubits, bits, replace(setting, controls=controls))
        else:
            # A definition may leave out ancillas that it does not need.
            definition = _definition_of(gate)
            self._add_block(out, definition, qubits[: definition.num_qubits], bits, setting)

    def _set_state(self, out: Block, amplitudes: Json, qubits: list[int]) -> None:
        if out is self.program.instructions and len(qubits) == self.program.qubits:
            # Resetting what these gates leave would draw outcomes, and leave a phase.
            while out and out[-1][0] in ("unitary", "initialize", "gphase", *STANDARD_GATES):
                out.pop()
        out.append(["initialize", qubits, amplitudes])

    def _add_aer_instruction(
        self, out: Block, operation: Operation, qubits: list[int], bits: list[int]
    ) -> None:
        name, params = operation.name, operation.params
        if name == "quantum_channel":
            out.append(self.program.error(text_of(operation._quantum_error), qubits))
        elif name in ("kraus", "superop"):
            operators = params if name == "kraus" else Kraus(SuperOp(params[0])).data
            out.append(kraus_channel(operators, qubits))
        elif name == "roerror":
            out += self.program.misread(bits, params)
        elif name == "set_statevector":
            self._set_state(out, np.asarray(params[0], complex), qubits)
        elif name == "set_density_matrix":
            if self._method != "density-matrix":
                raise QsimError("set_density_matrix needs method='density_matrix'")
            out += self.program.mixed_state(params[0], qubits)
        elif name == "qerror_loc" and self._noise:
            self._add_error(out, self._noise, operation.label, qubits)
        elif name.startswith("save_"):
            save = Save.of(operation, qubits, self._method)
            if self.saves.setdefault(save.label, save) is not save:
                raise QsimError(f"two save instructions have the label {save.label!r}; rename one")
            if save.is_conditional:
                out.append(self.program.read_all_bits())
            out.append(["snapshot", [], f"save {save.label}", save.outputs()])
        else:
            raise QsimError(f"qsim does not support the instruction {name}")


def _is_of_aer(operation: Operation) -> bool:
    if operation.name.startswith(("save_", "set_")):
        return bool(getattr(operation, "_directive", False))
    if operation.name == "quantum_channel":
        return hasattr(operation, "_quantum_error")
    return operation.name in ("kraus", "superop", "roerror", "qerror_loc")


def _is_standard(gate: Operation) -> bool:
    """A user's own gate may have a standard one's name, and an open control changes the name."""
    return gate.name in STANDARD_GATES and getattr(gate, "_standard_gate", None) is not None


def _has_amplitudes(gate: Initialize) -> bool:
    return len(gate.params) == 1 << gate.num_qubits and not isinstance(gate.params[0], str)


def _has_plain_base(gate: Operation) -> bool:
    """Whether it is just its base gate with controls. A controlled `cu` has a phase besides."""
    if not isinstance(gate, ControlledGate):
        return False
    base = gate.base_gate
    is_plain = (_is_standard(base) and base.name != "u") or isinstance(base, UnitaryGate)
    return is_plain and bool(gate.num_ctrl_qubits + base.num_qubits == gate.num_qubits)


def _without_controls(gate: AnnotatedOperation) -> Operation:
    base = gate.base_op
    modifiers = [each for each in gate.modifiers if not isinstance(each, ControlModifier)]
    if all(isinstance(each, InverseModifier) or each.power % 1 == 0 for each in modifiers):
        for each in modifiers:
            if not isinstance(each, InverseModifier):
                base = base.power(each.power)
            else:
                base = base.inverse() if hasattr(base, "inverse") else base.adjoint()
        return base
    # This is the principal power of the matrix, where a gate's own `power` would scale its angle.
    if any(getattr(each, "parameters", None) for each in getattr(base, "params", ())):
        raise QsimError(f"a fractional power of {base.name} needs its parameters to be assigned")
    return UnitaryGate(Operator(AnnotatedOperation(base, modifiers)))


def _controls_on(qubits: list[int], state: int) -> list[int]:
    return [qubit if state >> at & 1 else ~qubit for at, qubit in enumerate(qubits)]


def _definition_of(operation: Operation) -> QuantumCircuit:
    """Some operations, such as a permutation, have one only from the transpiler."""
    definition = getattr(operation, "definition", None)
    if definition is not None:
        return definition
    alone = QuantumCircuit(operation.num_qubits, operation.num_clbits)
    alone.append(operation, alone.qubits, alone.clbits)
    try:
        basis = ["rz", "sx", "x", "cx"]
        return transpile(
            alone, basis_gates=basis, optimization_level=0, qubits_initially_zero=False
        )
    except QiskitError as error:
        raise QsimError(
            f"qsim does not support the instruction {operation.name}, which has no definition"
        ) from error
