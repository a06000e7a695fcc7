"""The counts of a job's points, as arrays."""

import numpy as np
from numpy.typing import NDArray

from .errors import QsimError
from .messages import Json


class Counts:
    def __init__(self, result: dict[str, Json], bits: int) -> None:
        packed = result["counts"]
        self._seed: int = result["seed"]
        self._points: int = result["points"]
        #: The shots of each key. The keys of all the points follow one another.
        self.shots: NDArray[np.uint32] = packed["shots"]
        #: Where each point's keys start, and where the last one's end.
        self.bounds: list[int] = [0, *np.cumsum(packed["sizes"]).tolist()]
        characters = packed["keys"].reshape(len(self.shots), max(bits, 1))
        #: For each key, the value of each bit, from bit 0 on.
        self.bits: NDArray[np.uint8] = characters[:, ::-1] - np.uint8(ord("0"))

    def packed(self, bits: list[int]) -> NDArray[np.uint8]:
        """For each key, some of its bits as a big-endian integer, the first least significant."""
        return np.packbits(self.bits[:, bits], axis=1, bitorder="little")[:, ::-1]

    def order(self, shots: int) -> NDArray[np.intp]:
        """The number of the key of each point's each shot. Shots are independent, so any order is
        as likely as another."""
        order = np.repeat(np.arange(len(self.shots)), self.shots).reshape(self._points, shots)
        np.random.default_rng(self._seed).permuted(order, axis=1, out=order)
        return order


Seed = np.random.Generator | int | None
#: Near the golden share of all seeds, so that calls with nearby seeds share none.
_SEED_STRIDE = 5_566_755_282_872_655


def seeds_for(jobs: int, seed: Seed) -> list[dict[str, int]]:
    """The field `seed` of each job. Without a seed, the server draws them."""
    if seed is None:
        return [{}] * jobs
    if isinstance(seed, np.random.Generator):
        seed = int(seed.integers(2**32))
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise QsimError(f"a seed must be a whole number from 0 up, not {seed!r}")
    # The first job has the seed itself, so the seed that a result reports repeats it.
    return [{"seed": (int(seed) + job * _SEED_STRIDE) % 2**53} for job in range(jobs)]
