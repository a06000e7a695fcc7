"""Times the sweep of batch_circuit.py with cuStateVec's batched calls, in f64.

Needs CuPy, and libcustatevec.so.1 on the loader's path. Each ry and rz are one matrix, which is
worked out on the GPU. Timed: the copy of the angles, the matrices, the gates and the
energies.
"""

from __future__ import annotations

import ctypes as C
from collections.abc import Callable

import cupy as cp
import numpy as np

import batch_circuit

library = C.CDLL("libcustatevec.so.1")
CUDA_C_64F = 5
ROW_MAJOR = 1
BROADCAST, MATRIX_INDEXED = 0, 1
DEFAULT_COMPUTE_TYPE = 0
WORKSPACE_BYTES = 2**26


def call(name: str, *arguments: object) -> None:
    status = getattr(library, "custatevec" + name)(*arguments)
    if status:
        raise RuntimeError(f"custatevec{name} returned {status}")


def ints(values: list[int]) -> object:
    return (C.c_int32 * len(values))(*values) if values else None


def pointer(array: cp.ndarray | None) -> C.c_void_p:
    return C.c_void_p(None if array is None else array.data.ptr)


def prepare(angles: np.ndarray, _threads: int) -> Callable[[], np.ndarray]:
    points, layers, qubits, _ = angles.shape
    handle = C.c_void_p()
    call("Create", C.byref(handle))
    states = cp.empty((points, 2**qubits), cp.complex128)
    workspace = cp.empty(WORKSPACE_BYTES, cp.uint8)
    own, flip = cp.arange(points, dtype=cp.int32), cp.array([[0, 1, 1, 0]], cp.complex128)
    batch = (handle, pointer(states), CUDA_C_64F, qubits, points, C.c_int64(2**qubits))

    def apply(matrices: cp.ndarray, target: int, controls: list[int]) -> None:
        choice = (BROADCAST, None) if matrices is flip else (MATRIX_INDEXED, pointer(own))
        call(
            "ApplyMatrixBatched",
            *batch,
            *choice,
            pointer(matrices),
            CUDA_C_64F,
            ROW_MAJOR,
            0,
            len(matrices),
            ints([target]),
            1,
            ints(controls),
            None,
            len(controls),
            DEFAULT_COMPUTE_TYPE,
            pointer(workspace),
            C.c_size_t(WORKSPACE_BYTES),
        )

    def work() -> np.ndarray:
        y, z = cp.ascontiguousarray(cp.asarray(angles).transpose(3, 1, 2, 0)) / 2
        cosine, sine, phase = cp.cos(y), cp.sin(y), cp.exp(1j * z)
        matrices = cp.stack([cosine / phase, -sine / phase, sine * phase, cosine * phase], axis=-1)
        states.fill(0)
        states[:, 0] = 1
        for layer in range(layers):
            for qubit in range(qubits):
                apply(matrices[layer, qubit], qubit, [])
            for qubit in range(qubits - 1):
                apply(flip, qubit + 1, [qubit])
        sums = cp.empty((points, 4))
        call(
            "Abs2SumArrayBatched",
            *batch,
            pointer(sums),
            C.c_int64(4),
            ints([0, qubits - 1]),
            2,
            None,
            None,
            0,
        )
        return cp.asnumpy(2 * (sums[:, 0] - sums[:, 3]))

    return work


if __name__ == "__main__":
    batch_circuit.report(prepare)
