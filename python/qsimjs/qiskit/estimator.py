"""The estimator. All the points of all the pubs of a call run as one batch."""

from collections.abc import Iterable, Mapping

import numpy as np
from qiskit.primitives import BaseEstimatorV2, DataBin, PrimitiveResult, PubResult
from qiskit.primitives.containers.estimator_pub import EstimatorPubLike

from ..counts import Seed, seeds_for
from ..messages import Json
from ..placement import method_of, placement_of
from ..server import submit
from .estimator_pub import FlatPub, flatten
from .jobs import PrimitiveJob
from .options import EstimatorOptions, noise_of
from .primitive import Primitive
from .translation import Translation

#: Every observable is measured at every point, unless that is so many times the values wanted.
_MOST_WASTE = 8


class EstimatorV2(Primitive[EstimatorOptions], BaseEstimatorV2):
    """`options` are those of `QsimBackend`, as they are or under `backend_options`.

    A precision above 0 adds normal noise of that size to the exact values, as Aer does.
    """

    def __init__(
        self,
        *,
        default_precision: float = 0.0,
        seed: Seed = None,
        options: Mapping[str, Json] | None = None,
    ) -> None:
        given = dict(options or {})
        precision = given.pop("default_precision", default_precision)
        self._options, self._seed = EstimatorOptions(default_precision=precision), seed
        self._options.take(given)

    @property
    def default_precision(self) -> float:
        return self._options.default_precision

    def run(
        self, pubs: Iterable[EstimatorPubLike], *, precision: float | None = None
    ) -> PrimitiveJob[PrimitiveResult[PubResult]]:
        precision = self.default_precision if precision is None else precision
        return self._submit([flatten(pub, precision) for pub in pubs], False)

    def gradient(
        self, pubs: Iterable[EstimatorPubLike]
    ) -> PrimitiveJob[PrimitiveResult[PubResult]]:
        """Like `run`, and each result's `data.gradients` has the exact derivatives of `data.evs`,
        along a last axis that follows `circuit.parameters`."""
        return self._submit([flatten(pub, 0.0) for pub in pubs], True)

    def _submit(
        self, pubs: list[FlatPub], has_gradient: bool
    ) -> PrimitiveJob[PrimitiveResult[PubResult]]:
        options = self._options.checked()
        estimates = [_Estimate(pub, options, has_gradient) for pub in pubs]
        jobs = [job for estimate in estimates for job in estimate.jobs]
        seeds = seeds_for(len(jobs), self._seed_with(options))

        def assemble(results: list[Json]) -> PrimitiveResult[PubResult]:
            found = iter(results)
            return PrimitiveResult(
                [each.read([next(found) for _ in each.jobs]) for each in estimates],
                metadata={"version": 2},
            )

        seeded = [{**job, **seed} for job, seed in zip(jobs, seeds, strict=True)]
        return PrimitiveJob(submit(seeded, placement_of(options)), assemble)


class _Estimate:
    """The jobs of one pub, and the place of each of its values among their results."""

    def __init__(self, pub: FlatPub, options: dict[str, Json], has_gradient: bool) -> None:
        circuit, shape = pub.circuit, pub.shape
        self._pub, self._has_gradient = pub, has_gradient
        self._parameters, self._metadata = circuit.num_parameters, circuit.metadata
        translation = Translation(circuit, noise_of(options), method_of(options), collapses=True)
        translation.refuse_saves("an estimator")
        values, sums = pub.values, pub.sums
        points = np.arange(len(values)) if self._parameters else np.zeros(len(values), int)
        points = _spread(points, pub.points_shape, shape)
        numbers = _spread(np.arange(len(sums)), pub.sums_shape, shape)

        # Each group is a job's points, its observables, the values that it gives, and their places.
        groups: list[tuple[Json, list[Json], Json, Json]] = []
        if pub.size > 0 and (
            not self._parameters or len(values) * len(sums) <= _MOST_WASTE * pub.size
        ):
            groups.append((values, sums, slice(None), points * len(sums) + numbers))
        elif pub.size > 0:
            for number, terms in enumerate(sums):
                own = np.flatnonzero(numbers == number)
                groups.append((values[points[own]], [terms], own, slice(None)))
        self._places = [group[2:] for group in groups]
        self.jobs = [
            {
                **translation.job(rows, has_counts=False),
                "observable": observables,
                "gradient": has_gradient and self._parameters > 0,
                "prefersExact": True,
                **({"trajectories": options["shots"]} if "shots" in options else {}),
            }
            for rows, observables, _, _ in groups
        ]

    def read(self, results: list[dict[str, Json]]) -> PubResult:
        pub = self._pub
        values, errors = np.zeros(pub.size), np.zeros(pub.size)
        gradients = np.zeros((pub.size, self._parameters if self._has_gradient else 0))
        for (wanted, found), result in zip(self._places, results, strict=True):
            values[wanted] = result["expectation"][found]
            if "standardError" in result:
                errors[wanted] = result["standardError"][found]
            if "gradient" in result:
                gradients[wanted] = result["gradient"].reshape(-1, self._parameters)[found]
        if pub.precision and results:
            values = np.random.default_rng(results[0]["seed"]).normal(values, pub.precision)
            errors = np.hypot(errors, pub.precision)
        data = {"evs": values.reshape(pub.shape), "stds": errors.reshape(pub.shape)}
        if self._has_gradient:
            data["gradients"] = gradients.reshape(*pub.shape, self._parameters)
        metadata = {"target_precision": pub.precision, "circuit_metadata": self._metadata}
        return PubResult(DataBin(**data, shape=pub.shape), metadata=metadata)


def _spread(numbers: Json, own_shape: tuple[int, ...], shape: tuple[int, ...]) -> Json:
    if own_shape == shape:
        return numbers
    return np.broadcast_to(numbers.reshape(own_shape), shape).ravel()
