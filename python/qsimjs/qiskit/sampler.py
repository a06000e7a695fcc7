"""The sampler. All the points of all the pubs of a call run as one batch."""

import warnings
from collections.abc import Iterable, Mapping

import numpy as np
from qiskit.primitives import BaseSamplerV2, BitArray, DataBin, PrimitiveResult, SamplerPubResult
from qiskit.primitives.containers.sampler_pub import SamplerPub, SamplerPubLike
from qiskit.providers import BackendV2

from ..counts import Counts, Seed, seeds_for
from ..messages import Json
from ..placement import method_of, placement_of
from ..server import submit
from .backend import options_like
from .jobs import PrimitiveJob
from .options import noise_of, of_primitive
from .translation import Translation


class SamplerV2(BaseSamplerV2):
    """`options` are those of `QsimBackend`, as they are or under `backend_options`."""

    def __init__(
        self,
        *,
        default_shots: int | None = None,
        seed: Seed = None,
        options: Mapping[str, Json] | None = None,
    ) -> None:
        self._options = of_primitive(options)
        self._default_shots: int = (
            self._options.get("shots", 1024) if default_shots is None else default_shots
        )
        self._seed: Seed = self._options.get("seed_simulator") if seed is None else seed

    @classmethod
    def from_backend(cls, backend: BackendV2, **arguments: Json) -> "SamplerV2":
        """One with a chip's noise, or with the options of a `QsimBackend`."""
        own = of_primitive(arguments.pop("options", None))
        return cls(options={**options_like(backend, own), **own}, **arguments)

    @property
    def default_shots(self) -> int:
        return self._default_shots

    @property
    def seed(self) -> Seed:
        return self._seed

    @property
    def options(self) -> dict[str, Json]:
        return dict(self._options)

    def run(
        self, pubs: Iterable[SamplerPubLike], *, shots: int | None = None
    ) -> PrimitiveJob[PrimitiveResult[SamplerPubResult]]:
        shots = self._default_shots if shots is None else shots
        coerced = [SamplerPub.coerce(pub, shots) for pub in pubs]
        if any(not pub.circuit.cregs for pub in coerced):
            message = "a circuit has no classical register, so its result is empty; measure it"
            warnings.warn(message, UserWarning, stacklevel=2)
        noise, method = noise_of(self._options), method_of(self._options)
        jobs = []
        for pub, seed in zip(coerced, seeds_for(len(coerced), self._seed), strict=True):
            translation = Translation(pub.circuit, noise, method)
            translation.refuse_saves("a sampler")
            values = pub.parameter_values.as_array(pub.circuit.parameters)
            job = translation.job(values, has_counts=True)
            # Without parameters, the points of a pub differ only in their shots.
            copies = 1 if pub.circuit.num_parameters else max(pub.size, 1)
            jobs.append({**job, **seed, "shots": pub.shots * copies})
        readers = [_Reader(pub) for pub in coerced]

        def assemble(results: list[Json]) -> PrimitiveResult[SamplerPubResult]:
            found = zip(readers, jobs, results, strict=True)
            return PrimitiveResult(
                [reader.read(result, job["shots"]) for reader, job, result in found],
                metadata={"version": 2},
            )

        return PrimitiveJob(submit(jobs, placement_of(self._options)), assemble)


class _Reader:
    """What a pub's result needs of its circuit, which may be changed while the job runs."""

    def __init__(self, pub: SamplerPub) -> None:
        circuit = pub.circuit
        self._pub, self._bits, self._metadata = pub, circuit.num_clbits, circuit.metadata
        self._registers = {
            register.name: [circuit.find_bit(bit).index for bit in register]
            for register in circuit.cregs
        }

    def read(self, result: dict[str, Json], drawn: int) -> SamplerPubResult:
        pub, counts = self._pub, Counts(result, self._bits)
        order = counts.order(drawn).ravel()[: pub.size * pub.shots].reshape(*pub.shape, pub.shots)
        arrays = {
            name: BitArray(np.take(counts.packed(bits), order, axis=0), len(bits))
            for name, bits in self._registers.items()
        }
        metadata = {"shots": pub.shots, "circuit_metadata": self._metadata}
        return SamplerPubResult(DataBin(**arrays, shape=pub.shape), metadata=metadata)
