"""Qiskit's standard gates, as the protocol's base gates with controls."""

import math
from collections.abc import Sequence

from ..messages import Json
from ..program import Block

_BASE_GATES = """id x y z h s sdg t tdg sx sxdg p rx ry rz r u swap iswap dcx ecr rxx ryy rzz rzx
    xx_plus_yy xx_minus_yy""".split()

#: Each gate's base gate, and how many of its first qubits are controls.
STANDARD_GATES: dict[str, tuple[str, int]] = {
    **{name: (name, 0) for name in _BASE_GATES},
    **{f"c{name}": (name, 1) for name in "x y z h s sdg sx p rx ry rz swap u".split()},
    "global_phase": ("gphase", 0),
    "u1": ("p", 0),
    "u2": ("u", 0),
    "u3": ("u", 0),
    "cu1": ("p", 1),
    "cu3": ("u", 1),
    "ccx": ("x", 2),
    "ccz": ("z", 2),
    "c3sx": ("sx", 3),
}

#: Aer runs these as they are, so a noise model puts no errors inside them.
_WHOLE = {*"diagonal initialize multiplexer pauli unitary cu2 rccx rcccx".split(), *STANDARD_GATES}


def is_whole(name: str) -> bool:
    return name in _WHOLE or (name.startswith("mc") and not name.startswith(("mcmt", "mcx_")))


def standard_gate(
    name: str, qubits: list[int], angles: list[Json], controls: Sequence[int] = ()
) -> Block:
    base, own = STANDARD_GATES[name]
    if name == "u2":
        angles = [math.pi / 2, *angles]
    if not own and not controls:
        return [[base, qubits, angles]]
    targets, controls = qubits[own:], [*controls, *qubits[:own]]
    if name == "cu":
        return [["u", targets, angles[:3], controls], ["gphase", [], angles[3:], controls]]
    return [[base, targets, angles, controls]]
