"""Finds the errors that an Aer `NoiseModel` has for an instruction.

Only those that a circuit meets are sent, since a chip's whole model takes seconds to write out.
Aer has no public way to look one up, so this reads the model's own tables, afresh for each call.
"""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Delay
from qiskit.transpiler import PassManager
from qiskit.utils import apply_prefix

from ..errors import QsimError
from ..messages import Json

Error = Any

#: An error cannot be changed, and has an id of its own.
_texts: dict[str, str] = {}
_MAX_TEXTS = 20_000
#: JSON has no infinity.
_FOREVER = 1e300


def text_of(error: Error) -> str:
    def plain(value: Json) -> Json:
        return (
            [value.real, value.imag] if isinstance(value, complex) else np.asarray(value).tolist()
        )

    text = _texts.get(error.id)
    if text is None:
        if len(_texts) >= _MAX_TEXTS:
            _texts.clear()
        fields = error.to_dict()
        del fields["id"]
        text = _texts[error.id] = json.dumps(fields, default=plain, separators=(",", ":"))
    return text


class Noise:
    def __init__(self, model: Json) -> None:
        if not hasattr(model, "_local_quantum_errors"):
            raise QsimError(f"noise_model must be Aer's NoiseModel, not {type(model).__name__}")
        self._model = model
        self._default: dict[str, Error] = model._default_quantum_errors
        self._local: dict[str, dict[tuple[int, ...], Error]] = model._local_quantum_errors
        self.names = {*self._default, *self._local}
        passes = model._custom_noise_passes
        are_relaxations = all(
            type(each).__name__ == "RelaxationNoisePass" and each._ops == (Delay,)
            for each in passes
        )
        self._relaxations = passes if are_relaxations else []
        self._other_passes = [] if are_relaxations else passes

    def prepare(self, circuit: QuantumCircuit) -> QuantumCircuit:
        """The circuit with the noise of the passes that qsim does not know."""
        return PassManager(self._other_passes).run(circuit) if self._other_passes else circuit

    def after(self, name: str, qubits: Iterable[int]) -> Error | None:
        """An error for given qubits replaces that for all."""
        own = self._local[name].get(tuple(qubits)) if name in self._local else None
        return self._default.get(name) if own is None else own

    def during(self, length: Json, unit: str, qubit: int) -> list[Json]:
        """The instructions for a delay's relaxation."""
        steps = []
        for each in self._relaxations:
            scale = each._dt if unit == "dt" else apply_prefix(1.0, unit)
            if scale is None:
                raise QsimError("a delay is in dt, and the noise model has no dt; give it seconds")
            if qubit >= len(each._t1s):
                raise QsimError(f"qubit {qubit} has a delay, and the noise model has no T1 for it")
            t1, t2 = float(each._t1s[qubit]), float(each._t2s[qubit])
            if t1 == t2 == math.inf:
                continue
            times = {
                "t1": min(t1, _FOREVER),
                "t2": min(t2, _FOREVER),
                "excitedPopulation": float(each._p1s[qubit]),
            }
            seconds = length * scale if isinstance(length, float) else ["*", length, scale]
            steps.append(["relax", [qubit], seconds, times])
        return steps

    def of_measuring(self, measured: set[int]) -> dict[str, Json]:
        """The field `noise` of a job: a model with the errors of measuring these qubits."""
        local = self._model._local_readout_errors
        readouts = {qubits: error for qubits, error in local.items() if measured & set(qubits)}
        errors = []
        for qubit in sorted(measured):
            readouts.setdefault((qubit,), self._model._default_readout_error)
            if (error := self.after("measure", [qubit])) is not None:
                place = {"operations": ["measure"], "gate_qubits": [[qubit]]}
                errors.append({**json.loads(text_of(error)), **place})
        for qubits, error in readouts.items():
            if error is not None:
                place = {"operations": ["measure"], "gate_qubits": [list(qubits)]}
                rows = np.asarray(error.probabilities).tolist()
                errors.append({"type": "roerror", "probabilities": rows, **place})
        return {"noise": {"errors": errors}} if errors else {}
