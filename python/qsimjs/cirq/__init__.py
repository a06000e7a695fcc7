"""A simulator for Cirq, which takes the place of `cirq.Simulator`."""

from .simulator import QsimSimulator

__all__ = ["QsimSimulator"]
