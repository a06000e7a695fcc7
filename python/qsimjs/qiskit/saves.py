"""Aer's `save_*` instructions, which become snapshots, and the data that they give."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from qiskit.circuit import Instruction
from qiskit.quantum_info import DensityMatrix, Statevector
from qiskit.result import ProbDistribution

from ..errors import QsimError
from ..messages import Json

#: Aer leaves smaller values out of its dictionaries.
_ZERO = 1e-10
_NEED_A_VECTOR = ("save_statevector", "save_statevector_dict", "save_amplitudes")


@dataclass
class Save:
    name: str
    label: str
    #: `single`, `list`, `average` or `accum`.
    over_shots: str
    is_conditional: bool
    qubits: list[int]
    params: list[Json]

    @classmethod
    def of(cls, operation: Instruction, qubits: list[int], method: str) -> "Save":
        name, label, subtype = operation.name, operation.label, operation._subtype
        is_mixed = method == "density-matrix"
        if name == "save_state":
            name = "save_density_matrix" if is_mixed else "save_statevector"
            label = name.removeprefix("save_") if label == "_method_" else label
            subtype = subtype.replace("single", "average") if is_mixed else subtype
        if is_mixed and name in _NEED_A_VECTOR:
            raise QsimError(f"{name} needs a state vector, and the method is density_matrix")
        over_shots = subtype.removeprefix("c_")
        return cls(name, label, over_shots, over_shots != subtype, qubits, list(operation.params))

    @property
    def needs_each_history(self) -> bool:
        return self.is_conditional or self.over_shots in ("single", "list")

    def outputs(self) -> dict[str, Json]:
        """What its snapshot is to read."""
        name, qubits = self.name, self.qubits
        if name in ("save_expval", "save_expval_var"):
            sums = [
                [[label[::-1], qubits, float(weights[power])] for label, weights in self.params]
                for power in range(2 if name == "save_expval_var" else 1)
            ]
            return {"observable": sums}
        if name in ("save_probabilities", "save_probabilities_dict", "save_amplitudes_sq"):
            return {"probabilities": qubits}
        if name == "save_density_matrix":
            return {"densityMatrix": qubits}
        if name == "save_amplitudes":
            spread = [sum((i >> at & 1) << q for at, q in enumerate(qubits)) for i in self.params]
            return {"amplitudes": spread}
        if name in _NEED_A_VECTOR:
            return {"state": True}
        raise QsimError(f"qsim does not support the instruction {name}")

    def data(self, visits: list[Json], shots: int, order: Json) -> Json:
        """From its snapshot's entries. `order` is a permutation of the shots, for lists."""
        if not self.is_conditional:
            return self._over(visits, shots, order)
        by_bits = defaultdict(list)
        for visit in visits:
            by_bits[hex(int(visit["bits"], 2))].append(visit)
        return {bits: self._over(own, shots, order) for bits, own in by_bits.items()}

    def _over(self, visits: list[Json], shots: int, order: Json) -> Json:
        if self.over_shots == "single":
            # Any one shot's state will do, as long as it is as likely as it should be.
            ends = np.cumsum([visit["shots"] for visit in visits])
            shot = order[order < ends[-1]][-1]
            return self._present(self._numbers(visits[np.searchsorted(ends, shot, "right")]))
        if self.over_shots == "list":
            values = [self._present(self._numbers(visit)) for visit in visits]
            each = np.repeat(np.arange(len(visits)), [visit["shots"] for visit in visits])
            return [values[at] for at in (each[order] if len(each) == shots else each)]
        total = sum(visit["share"] * self._numbers(visit) for visit in visits)
        share = sum(visit["share"] for visit in visits)
        return self._present(total * shots if self.over_shots == "accum" else total / share)

    def _numbers(self, visit: Json) -> Json:
        if "expectation" in visit:
            values = np.array(visit["expectation"], float)
            if len(values) == 2:
                values[1] -= values[0] ** 2
            return values
        if "probabilities" in visit:
            values = visit["probabilities"]
            return values[self.params] if self.name == "save_amplitudes_sq" else values
        if "state" in visit:
            # The rest is for ancillas, which are 0.
            return visit["state"].view(complex)[: 1 << len(self.qubits)]
        return visit.get("densityMatrix", visit.get("amplitudes")).view(complex)

    def _present(self, numbers: Json) -> Json:
        if self.name == "save_expval":
            return float(numbers[0])
        if self.name == "save_statevector":
            return Statevector(numbers)
        if self.name == "save_density_matrix":
            return DensityMatrix(numbers.reshape(1 << len(self.qubits), -1))
        if not self.name.endswith("_dict"):
            return numbers
        found = {int(at): numbers[at].item() for at in np.flatnonzero(abs(numbers) > _ZERO)}
        if self.name == "save_probabilities_dict":
            return ProbDistribution(found)
        return {hex(at): amplitude for at, amplitude in found.items()}
