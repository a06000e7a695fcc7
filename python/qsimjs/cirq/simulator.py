"""The simulator. All the points of a sweep run as one batch."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import cirq
import numpy as np
import sympy

from ..counts import Counts, seeds_for
from ..errors import QsimError, QsimWarning
from ..messages import Json
from ..placement import PLACEMENT_OPTIONS, method_of, placement_of
from ..server import submit
from .expressions import NoExpression
from .translation import Translation

_OPTIONS = ("method", "dtype", *PLACEMENT_OPTIONS)
_PRECISIONS = {np.dtype(np.complex64): "single", np.dtype(np.complex128): "double"}

#: A translation, the points that it was run at, and its job's result.
_Part = tuple[Translation, list[cirq.ParamResolver], dict[str, Json]]


class QsimSimulator(
    cirq.Sampler,
    cirq.SimulatesFinalState[cirq.StateVectorTrialResult],
    cirq.SimulatesExpectationValues,
):
    """Takes Cirq's `noise`, `seed` and `dtype`, and qsim's `method` and placement options."""

    def __init__(
        self,
        *,
        noise: cirq.NOISE_MODEL_LIKE = None,
        seed: cirq.RANDOM_STATE_OR_SEED_LIKE = None,
        **options: Json,
    ) -> None:
        if options.pop("split_untangled_states", None) is not None:
            message = "qsim tunes itself, and does not use Cirq's split_untangled_states"
            warnings.warn(message, QsimWarning, stacklevel=2)
        for name in options:
            if name not in _OPTIONS:
                known = ", ".join(["noise", "seed", *_OPTIONS])
                raise QsimError(f"qsim has no option {name}; its options are {known}")
        if (dtype := options.get("dtype")) is not None:
            precision = _PRECISIONS.get(np.dtype(dtype))
            if precision is None or options.setdefault("precision", precision) != precision:
                raise QsimError("dtype must be complex64 or complex128, and agree with precision")
        self._method, self._placement = method_of(options), placement_of(options)
        self._noise = cirq.NoiseModel.from_noise_model_like(noise)
        self._random = cirq.value.parse_random_state(seed)

    def run_sweep(
        self, program: cirq.AbstractCircuit, params: cirq.Sweepable, repetitions: int = 1
    ) -> list[cirq.Result]:
        if not program.has_measurements():
            raise ValueError("the circuit has no measurements to sample")
        shots = max(repetitions, 1) if repetitions >= 0 else repetitions
        qubits = sorted(program.all_qubits())
        results: list[cirq.Result] = []
        for translation, points, result in self._run(
            program, params, qubits, lambda _: {"shots": shots}
        ):
            counts = Counts(result, translation.program.bits)
            digits = {
                key: np.stack([record.digits(counts.bits) for record in records], axis=1)
                for key, records in translation.records.items()
            }
            for point, order in zip(points, counts.order(shots), strict=True):
                own = {key: rows[order[:repetitions]].view(np.int8) for key, rows in digits.items()}
                results.append(cirq.ResultDict(params=point, records=own))
        return results

    def simulate_sweep_iter(
        self,
        program: cirq.AbstractCircuit,
        params: cirq.Sweepable,
        qubit_order: cirq.QubitOrderOrList = cirq.QubitOrder.DEFAULT,
        initial_state: Json = None,
    ) -> Iterator[cirq.StateVectorTrialResult]:
        """One shot for each point, with the state that its noise and measurements leave."""
        if self._method == "density-matrix":
            raise QsimError("simulate gives a state vector, and the method is density_matrix")
        qubits = cirq.QubitOrder.as_qubit_order(qubit_order).order_for(program.all_qubits())
        dtype = np.complex64 if self._placement.get("precision") == "f32" else np.complex128

        def outputs(translation: Translation) -> dict[str, Json]:
            if translation.is_unitary:
                return {"states": True}
            own = translation.program
            own.instructions += [own.read_all_bits(), ["snapshot", [], "end", {"state": True}]]
            return {"shots": 1, "eachHistory": True}

        for translation, points, result in self._run(
            program, params, qubits, outputs, initial_state
        ):
            for at, point in enumerate(points):
                measurements = {}
                if translation.is_unitary:
                    state = result["states"].reshape(len(points), -1)[at]
                else:
                    (end,) = result["snapshots"][at]["end"]
                    state, bits = end["state"], np.array([*map(int, end["bits"][::-1])], np.uint8)
                    for key, records in translation.records.items():
                        measurements[key] = records[-1].digits(bits)
                vector = state.view(complex)[: 1 << len(qubits)].astype(dtype, copy=False)
                final = cirq.StateVectorSimulationState(
                    qubits=qubits, initial_state=vector.reshape((2,) * len(qubits)), dtype=dtype
                )
                yield cirq.StateVectorTrialResult(point, measurements, final)

    def simulate_expectation_values_sweep_iter(
        self,
        program: cirq.AbstractCircuit,
        observables: cirq.PauliSumLike | list[cirq.PauliSumLike],
        params: cirq.Sweepable,
        qubit_order: cirq.QubitOrderOrList = cirq.QubitOrder.DEFAULT,
        initial_state: Json = None,
        permit_terminal_measurements: bool = False,
    ) -> Iterator[list[Any]]:
        """Complex numbers, as in Cirq. Under noise each is the mean over all histories."""
        if not permit_terminal_measurements and program.are_any_measurements_terminal():
            raise ValueError(
                "the circuit has terminal measurements, which would collapse the state; "
                "remove them, or give permit_terminal_measurements=True"
            )
        given = observables if isinstance(observables, list) else [observables]
        sums = [cirq.PauliSum.wrap(each) for each in given]
        qubits = cirq.QubitOrder.as_qubit_order(qubit_order).order_for(program.all_qubits())
        if strangers := {qubit for each in sums for qubit in each.qubits} - set(qubits):
            raise ValueError(
                f"an observable is on {min(strangers)}, which the circuit does not have"
            )

        def outputs(translation: Translation) -> dict[str, Json]:
            def listed(term: cirq.PauliString[cirq.Qid]) -> list[Json]:
                weight, own = complex(term.coefficient), [translation.place[q] for q in term]
                return [
                    "".join(map(str, term.values())),
                    own,
                    {"re": weight.real, "im": weight.imag},
                ]

            terms = [[*map(listed, each)] or [["", [], 0]] for each in sums or [cirq.PauliSum()]]
            return {"observable": terms, "prefersExact": True}

        for _, points, result in self._run(
            program, params, qubits, outputs, initial_state, collapses=True
        ):
            _warn_if_sampled(result)
            rows = result["expectation"].astype(complex).reshape(len(points), -1)
            yield from rows[:, : len(sums)].tolist()

    def _run(
        self,
        circuit: cirq.AbstractCircuit,
        params: cirq.Sweepable,
        qubits: Sequence[cirq.Qid],
        outputs: Callable[[Translation], dict[str, Json]],
        initial_state: Json = None,
        collapses: bool = False,
    ) -> list[_Part]:
        points = list(cirq.to_resolvers(params))

        def translate(own: cirq.AbstractCircuit) -> Translation:
            moments = self._noise.noisy_moments(own, sorted(own.all_qubits()))
            return Translation(cirq.flatten_to_ops(moments), qubits, collapses)

        try:
            if (
                len(points) != 1
                and not self._noise_ignores_angles()
                and cirq.is_parameterized(circuit)
            ):
                raise NoExpression
            whole = translate(circuit if len(points) != 1 else _resolve(circuit, points[0]))
            # Without symbols, a job has one point.
            is_table = whole.program.parameters and points
            parts = [(whole, points)] if is_table else [(whole, [point]) for point in points]
        except NoExpression:
            parts = [(translate(_resolve(circuit, point)), [point]) for point in points]

        start = _preparation(initial_state, len(qubits))
        written: dict[Translation, dict[str, Json]] = {}
        jobs = []
        seeds = seeds_for(len(parts), int(self._random.randint(2**31)))
        for (translation, own), seed in zip(parts, seeds, strict=True):
            program = translation.program
            if translation not in written:
                program.instructions[:0] = start
                wanted = outputs(translation)
                data = program.as_json(bool(translation.records) or "shots" not in wanted)
                written[translation] = {"circuit": data, "method": self._method, **wanted}
            jobs.append({**written[translation], **seed})
            if program.parameters:
                rows = [[_value_at(point, name) for name in program.parameters] for point in own]
                jobs[-1]["values"] = np.array(rows)
        results = submit(jobs, self._placement).results()
        return [(*part, result) for part, result in zip(parts, results, strict=True)]

    def _noise_ignores_angles(self) -> bool:
        return self._noise == cirq.NO_NOISE or isinstance(self._noise, cirq.ConstantQubitNoiseModel)


def _warn_if_sampled(result: dict[str, Json]) -> None:
    """Cirq's interface has no place for a standard error."""
    if "standardError" in result and (error := result["standardError"].max()) > 0:
        warnings.warn(
            f"the expectation values are means over trajectories, with standard errors of up to "
            f"{error:.2g}; for exact ones, give method='density_matrix'",
            QsimWarning,
            stacklevel=2,
        )


def _resolve(circuit: cirq.AbstractCircuit, point: cirq.ParamResolver) -> cirq.AbstractCircuit:
    resolved = cirq.resolve_parameters(circuit, point)
    if names := cirq.parameter_names(resolved):
        raise ValueError(f"the symbols {', '.join(sorted(names))} have no values")
    return resolved


def _value_at(point: cirq.ParamResolver, name: str) -> float:
    value = point.value_of(name)
    if isinstance(value, sympy.Basic) and not value.is_number:
        raise ValueError(f"the symbol {name} has no value")
    return float(value)


def _preparation(state: Json, qubits: int) -> list[Json]:
    if state is None:
        return []
    if isinstance(state, int | np.integer) and 0 <= state < 1 << qubits:
        return [["x", [qubit]] for qubit in range(qubits) if int(state) >> qubit & 1]
    vector = cirq.to_valid_state_vector(state, qubits, dtype=np.complex128, atol=1e-6)
    return [["initialize", list(range(qubits)), vector]]
