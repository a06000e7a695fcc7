"""SymPy's expressions, as the protocol's."""

from collections.abc import Callable
from functools import reduce

import sympy

from ..messages import Json
from ..program import integer

_CHAINS = {sympy.Add: "+", sympy.Mul: "*", sympy.And: "&&", sympy.Or: "||"}
_OPERATORS = {
    sympy.Eq: "==", sympy.Ne: "!=", sympy.Lt: "<", sympy.Le: "<=", sympy.Gt: ">", sympy.Ge: ">=",
    sympy.Not: "!", sympy.sin: "sin", sympy.cos: "cos", sympy.tan: "tan", sympy.asin: "arcsin",
    sympy.acos: "arccos", sympy.atan: "arctan", sympy.exp: "exp", sympy.log: "log",
    sympy.floor: "floor",
}  # fmt: skip


class NoExpression(Exception):
    """The protocol has no form for something until its symbols have values."""


def expression_of(node: sympy.Basic, read: Callable[[sympy.Basic], Json]) -> Json:
    """`read` gives what a symbol, or an indexed one, stands for."""
    if isinstance(node, sympy.Symbol | sympy.Indexed):
        return read(node)
    if node.is_Integer or node in (sympy.true, sympy.false):
        return integer(int(node) if node.is_Integer else bool(node))
    if node.is_number and node.is_real:
        return float(node)
    operands = [expression_of(operand, read) for operand in node.args]
    kind = type(node)
    if kind in _CHAINS:
        return reduce(lambda left, right: [_CHAINS[kind], left, right], operands)
    if kind in _OPERATORS:
        return [_OPERATORS[kind], *operands]
    if kind is sympy.Xor:
        truths: list[Json] = [["!=", operand, integer(0)] for operand in operands]
        return reduce(lambda left, right: ["^", left, right], truths)
    if kind is sympy.Pow:
        return ["**", ["real", operands[0]], operands[1]]
    if kind is sympy.Mod:
        # SymPy's remainder has the sign of the divisor.
        return ["%", ["+", ["%", *operands], operands[1]], operands[1]]
    raise NoExpression(node)
