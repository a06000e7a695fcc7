"""A back end, a sampler and an estimator for Qiskit, which take the place of Aer's."""

from .backend import QsimBackend
from .estimator import EstimatorV2
from .sampler import SamplerV2

__all__ = ["EstimatorV2", "QsimBackend", "SamplerV2"]
