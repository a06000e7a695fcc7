"""Qiskit's classical expressions and stores, as the protocol's. Integers wrap at their type."""

from collections.abc import Mapping

from qiskit.circuit import ClassicalRegister, Clbit
from qiskit.circuit.classical import expr, types

from ..errors import QsimError
from ..messages import Json
from ..program import Block, Program, integer, value_of

_OPERATORS = {
    "BIT_AND": "&", "BIT_OR": "|", "BIT_XOR": "^", "LOGIC_AND": "&&", "LOGIC_OR": "||",
    "EQUAL": "==", "NOT_EQUAL": "!=", "LESS": "<", "LESS_EQUAL": "<=", "GREATER": ">",
    "GREATER_EQUAL": ">=", "SHIFT_LEFT": "<<", "SHIFT_RIGHT": ">>", "ADD": "+", "SUB": "-",
    "MUL": "*", "DIV": "/", "BIT_NOT": "~", "LOGIC_NOT": "!", "NEGATE": "negate",
}  # fmt: skip
_MAY_OVERFLOW = ("+", "-", "*", "<<", "~", "negate")


class Classical:
    """The bits and variables of one block."""

    def __init__(
        self, program: Program, bits: Mapping[Clbit, int], variables: dict[expr.Var, Json]
    ) -> None:
        self.program = program
        self.bits = bits
        self.variables = variables

    def condition(self, given: Json) -> Json:
        if not isinstance(given, tuple):
            return self.read(given)
        return ["==", self.read(given[0]), integer(given[1])]

    def read(self, node: Json) -> Json:
        if isinstance(node, Clbit | ClassicalRegister):
            return value_of(self._bits_of(node))
        if node.type.kind not in (types.Bool, types.Uint, types.Float):
            raise QsimError(f"qsim has no classical values of the type {node.type}")
        if isinstance(node, expr.Var):
            return self._variable(node) if node.standalone else self.read(node.var)
        if isinstance(node, expr.Value):
            return float(node.value) if node.type.kind is types.Float else integer(node.value)
        if isinstance(node, expr.Index):
            return ["&", [">>", self.read(node.target), self.read(node.index)], integer(1)]
        if isinstance(node, expr.Cast):
            value = self.read(node.operand)
            if node.type.kind is types.Bool:
                return ["!=", value, integer(0)]
            if node.type.kind is types.Float:
                return ["real", value]
            return ["unsigned", ["truncate", value], node.type.width]
        if not isinstance(node, expr.Unary | expr.Binary):
            raise QsimError(f"qsim cannot work out the classical expression {node}")
        operands = [node.operand] if isinstance(node, expr.Unary) else [node.left, node.right]
        name = _OPERATORS[node.op.name]
        if name == "~" and node.type.kind is types.Bool:
            name = "!"
        result = [name, *map(self.read, operands)]
        wraps = name in _MAY_OVERFLOW and node.type.kind is types.Uint
        return ["unsigned", result, node.type.width] if wraps else result

    def store(self, target: Json, value: Json) -> Block:
        if isinstance(target, expr.Index):
            whole, place = self.read(target.target), self.read(target.index)
            cleared = ["&", whole, ["~", ["<<", integer(1), place]]]
            return self.store(target.target, ["|", cleared, ["<<", value, place]])
        if target.standalone:
            return [["store", [], self._variable(target), value]]
        bits = self._bits_of(target.var)
        if (place := value_of(bits))[0] == "bits":
            return [["store", [], place, value]]
        held = self.program.variable("int")
        parts = [
            ["store", [], ["bits", bit, 1], [">>", held, integer(at)]]
            for at, bit in enumerate(bits)
        ]
        return [["store", [], held, value], *parts]

    def _bits_of(self, place: Clbit | ClassicalRegister) -> list[int]:
        return [self.bits[bit] for bit in ([place] if isinstance(place, Clbit) else place)]

    def _variable(self, variable: expr.Var) -> Json:
        if variable not in self.variables:
            kind = "real" if variable.type.kind is types.Float else "int"
            self.variables[variable] = self.program.variable(kind)
        return self.variables[variable]
