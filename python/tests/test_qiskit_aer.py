"""Aer's noise models, instructions and options, beside Aer."""

import numpy as np
import pytest
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit.circuit.library import XGate, quantum_volume
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import (
    Kraus,
    SparsePauliOp,
    SuperOp,
    random_density_matrix,
    random_quantum_channel,
    random_statevector,
    random_unitary,
)
from qiskit_aer import AerSimulator, noise

from qsimjs import QsimError, QsimWarning
from qsimjs.qiskit import EstimatorV2, QsimBackend
from support import assert_alike

OBSERVABLE = SparsePauliOp(["XZ", "YY", "II"], [0.5, -1.2, 0.3])


def both(circuit: QuantumCircuit, **options: object) -> list[dict]:
    return [
        kind(seed_simulator=1, **options).run(circuit).result().data(0)
        for kind in (QsimBackend, AerSimulator)
    ]


def assert_same(ours: object, theirs: object) -> None:
    if isinstance(theirs, dict):
        # Aer counts a circuit that measures nothing only if it has no noise.
        keys = theirs.keys() - {"counts"}
        assert isinstance(ours, dict) and ours.keys() - {"counts"} == keys
        for key in keys:
            assert_same(ours[key], theirs[key])
    else:
        np.testing.assert_allclose(np.asarray(ours), np.asarray(theirs), atol=1e-7)


def entangled() -> QuantumCircuit:
    circuit = QuantumCircuit(3, 2, global_phase=0.3)
    circuit.unitary(random_unitary(8, seed=5), range(3))
    return circuit


def test_saves_of_one_state() -> None:
    circuit = entangled()
    circuit.save_statevector()
    circuit.save_statevector_dict("dictionary")
    circuit.save_state("state")
    circuit.save_amplitudes([1, 6])
    circuit.save_amplitudes_squared([1, 6])
    circuit.h(0)
    circuit.save_probabilities([2, 0])
    circuit.save_probabilities_dict([1], "outcomes")
    circuit.save_density_matrix([2, 1])
    circuit.save_expectation_value(OBSERVABLE, [2, 0])
    circuit.save_expectation_value_variance(OBSERVABLE, [1, 2])
    assert_same(*both(circuit, method="statevector"))


@pytest.mark.parametrize("method", ["statevector", "density_matrix"])
def test_saves_by_outcome(method: str) -> None:
    circuit = entangled()
    circuit.measure([0, 1], [1, 0])
    circuit.save_density_matrix([2], conditional=True)
    circuit.save_expectation_value(OBSERVABLE, [2, 0], conditional=True)
    ours, theirs = both(circuit, method=method)
    assert_alike(ours.pop("counts"), theirs.pop("counts"))
    assert_same(ours, theirs)


def test_saves_of_each_shot_are_in_the_order_of_memory() -> None:
    circuit = entangled()
    circuit.measure(0, 0)
    circuit.save_statevector(pershot=True)
    circuit.measure(1, 1)
    circuit.save_probabilities([0, 1], pershot=True)
    data = QsimBackend().run(circuit, shots=200, memory=True).result().data(0)
    outcomes = [int(key, 16) for key in data["memory"]]
    assert len(set(outcomes)) == 4 and outcomes != sorted(outcomes)
    assert [each.argmax() for each in data["probabilities"]] == outcomes
    assert [each.probabilities([0]).argmax() for each in data["statevector"]] == [
        outcome & 1 for outcome in outcomes
    ]
    assert data["counts"] == {hex(key): outcomes.count(key) for key in range(4)}


def test_states_can_be_set() -> None:
    circuit = entangled()
    circuit.global_phase = 0
    circuit.set_statevector(random_statevector(8, seed=1))
    circuit.save_statevector()
    assert_same(*both(circuit))
    circuit = entangled()
    circuit.set_density_matrix(random_density_matrix(8, rank=3, seed=1))
    circuit.cx(0, 2)
    circuit.save_state()
    assert_same(*both(circuit))
    with pytest.raises(QsimError, match="needs method='density_matrix'"):
        QsimBackend(method="statevector").run(circuit)
    circuit.save_state()
    with pytest.raises(QsimError, match="two save instructions"):
        QsimBackend().run(circuit)


def test_channels_in_a_circuit() -> None:
    circuit = entangled()
    circuit.append(Kraus(random_quantum_channel(4, rank=3, seed=1)), [2, 0])
    circuit.append(Kraus(SuperOp(random_quantum_channel(2, seed=2))), [1])
    circuit.append(noise.thermal_relaxation_error(2, 3, 0.4, 0.1), [0])
    circuit.append(noise.PauliLindbladError(["XY", "ZI"], [0.1, 0.2]), [1, 0])
    circuit.save_density_matrix()
    assert_same(*both(circuit, method="density_matrix"))


def test_a_readout_error_in_a_circuit() -> None:
    circuit = QuantumCircuit(2, 2)
    circuit.x(0)
    circuit.measure([0, 1], [0, 1])
    rows = [[1, 0, 0, 0], [0, 0.25, 0.75, 0], [1, 0, 0, 0], [1, 0, 0, 0]]
    circuit.append(noise.ReadoutError(rows), [], [0, 1])
    counts = QsimBackend(seed_simulator=1).run(circuit, shots=4000).result().get_counts()
    assert_alike(counts, {"01": 1000, "10": 3000})


def test_errors_go_by_name_label_and_qubits() -> None:
    model = noise.NoiseModel()
    model.add_all_qubit_quantum_error(noise.amplitude_damping_error(0.2), ["x", "reset"])
    model.add_quantum_error(noise.phase_damping_error(0.3), "x", [1])
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.1, 1), "special")
    model.add_all_qubit_quantum_error(noise.pauli_error([("XI", 0.3), ("II", 0.7)]), ["cx", "pair"])
    model.add_all_qubit_quantum_error(noise.depolarizing_error(0.2, 3), "unitary")
    circuit = entangled()
    circuit.x(range(3))
    circuit.append(XGate(label="special"), [0])
    circuit.cx(2, 0)
    circuit.cx(1, 2, ctrl_state=0)
    circuit.rzz(0.3, 0, 1)
    circuit.unitary(random_unitary(4, seed=1), [1, 0], label="pair")
    circuit.reset(2)
    circuit.save_density_matrix()
    ours = QsimBackend(noise_model=model).run(circuit).result().data(0)
    # Aer's density-matrix method has no open controls.
    aer = AerSimulator(noise_model=model, method="density_matrix")
    assert_same(ours, aer.run(circuit.decompose("cx_o0")).result().data(0))


def test_a_changed_model_is_read_again() -> None:
    model, circuit = noise.NoiseModel(), QuantumCircuit(1)
    circuit.x(0)
    estimator = EstimatorV2(options={"backend_options": {"noise_model": model}})
    for expected in (-1, -0.8, -0.64):
        assert estimator.run([(circuit, "Z")]).result()[0].data.evs == pytest.approx(expected)
        model.add_all_qubit_quantum_error(noise.depolarizing_error(0.2, 1), "x", warnings=False)


def test_a_scheduled_circuit_on_a_chip() -> None:
    chip = GenericBackendV2(4, seed=3)
    ours, theirs = (
        kind.from_backend(chip, seed_simulator=1) for kind in (QsimBackend, AerSimulator)
    )
    circuit = quantum_volume(3, seed=1)
    circuit.delay(50, 0, unit="us")
    circuit.measure_all()
    circuit = transpile(circuit, ours, scheduling_method="alap", seed_transpiler=1)
    assert_alike(
        *(each.run(circuit, shots=50_000).result().get_counts() for each in (ours, theirs))
    )
    circuit.remove_final_measurements()
    circuit.save_density_matrix()
    assert_same(
        *(each.run(circuit, method="density_matrix").result().data(0) for each in (ours, theirs))
    )


def test_a_delay_may_be_a_parameter() -> None:
    chip, circuit = GenericBackendV2(2, seed=3), QuantumCircuit(1)
    circuit.initialize("1")
    circuit.delay(Parameter("t"), 0, unit="us")
    model = noise.NoiseModel.from_backend(chip, gate_error=False, readout_error=False)
    model._local_quantum_errors.clear()
    estimator = EstimatorV2(options={"noise_model": model})
    (result,) = estimator.gradient([(circuit, "Z", [[0.0], [80.0]])]).result()
    t1 = 1e6 * chip.qubit_properties(0).t1
    decay = np.exp(-np.array([0, 80]) / t1)
    np.testing.assert_allclose(result.data.evs, 1 - 2 * decay, atol=1e-12)
    np.testing.assert_allclose(result.data.gradients[:, 0], 2 * decay / t1, atol=1e-12)


def test_readout_errors_enter_counts_and_not_saves() -> None:
    model = noise.NoiseModel()
    model.add_all_qubit_readout_error(noise.ReadoutError([[0.9, 0.1], [0.3, 0.7]]))
    model.add_readout_error(noise.ReadoutError([[0.5, 0.5], [0, 1]]), [1])
    model.add_quantum_error(noise.amplitude_damping_error(0.4), "measure", [0])
    circuit = entangled()
    circuit.save_probabilities()
    circuit.measure([0, 1], [1, 0])
    ours, theirs = both(circuit, noise_model=model, shots=20_000)
    assert_alike(ours.pop("counts"), theirs.pop("counts"))
    assert_same(ours, theirs)


def test_the_transpiler_keeps_saves_and_takes_a_model_s_basis() -> None:
    circuit = entangled()
    circuit.save_probabilities()
    assert transpile(circuit, QsimBackend()).count_ops() == {"unitary": 1, "save_probabilities": 1}
    noisy = transpile(circuit, QsimBackend(noise_model=noise.NoiseModel()))
    assert set(noisy.count_ops()) == {"rz", "sx", "cx", "save_probabilities"}
    line = transpile(circuit, QsimBackend(basis_gates=["u", "cz"], coupling_map=[[0, 1], [1, 2]]))
    assert set(line.count_ops()) == {"u", "cz", "save_probabilities"}


def test_options() -> None:
    circuit = entangled()
    circuit.measure(0, 0)
    with pytest.warns(QsimWarning, match="fusion_enable"):
        backend = QsimBackend(fusion_enable=False, precision="single", device="CPU", shards=2)
    metadata = backend.run(circuit, method="density_matrix").result().results[0].metadata
    assert [metadata[name] for name in ("precision", "method")] == ["single", "density_matrix"]
    assert len(metadata["shards"]) == 2
    for name, value in {"method": "stabilizer", "colour": 1, "device": "TPU"}.items():
        with pytest.raises(QsimError, match=name):
            QsimBackend(**{name: value})
    with pytest.raises(QsimError, match="shards must be a power of two"):
        backend.run(circuit, shards=3).result()
    with pytest.warns(QsimWarning, match="GPU"):
        QsimBackend(gpus=64).run(QuantumCircuit(8)).result()
    circuit.save_unitary()
    with pytest.raises(QsimError, match="save_unitary"):
        backend.run(circuit)
