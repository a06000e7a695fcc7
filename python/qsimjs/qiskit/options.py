"""Aer's options: those that qsim honours, and those that only tune Aer."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import QsimError, QsimWarning
from ..messages import Json
from ..placement import PLACEMENT_OPTIONS, method_of, placement_of
from .noise import Noise

DEFAULTS: dict[str, Json] = {
    "shots": 1024,
    "memory": False,
    "seed_simulator": None,
    "noise_model": None,
    "method": "automatic",
    "parameter_binds": None,
    "basis_gates": None,
    "coupling_map": None,
    **dict.fromkeys(PLACEMENT_OPTIONS),
}

#: Names, or their starts.
_TUNING = tuple(
    """accept_distributed_results batched_shots_gpu blocking_ chunk_swap_buffer_qubits
    cuStateVec_enable enable_truncation executor fusion_ max_job_size max_memory_mb
    max_parallel_experiments max_parallel_shots max_shot_size num_threads_per_device
    runtime_parameter_bind_enable shot_branching_ statevector_parallel_threshold
    statevector_sample_measure_opt validation_threshold""".split()
)


def honoured(options: Mapping[str, Json]) -> dict[str, Json]:
    """Checks a caller's options, and leaves out those that cannot change a result."""
    others = [name for name in options if name not in DEFAULTS]
    for name in others:
        if not name.startswith(_TUNING):
            raise QsimError(f"qsim has no option {name}; its options are {', '.join(DEFAULTS)}")
    if others:
        message = f"qsim tunes itself, and does not use Aer's {', '.join(others)}"
        warnings.warn(message, QsimWarning, stacklevel=3)
    own = {
        name: DEFAULTS[name] if value is None else value
        for name, value in options.items()
        if name in DEFAULTS
    }
    method_of(own)
    placement_of(own)
    noise_of(own)
    return own


def noise_of(options: Mapping[str, Json]) -> Noise | None:
    model = options.get("noise_model")
    return None if model is None else Noise(model)


@dataclass(slots=True)
class PrimitiveOptions:
    """The back end's options, in Aer's two groups. They may be changed between calls."""

    backend_options: dict[str, Json] = field(default_factory=dict)
    run_options: dict[str, Json] = field(default_factory=dict)

    def take(self, options: Mapping[str, Json] | None) -> None:
        """An option outside both groups joins the first."""
        given = dict(options or {})
        self.run_options.update(given.pop("run_options", {}))
        self.backend_options.update(given.pop("backend_options", {}), **given)
        self.checked()

    def checked(self) -> dict[str, Json]:
        flat = {**self.backend_options, **self.run_options}
        for name in ("memory", "parameter_binds"):
            if flat.get(name):
                raise QsimError(f"a primitive has no option {name}; its pubs and results have that")
        return honoured(flat)


@dataclass(slots=True)
class EstimatorOptions(PrimitiveOptions):
    default_precision: float = 0.0
