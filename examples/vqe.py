"""Finds the ground state of a Heisenberg chain with SciPy, from exact energies and gradients."""

import numpy as np
from qiskit.circuit.library import real_amplitudes
from qiskit.quantum_info import SparsePauliOp
from scipy.optimize import minimize

from qsimjs.qiskit import EstimatorV2

SPINS = 4

bonds = [(pair, [at, at + 1], 1.0) for at in range(SPINS - 1) for pair in ("XX", "YY", "ZZ")]
hamiltonian = SparsePauliOp.from_sparse_list(bonds, SPINS)
ansatz = real_amplitudes(SPINS, reps=5)
estimator = EstimatorV2()


def energy_and_gradient(angles: np.ndarray) -> tuple[float, np.ndarray]:
    data = estimator.gradient([(ansatz, hamiltonian, angles)]).result()[0].data
    return float(data.evs), data.gradients


start = np.random.default_rng(1).uniform(-1, 1, ansatz.num_parameters)
found = minimize(energy_and_gradient, start, jac=True, method="BFGS")
print(f"VQE:   {found.fun:.6f} after {found.nfev} evaluations")
print(f"exact: {np.linalg.eigvalsh(hamiltonian.to_matrix())[0]:.6f}")
