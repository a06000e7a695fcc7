"""The back end, which takes the place of `AerSimulator`."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.providers import BackendV2, Options
from qiskit.result import Result
from qiskit.result.models import ExperimentResult, ExperimentResultData
from qiskit.transpiler import Target

from ..counts import Counts, seeds_for
from ..errors import QsimError
from ..messages import Json
from ..placement import method_of, placement_of
from ..server import submit
from .jobs import BackendJob, new_job_id
from .options import DEFAULTS, honoured, noise_of
from .target import has_aer, target_of
from .translation import Translation

_METHOD_NAMES = {"density-matrix": "density_matrix"}


class QsimBackend(BackendV2):
    """Runs any circuit as it is. It takes Aer's options, and qsim's for placement."""

    def __init__(self, **options: Json) -> None:
        super().__init__(name="qsim", description="The qsim simulator", backend_version="0.1.0")
        self._chip: Target | None = None
        self._target: tuple[object, Target] | None = None
        self.set_options(**options)

    @classmethod
    def from_backend(cls, backend: BackendV2, **options: Json) -> "QsimBackend":
        """One with the target of a chip, and unless `noise_model` is given, with its noise."""
        if not isinstance(backend, BackendV2):
            raise QsimError(f"from_backend needs a BackendV2, not {type(backend).__name__}")
        own = cls(**{**options_like(backend, options), **options})
        own.name, own._chip = f"qsim_from({backend.name})", backend.target
        return own

    @classmethod
    def _default_options(cls) -> Options:
        return Options(**DEFAULTS)

    def set_options(self, **fields: Json) -> None:
        super().set_options(**honoured(fields))

    @property
    def max_circuits(self) -> None:
        return None

    @property
    def target(self) -> Target:
        """A noise model limits it to the model's basis, so that transpiled gates have errors."""
        basis, edges = self.options.basis_gates, self.options.coupling_map
        if self._chip is not None and basis is None and edges is None:
            return self._chip
        if basis is None and self.options.noise_model is not None:
            basis = self.options.noise_model.basis_gates
        key = (basis and list(basis), edges and list(edges), has_aer())
        if self._target is None or self._target[0] != key:
            self._target = (key, target_of(basis, edges))
        return self._target[1]

    def run(
        self,
        run_input: QuantumCircuit | Iterable[QuantumCircuit],
        parameter_binds: list[Mapping[Any, Json]] | None = None,
        **options: Json,
    ) -> BackendJob[Result]:
        """`parameter_binds` has, for each circuit, a list of values for each of its parameters."""
        settings = honoured({**self.options, **options})
        circuits = list(run_input) if isinstance(run_input, list | tuple) else [run_input]
        binds = parameter_binds or settings["parameter_binds"] or [{}] * len(circuits)
        if isinstance(binds, Mapping) or len(binds) != len(circuits):
            raise QsimError("parameter_binds must be a list with a dictionary for each circuit")
        experiments = [
            _Experiment(circuit, own, settings)
            for circuit, own in zip(circuits, binds, strict=True)
        ]
        seeds = seeds_for(len(circuits), settings["seed_simulator"])
        jobs = [{**each.job, **seed} for each, seed in zip(experiments, seeds, strict=True)]
        job_id, call = new_job_id(), submit(jobs, placement_of(settings))

        def assemble(results: list[Json]) -> Result:
            found = zip(experiments, results, strict=True)
            return Result(
                backend_name=self.name,
                backend_version=self.backend_version,
                job_id=job_id,
                success=True,
                status="COMPLETED",
                date=datetime.now().isoformat(),
                time_taken=call.seconds,
                results=[point for each, result in found for point in each.results(result)],
            )

        return BackendJob(self, job_id, call, assemble)


def options_like(backend: BackendV2, given: Mapping[str, Json]) -> dict[str, Json]:
    """The options that imitate a back end, but for those that are `given`."""
    if isinstance(backend, QsimBackend):
        return {name: value for name, value in backend.options.items() if value != DEFAULTS[name]}
    if "noise_model" in given:
        return {}
    if (model := getattr(backend.options, "noise_model", None)) is not None:
        return {"noise_model": model}
    try:
        from qiskit_aer.noise import NoiseModel
    except ImportError as error:
        raise QsimError("a chip's noise model is made by Aer; install qiskit-aer") from error
    model = NoiseModel.from_backend(backend)
    return {} if model.is_ideal() else {"noise_model": model}


def _describe_run(result: dict[str, Json]) -> dict[str, Json]:
    """How and where a job ran, in Aer's words."""
    return {
        "method": _METHOD_NAMES.get(result["method"], "statevector"),
        "device": "GPU" if result.get("backend") == "cuda" else "CPU",
        "backend": result.get("backend"),
        "precision": "single" if result.get("precision") == "f32" else "double",
        "shards": result["shards"],
    }


class _Experiment:
    """One circuit at all its points."""

    def __init__(
        self, circuit: QuantumCircuit, binds: Mapping[Any, Json], settings: dict[str, Json]
    ) -> None:
        if not isinstance(circuit, QuantumCircuit):
            raise QsimError(f"run needs a QuantumCircuit or a list, not {type(circuit).__name__}")
        self._shots, self._has_memory = settings["shots"], settings["memory"]
        self._header = {
            "name": circuit.name,
            "n_qubits": circuit.num_qubits,
            "memory_slots": circuit.num_clbits,
            "qreg_sizes": [[each.name, each.size] for each in circuit.qregs],
            "creg_sizes": [[each.name, each.size] for each in circuit.cregs],
            "metadata": circuit.metadata,
        }
        translation = Translation(circuit, noise_of(settings), method_of(settings))
        self._saves = translation.saves
        has_effect = translation.measured or translation.has_stores or translation.saves
        self._has_counts = bool(has_effect and circuit.num_clbits)
        saves, program = self._saves.values(), translation.program
        # A list of each shot's values is in the order of `memory`.
        self._follows_shots = any(save.over_shots == "list" for save in saves)
        if self._follows_shots:
            program.instructions += [program.read_all_bits(), ["snapshot", [], "end", {}]]
        self.job = {
            **translation.job(_table_of(circuit, binds), has_counts=True),
            "shots": self._shots,
            "eachHistory": any(save.needs_each_history for save in saves),
            "prefersExact": bool(saves),
        }

    def results(self, result: dict[str, Json]) -> Iterable[ExperimentResult]:
        counts = Counts(result, self._header["memory_slots"])
        rows = counts.packed(list(range(counts.bits.shape[1])))
        keys = [hex(int.from_bytes(row.tobytes(), "big")) for row in rows]
        shots = counts.shots.tolist()
        order = counts.order(self._shots) if self._has_memory else None
        random = np.random.default_rng(result["seed"])
        for point in range(result["points"]):
            own = slice(*counts.bounds[point : point + 2])
            data: dict[str, Json] = {}
            if self._has_counts:
                data["counts"] = dict(zip(keys[own], shots[own], strict=True))
                if order is not None:
                    data["memory"] = [keys[at] for at in order[point].tolist()]
            if self._saves:
                self._add_saves(data, result["snapshots"][point], random.permutation(self._shots))
            yield ExperimentResult(
                self._shots,
                True,
                ExperimentResultData(**data),
                status="DONE",
                header=self._header,
                seed_simulator=int(result["seeds"][point]),
                metadata=_describe_run(result),
            )

    def _add_saves(self, data: dict[str, Json], snapshots: dict[str, Json], order: Json) -> None:
        for label, save in self._saves.items():
            if visits := snapshots.get(f"save {label}"):
                data[label] = save.data(visits, self._shots, order)
        if not (self._follows_shots and self._has_counts):
            return
        keys = [hex(int(end["bits"], 2)) for end in snapshots["end"] for _ in range(end["shots"])]
        values, shots = np.unique(keys, return_counts=True)
        data["counts"] = dict(zip(values.tolist(), shots.tolist(), strict=True))
        if self._has_memory:
            data["memory"] = [keys[at] for at in order]


def _table_of(circuit: QuantumCircuit, binds: Mapping[Any, Json]) -> Json:
    missing = [parameter.name for parameter in circuit.parameters if parameter not in binds]
    if missing:
        raise QsimError(
            f"the parameters {', '.join(missing)} have no values; "
            "give parameter_binds=[{parameter: [values]}], or use assign_parameters"
        )
    if len(binds) > circuit.num_parameters:
        unknown = next(key for key in binds if key not in circuit.parameters)
        raise QsimError(f"parameter_binds has {unknown!r}, which is no parameter of the circuit")
    if any(np.iscomplexobj(values) for values in binds.values()):
        raise QsimError("parameter_binds has complex numbers; give real ones")
    columns = [np.atleast_1d(np.asarray(binds[each], float)) for each in circuit.parameters]
    if len({column.shape for column in columns}) > 1 or any(each.ndim > 1 for each in columns):
        raise QsimError("parameter_binds must have a flat list of one length for each parameter")
    return np.transpose(columns)
