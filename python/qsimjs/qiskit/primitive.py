"""What the sampler and the estimator share."""

from typing import Generic, TypeVar

from qiskit.providers import BackendV2

from ..counts import Seed
from ..messages import Json
from .backend import options_like
from .options import PrimitiveOptions

Options = TypeVar("Options", bound=PrimitiveOptions)
Own = TypeVar("Own", bound="Primitive[Json]")


class Primitive(Generic[Options]):
    _options: Options
    _seed: Seed

    @classmethod
    def from_backend(cls: type[Own], backend: BackendV2, **arguments: Json) -> Own:
        """One with a chip's noise, or with the options of a `QsimBackend`."""
        own = cls(**arguments)
        given = own.options.backend_options
        given.update({**options_like(backend, own.options.checked()), **given})
        return own

    @property
    def options(self) -> Options:
        return self._options

    @property
    def seed(self) -> Seed:
        return self._seed

    def _seed_with(self, options: dict[str, Json]) -> Seed:
        return options.get("seed_simulator") if self._seed is None else self._seed
