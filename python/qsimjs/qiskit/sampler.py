"""The sampler. All the points of all the pubs of a call run as one batch."""

import warnings
from collections.abc import Iterable, Mapping

import numpy as np
from qiskit.primitives import BaseSamplerV2, BitArray, DataBin, PrimitiveResult, SamplerPubResult
from qiskit.primitives.containers.sampler_pub import SamplerPub, SamplerPubLike

from ..counts import Counts, Seed, seeds_for
from ..messages import Json
from ..placement import method_of, placement_of
from ..server import submit
from .jobs import PrimitiveJob
from .options import DEFAULTS, PrimitiveOptions, noise_of
from .primitive import Primitive
from .translation import Translation


class SamplerV2(Primitive[PrimitiveOptions], BaseSamplerV2):
    """`options` are those of `QsimBackend`, as they are or under `backend_options`."""

    def __init__(
        self,
        *,
        default_shots: int | None = None,
        seed: Seed = None,
        options: Mapping[str, Json] | None = None,
    ) -> None:
        self._options, self._seed, self._default_shots = PrimitiveOptions(), seed, default_shots
        self._options.take(options)

    @property
    def default_shots(self) -> int:
        if self._default_shots is not None:
            return self._default_shots
        shots: int = {**DEFAULTS, **self._options.checked()}["shots"]
        return shots

    def run(
        self, pubs: Iterable[SamplerPubLike], *, shots: int | None = None
    ) -> PrimitiveJob[PrimitiveResult[SamplerPubResult]]:
        options = self._options.checked()
        shots = self.default_shots if shots is None else shots
        coerced = [SamplerPub.coerce(pub, shots) for pub in pubs]
        if any(not pub.circuit.cregs for pub in coerced):
            message = "a circuit has no classical register, so its result is empty; measure it"
            warnings.warn(message, UserWarning, stacklevel=2)
        noise, method = noise_of(options), method_of(options)
        jobs = []
        for pub, seed in zip(
            coerced, seeds_for(len(coerced), self._seed_with(options)), strict=True
        ):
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

        return PrimitiveJob(submit(jobs, placement_of(options)), assemble)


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
