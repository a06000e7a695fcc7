"""Qiskit's parameter expressions, as the protocol's."""

from collections.abc import Mapping

from qiskit.circuit import Parameter, ParameterExpression

from ..errors import QsimError
from ..messages import Json

_BINARY = {"ADD": "+", "SUB": "-", "MUL": "*", "DIV": "/", "POW": "**"}
_REVERSED = {"RSUB": "-", "RDIV": "/", "RPOW": "**"}
_FUNCTIONS = {
    **{name: name.lower() for name in ("SIN", "COS", "TAN", "EXP", "LOG")},
    **{f"A{name}": f"arc{name.lower()}" for name in ("SIN", "COS", "TAN")},
}


def angle_of(value: object, loops: Mapping[Parameter, Json]) -> Json:
    """`loops` has what the parameters of the enclosing `for` loops stand for."""
    if type(value) is float:
        return value
    if isinstance(value, Parameter):
        return loops[value] if loops and value in loops else value.name
    if isinstance(value, ParameterExpression):
        return _replay(value, loops)
    number = complex(value)  # type: ignore[call-overload]
    if number.imag != 0:
        raise QsimError(f"an angle has the complex number {value} in it; write it with real ones")
    return number.real


def _replay(expression: ParameterExpression, loops: Mapping[Parameter, Json]) -> Json:
    """Qiskit shows an expression's structure only as the program of a stack machine."""
    steps = expression._qpy_replay
    if not steps:
        (only,) = expression.parameters or (expression.numeric(),)
        return angle_of(only, loops)
    stack: list[Json] = []
    for step in steps:
        stack += [angle_of(each, loops) for each in (step.lhs, step.rhs) if each is not None]
        name, last = str(step.op).removeprefix("OpCode."), stack.pop()
        if name in _BINARY:
            stack.append([_BINARY[name], stack.pop(), last])
        elif name in _REVERSED:
            stack.append([_REVERSED[name], last, stack.pop()])
        elif name in _FUNCTIONS:
            stack.append([_FUNCTIONS[name], last])
        elif name == "ABS":
            stack.append(["?", ["<", last, 0], ["negate", last], last])
        elif name == "SIGN":
            stack.append(["real", ["-", [">", last, 0], ["<", last, 0]]])
        elif name == "CONJ":
            stack.append(last)
        else:
            raise QsimError(f"qsim cannot work out {name} in the expression {expression}")
    return stack.pop()
