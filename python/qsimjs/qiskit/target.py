"""What the transpiler is told that qsim runs."""

import sys
from collections.abc import Iterable

from qiskit import circuit
from qiskit.circuit import library
from qiskit.transpiler import CouplingMap, Target

from ..errors import QsimError
from ..messages import Json

_CONTROL_FLOW = {
    "if_else": circuit.IfElseOp,
    "while_loop": circuit.WhileLoopOp,
    "for_loop": circuit.ForLoopOp,
    "switch_case": circuit.SwitchCaseOp,
    "break_loop": circuit.BreakLoopOp,
    "continue_loop": circuit.ContinueLoopOp,
    "box": circuit.BoxOp,
}
_WIDE_GATES = {
    "unitary": library.UnitaryGate,
    "diagonal": library.DiagonalGate,
    "mcx": library.MCXGate,
    "mcphase": library.MCPhaseGate,
    "pauli": library.PauliGate,
}
_NO_GATES = ("measure", "reset", "delay")
_AER_INSTRUCTIONS = """kraus superop roerror quantum_channel set_statevector set_density_matrix
    save_expval save_expval_var save_probabilities save_probabilities_dict save_amplitudes
    save_amplitudes_sq save_density_matrix save_state save_statevector save_statevector_dict"""


def target_of(basis: Iterable[str] | None, coupling_map: Json) -> Target:
    """With a `basis`, it has only those gates."""
    standard = library.get_standard_gate_name_mapping()
    del standard["global_phase"]
    gates = {**standard, **_WIDE_GATES}
    names = list(gates) if basis is None else [name for name in basis if name in gates]
    if not names:
        raise QsimError(f"qsim has none of the basis gates {basis}")
    if coupling_map is None:
        target = Target(num_qubits=None)
        for name in dict.fromkeys([*names, *_NO_GATES]):
            target.add_instruction(gates[name], name=None if name in standard else name)
    else:
        narrow = [name for name in names if name in standard and standard[name].num_qubits <= 2]
        edges = CouplingMap([list(edge) for edge in coupling_map])
        target = Target.from_configuration(list({*narrow, *_NO_GATES}), coupling_map=edges)
    for name, kind in {**_CONTROL_FLOW, "initialize": library.Initialize}.items():
        target.add_instruction(kind, name=name)
    for name in _AER_INSTRUCTIONS.split() if has_aer() else ():
        target.add_instruction(circuit.Instruction, name=name)
    return target


def has_aer() -> bool:
    """A circuit can have Aer's instructions only after it has been imported."""
    return "qiskit_aer" in sys.modules
