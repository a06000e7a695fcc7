"""A circuit in the protocol's form, while it is being written."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .messages import Json, as_text

Block = list[Json]

#: An eigenvalue of a density matrix below this is rounding noise.
_NEGLIGIBLE = 1e-14


def integer(value: int) -> Json:
    return ["int", str(int(value))]


def value_of(bits: Sequence[int]) -> Json:
    """The expression for some bits as an integer, the first least significant."""
    if not bits:
        return integer(0)
    if list(bits) == list(range(bits[0], bits[0] + len(bits))):
        return ["bits", bits[0], len(bits)]
    return ["join", *bits]


def kraus_channel(operators: Sequence[ArrayLike], qubits: Sequence[int]) -> Json:
    matrices = np.asarray(operators, complex)
    pairs = np.stack([matrices.real, matrices.imag], axis=-1).tolist()
    return ["channel", qubits, {"channel": "kraus", "operators": pairs}]


class Program:
    def __init__(self, qubits: int, bits: int = 0) -> None:
        #: The circuit's own. Ancillas come after them, and are 0 between their uses.
        self.qubits = qubits
        self.bits = bits
        self.instructions: Block = []
        self.parameters: list[str] = []
        self._ancillas = 0
        self._variables: list[str] = []
        self._errors: dict[str, int] = {}

    def variable(self, kind: str) -> Json:
        """A new `int` or `real`, which starts as 0."""
        self._variables.append(kind)
        return ["var", len(self._variables) - 1]

    def error(self, text: str, qubits: Sequence[int]) -> Json:
        """The instruction for one of Aer's errors, given as JSON."""
        return ["error", qubits, self._errors.setdefault(text, len(self._errors))]

    def misread(self, bits: Sequence[int], rows: ArrayLike) -> Block:
        """Replaces the value v of some bits with a draw from `rows[v]`."""
        ancillas = self._borrow(len(bits))
        block: Block = []
        for value, row in enumerate(np.sqrt(np.asarray(rows, float))):
            condition = ["==", value_of(bits), integer(value)]
            block.append(["if", [], condition, [["initialize", ancillas, row]]])
        for ancilla, bit in zip(ancillas, bits, strict=True):
            block += [["measure", [ancilla], bit], ["reset", [ancilla]]]
        return block

    def mixed_state(self, matrix: ArrayLike, qubits: Sequence[int]) -> Block:
        """Prepares a density matrix, as part of a pure state whose other part is then reset."""
        weights, vectors = np.linalg.eigh(np.asarray(matrix, complex))
        is_kept = weights > _NEGLIGIBLE
        rank = int(is_kept.sum())
        ancillas = self._borrow((rank - 1).bit_length())
        pure = np.zeros((1 << len(ancillas), len(weights)), complex)
        pure[:rank] = (vectors[:, is_kept] * np.sqrt(weights[is_kept])).T
        return [["initialize", [*qubits, *ancillas], pure], *(["reset", [a]] for a in ancillas)]

    def read_all_bits(self) -> Json:
        """An instruction that does nothing, but needs the outcome of every earlier measurement."""
        return ["if", [], ["bits", 0, max(self.bits, 1)], []]

    def as_json(self, has_measurements: bool = True) -> Json:
        # The keys of a circuit that writes no bit would be of all its qubits.
        start = [] if has_measurements else [["store", [], ["bits", 0, 1], integer(0)]]
        fields = {
            "qubits": max(self.qubits + self._ancillas, 1),
            "bits": max(self.bits, 1),
            "parameters": self.parameters,
            "variables": self._variables,
            "errors": list(self._errors),
            "instructions": start + self.instructions,
        }
        return as_text(fields)

    def _borrow(self, count: int) -> list[int]:
        self._ancillas = max(self._ancillas, count)
        return list(range(self.qubits, self.qubits + count))
