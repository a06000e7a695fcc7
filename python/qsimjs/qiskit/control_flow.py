"""Qiskit's conditionals and loops, as the protocol's `if` and `while`."""

from collections.abc import Callable, Mapping
from functools import reduce

from qiskit import QuantumCircuit
from qiskit.circuit import CASE_DEFAULT, ControlFlowOp, Parameter

from ..errors import QsimError
from ..messages import Json
from ..program import Block, integer
from .classical import Classical

#: Converts one of an operation's blocks, with values for the parameter of a loop.
Convert = Callable[[QuantumCircuit, Mapping[Parameter, Json]], Block]


def control_flow(operation: ControlFlowOp, classical: Classical, convert: Convert) -> Block:
    name, blocks = operation.name, operation.blocks
    if name in ("if_else", "while_loop"):
        keyword = "if" if name == "if_else" else "while"
        bodies = [convert(block, {}) for block in blocks]
        return [[keyword, [], classical.condition(operation.condition), *bodies]]
    if name == "switch_case":
        return _switch(operation, classical, convert)
    if name == "for_loop":
        return _for_loop(operation, classical, convert)
    if name == "box":
        return convert(blocks[0], {})
    raise QsimError(f"qsim does not support the instruction {name}")


def _switch(operation: ControlFlowOp, classical: Classical, convert: Convert) -> Block:
    # A case may change the bits that chose it.
    value, is_matched = classical.program.variable("int"), classical.program.variable("int")
    block = [
        ["store", [], value, classical.read(operation.target)],
        ["store", [], is_matched, integer(0)],
    ]
    for labels, body in operation.cases_specifier():
        if CASE_DEFAULT in labels:
            block.append(["if", [], ["!", is_matched], convert(body, {})])
            continue
        tests: list[Json] = [["==", value, integer(label)] for label in labels]
        steps = [["store", [], is_matched, integer(1)], *convert(body, {})]
        block.append(["if", [], reduce(lambda a, b: ["||", a, b], tests), steps])
    return block


def _for_loop(operation: ControlFlowOp, classical: Classical, convert: Convert) -> Block:
    values, parameter, body = operation.params
    if not hasattr(values, "__len__"):
        raise QsimError("qsim supports a for_loop only over a range or a list of numbers")

    def turn(value: Json) -> Block:
        if parameter is None or isinstance(parameter, Parameter):
            return convert(body, {} if parameter is None else {parameter: value})
        return classical.store(parameter, ["truncate", value]) + convert(body, {})

    if not _jumps(body):
        return [step for value in values for step in turn(float(value))]
    count, current = classical.program.variable("int"), classical.program.variable("real")
    if isinstance(values, range):
        choice = [["store", [], current, ["+", values.start, ["*", values.step, count]]]]
    else:
        choice = [
            ["if", [], ["==", count, integer(at)], [["store", [], current, float(value)]]]
            for at, value in enumerate(values)
        ]
    steps = [*choice, ["store", [], count, ["+", count, integer(1)]], *turn(current)]
    return [
        ["store", [], count, integer(0)],
        ["while", [], ["<", count, integer(len(values))], steps],
    ]


def _jumps(body: QuantumCircuit) -> bool:
    """Whether it breaks or continues the loop whose body it is."""
    return any(
        each.name in ("break_loop", "continue_loop")
        or (
            each.name in ("if_else", "switch_case", "box")
            and any(map(_jumps, each.operation.blocks))
        )
        for each in body.data
    )
