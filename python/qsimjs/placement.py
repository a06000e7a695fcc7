"""The options that say where a state lives, which the Qiskit and Cirq classes share."""

from collections.abc import Mapping
from typing import TypeVar

from .errors import QsimError
from .messages import Json

Choice = TypeVar("Choice")

#: Each with the protocol's name for it.
_PASSED_ON = {
    "backend": "backend",
    "gpus": "gpus",
    "gpu_ids": "gpuIds",
    "target_gpus": "gpuIds",
    "shards": "shards",
    "gpu_memory": "gpuMemory",
    "host_memory": "hostMemory",
    "network": "network",
    "mpi": "mpi",
    "threads": "threads",
    "max_parallel_threads": "threads",
}
_DEVICES = {"CPU": "cpu", "GPU": "cuda"}
_PRECISIONS = {"double": "f64", "single": "f32", "f64": "f64", "f32": "f32"}
_METHODS = {"automatic": "auto", "statevector": "trajectories", "density_matrix": "density-matrix"}

PLACEMENT_OPTIONS = (*_PASSED_ON, "device", "precision")


def choose(name: str, value: object, choices: Mapping[str, Choice]) -> Choice:
    if isinstance(value, str) and value in choices:
        return choices[value]
    raise QsimError(f"qsim has no {name} {value!r}; choose one of {', '.join(choices)}")


def method_of(options: Mapping[str, Json]) -> str:
    return choose("method", options.get("method") or "automatic", _METHODS)


def placement_of(options: Mapping[str, Json]) -> dict[str, Json]:
    """An option that is None is left to qsim. The server checks the values."""
    placement: dict[str, Json] = {}
    for name in PLACEMENT_OPTIONS:
        value = options.get(name)
        if value is None or (name == "max_parallel_threads" and value == 0):
            continue
        own = _PASSED_ON.get(name, name)
        if name == "device":
            own, value = "backend", choose(name, value, _DEVICES)
        elif name == "precision":
            value = choose(name, value, _PRECISIONS)
        elif own == "gpuIds" and hasattr(value, "__iter__"):
            value = list(value)
        if placement.setdefault(own, value) != value:
            raise QsimError(f"{name}={options[name]!r} contradicts another option; leave one out")
    return placement
