"""An estimator's pub as flat lists."""

import math
from dataclasses import dataclass

import numpy as np
from qiskit import QuantumCircuit
from qiskit.primitives.containers.estimator_pub import EstimatorPub, EstimatorPubLike
from qiskit.quantum_info import SparseObservable, SparsePauliOp

from ..messages import Json

Shape = tuple[int, ...]


@dataclass
class FlatPub:
    circuit: QuantumCircuit
    precision: float
    #: A row for each point.
    values: Json
    #: Each observable as the protocol's terms.
    sums: list[Json]
    points_shape: Shape = ()
    sums_shape: Shape = ()
    shape: Shape = ()

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def flatten(given: EstimatorPubLike, precision: float) -> FlatPub:
    if (plain := _of_an_optimiser(given, precision)) is not None:
        return plain
    pub = EstimatorPub.coerce(given, precision)
    circuit, points = pub.circuit, pub.parameter_values
    values = points.as_array(circuit.parameters).reshape(points.size, circuit.num_parameters)
    sums = [_terms_of(each) for each in pub.observables.sparse_observables_array().flat]
    shapes = (points.shape, pub.observables.shape, pub.shape)
    return FlatPub(circuit, pub.precision, values, sums, *shapes)


def _of_an_optimiser(given: Json, precision: object) -> FlatPub | None:
    """One real sum at one point. Qiskit's own checks of it take longer than a small run."""
    if type(given) is not tuple or len(given) != 3 or precision != 0:
        return None
    circuit, operator, point = given
    if not (
        isinstance(circuit, QuantumCircuit)
        and type(operator) is SparsePauliOp
        and type(point) is np.ndarray
        and point.dtype == float
        and point.shape == (circuit.num_parameters,) != (0,)
        and operator.num_qubits == circuit.num_qubits
        and operator.coeffs.dtype == complex
        and operator.coeffs.real.any()
        and not operator.coeffs.imag.any()
    ):
        return None
    terms = _terms_of(SparseObservable.from_sparse_pauli_op(operator))
    return FlatPub(circuit, 0.0, point[np.newaxis], [terms])


def _terms_of(observable: SparseObservable) -> list[Json]:
    terms = observable.as_paulis().to_sparse_list()
    return [[paulis, qubits, weight.real] for paulis, qubits, weight in terms] or [["", [], 0]]
