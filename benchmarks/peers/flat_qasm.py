"""Reads the flat OpenQASM 2 that circuits.ts writes, for the peer runners."""

import re
from typing import NamedTuple

import numpy as np


class Gate(NamedTuple):
    matrix: np.ndarray  # targets[0] is the least significant bit
    targets: list[int]
    controls: list[int]


def _u3(theta: float, phi: float, lam: float) -> np.ndarray:
    cosine, sine = np.cos(theta / 2), np.sin(theta / 2)
    return np.array([
        [cosine, -np.exp(1j * lam) * sine],
        [np.exp(1j * phi) * sine, np.exp(1j * (phi + lam)) * cosine],
    ])


_X = np.array([[0, 1], [1, 0]])
# name: (number of controls, matrix from the parameters)
_GATES = {
    "h": (0, lambda: np.array([[1, 1], [1, -1]]) / np.sqrt(2)),
    "u3": (0, _u3),
    "rx": (0, lambda t: _u3(t, -np.pi / 2, np.pi / 2)),
    "ry": (0, lambda t: _u3(t, 0, 0)),
    "rz": (0, lambda t: np.diag(np.exp(0.5j * t * np.array([-1, 1])))),
    "rzz": (0, lambda t: np.diag(np.exp(0.5j * t * np.array([-1, 1, 1, -1])))),
    "swap": (0, lambda: np.eye(4)[[0, 2, 1, 3]]),
    "cz": (1, lambda: np.diag([1, -1])),
    "cp": (1, lambda t: np.diag([1, np.exp(1j * t)])),
    "cx": (1, lambda: _X),
    "ccx": (2, lambda: _X),
}


def parse(program: str) -> tuple[int, list[Gate]]:
    """Returns the number of qubits and the gates in order."""
    _, _, declaration, *lines = program.splitlines()
    gates = []
    for line in lines:
        name, params, operands = re.fullmatch(r"(\w+)(?:\((.*)\))? (.*);", line).groups()
        qubits = [int(q) for q in re.findall(r"\d+", operands)]
        controls, build = _GATES[name]
        angles = map(float, params.split(",") if params else [])
        matrix = np.ascontiguousarray(build(*angles), complex)
        gates.append(Gate(matrix, qubits[controls:], qubits[:controls]))
    return int(re.search(r"\d+", declaration).group()), gates
