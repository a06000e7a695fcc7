import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit.library import efficient_su2
from qiskit.primitives import StatevectorEstimator, StatevectorSampler
from qiskit.quantum_info import SparseObservable, SparsePauliOp, random_pauli_list

from qsimjs import QsimError
from qsimjs.qiskit import EstimatorV2, QsimBackend, SamplerV2
from support import assert_alike

ANSATZ = efficient_su2(3, reps=1)
RANDOM = np.random.default_rng(1)


def observables_of(shape: tuple[int, ...]) -> object:
    array = np.empty(shape, object)
    for at, index in enumerate(np.ndindex(shape)):
        array[index] = SparsePauliOp(random_pauli_list(3, 4, seed=at, phase=False), [1, 2, 3, at])
    return array.tolist()


@pytest.mark.parametrize(
    ("points", "observables"),
    [((), ()), ((5,), ()), ((), (2, 2)), ((4, 1), (3,)), ((20,), (20,)), ((2, 12), (1, 12))],
)
def test_estimates_broadcast(points: tuple[int, ...], observables: tuple[int, ...]) -> None:
    values, sums = RANDOM.uniform(-3, 3, (*points, 12)), observables_of(observables)
    (ours,) = EstimatorV2().gradient([(ANSATZ, sums, values)]).result()

    def exact(shift: float) -> np.ndarray:
        moved = values + shift * np.eye(12)[4]
        return StatevectorEstimator().run([(ANSATZ, sums, moved)]).result()[0].data.evs

    np.testing.assert_allclose(ours.data.evs, exact(0), atol=1e-12, strict=True)
    slope = (exact(np.pi / 2) - exact(-np.pi / 2)) / 2
    np.testing.assert_allclose(ours.data.gradients[..., 4], slope, atol=1e-12)
    assert ours.data.gradients.shape == (*ours.data.shape, 12) and not ours.data.stds.any()


def test_projectors_measurements_and_precision() -> None:
    circuit = QuantumCircuit(1, 1)
    circuit.h(0)
    pub = (circuit, [SparseObservable("+"), SparseObservable("Z")])
    np.testing.assert_allclose(EstimatorV2().run([pub]).result()[0].data.evs, [1, 0], atol=1e-12)
    circuit.measure(0, 0)
    np.testing.assert_allclose(EstimatorV2().run([pub]).result()[0].data.evs, [0.5, 0], atol=1e-12)
    (noisy,) = EstimatorV2(seed=1).run([(circuit, ["Z"] * 500)], precision=0.1).result()
    assert noisy.data.evs.std() == pytest.approx(0.1, rel=0.2) and set(noisy.data.stds) == {0.1}


def test_the_estimator_s_shots_are_its_trajectories() -> None:
    circuit = QuantumCircuit(1, 1)
    circuit.h(0)
    circuit.measure(0, 0)
    estimator = EstimatorV2(seed=1, options={"method": "statevector", "shots": 10_000})
    assert estimator.run([(circuit, "Z")]).result()[0].data.stds == pytest.approx(0.01, rel=0.01)


def test_samples() -> None:
    circuit = QuantumCircuit(11).compose(ANSATZ, [10, 0, 8])
    circuit.measure_all()
    pub = (circuit, RANDOM.uniform(-3, 3, (2, 2, 12)), 2000)
    ours, again, theirs = (
        sampler.run([pub]).result()[0].data.meas
        for sampler in (SamplerV2(seed=1), SamplerV2(seed=1), StatevectorSampler(seed=1))
    )
    assert ours == again and ours.shape == (2, 2)
    for index in np.ndindex(2, 2):
        assert_alike(ours.get_counts(index), theirs.get_counts(index))
    assert_alike(*(ours[0, 0].slice_shots(range(at, at + 1000)).get_counts() for at in (0, 1000)))


def test_points_without_parameters_and_no_points() -> None:
    circuit = QuantumCircuit(1)
    circuit.h(0)
    circuit.measure_all()
    varied = ANSATZ.measure_all(inplace=False)
    three, none = (
        SamplerV2().run([(circuit, np.empty((3, 0))), (varied, np.empty((0, 12)))]).result()
    )
    assert three.data.meas.shape == (3,) and three.data.meas[0] != three.data.meas[1]
    assert none.data.meas.shape == (0,)


def test_parameter_binds() -> None:
    circuit = ANSATZ.measure_all(inplace=False)
    binds = {each: [0, np.pi * (at == 6)] for at, each in enumerate(circuit.parameters)}
    result = QsimBackend().run([circuit] * 2, parameter_binds=[binds] * 2, shots=7).result()
    assert result.get_counts() == [{"000": 7}, {"001": 7}] * 2
    with pytest.raises(QsimError, match="have no values"):
        QsimBackend().run(circuit)


def test_a_job_has_the_circuit_as_it_was() -> None:
    circuit, estimator = QuantumCircuit(1), EstimatorV2()
    jobs = []
    for _ in range(3):
        jobs.append(estimator.run([(circuit, "Z")]))
        circuit.x(0)
    assert [job.result()[0].data.evs for job in jobs] == [1, -1, 1]


def test_a_reported_seed_repeats_its_experiment() -> None:
    circuit, points = ANSATZ.measure_all(inplace=False), RANDOM.random((2, 12))
    binds = [dict(zip(circuit.parameters, points.T, strict=True))] * 2
    result = QsimBackend().run([circuit] * 2, parameter_binds=binds, seed_simulator=5).result()
    assert result.get_counts(0) != result.get_counts(2)
    for at, each in enumerate(result.results):
        bound = circuit.assign_parameters(points[at % 2])
        again = QsimBackend(seed_simulator=each.seed_simulator).run(bound).result()
        assert again.get_counts() == result.get_counts(at)


def test_options_can_be_changed_between_calls() -> None:
    circuit, sampler, estimator = QuantumCircuit(1), SamplerV2(), EstimatorV2()
    estimator.options.default_precision = 0.5
    assert estimator.run([(circuit, "Z")]).result()[0].data.stds == 0.5
    circuit.measure_all()
    sampler.options.run_options.update(shots=3)
    assert sampler.run([circuit]).result()[0].data.meas.num_shots == 3
    assert SamplerV2.from_backend(QsimBackend(shots=5)).default_shots == 5
    sampler.options.backend_options["colour"] = 1
    with pytest.raises(QsimError, match="colour"):
        sampler.run([circuit])
    with pytest.raises(AttributeError):
        sampler.options.noise_model = None
