"""Times NVIDIA cuStateVec with its own gate fusion (the Ex SVUpdater), at several fusion sizes.

Needs NumPy, and libcustatevec.so.1 on the loader's path.
Timed: fusion and gates on an allocated, zeroed state.
"""

from __future__ import annotations

import ctypes as C
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

import protocol

library = C.CDLL("libcustatevec.so.1")
CUDA_C_32F, CUDA_C_64F = 4, 5
DENSE, DIAGONAL, ANTI_DIAGONAL = 1, 2, 4
ROW_MAJOR = 1
DENSE_FUSION_SIZE = 1
FUSION_SIZES = (None, 4, 5, 6)  # None is the library's default


def call(name: str, *arguments: object) -> None:
    status = getattr(library, "custatevecEx" + name)(*arguments)
    if status:
        raise RuntimeError(f"custatevecEx{name} returned {status}")


def ints(values: list[int]) -> object:
    return (C.c_int32 * len(values))(*values) if values else None


def new_state(qubits: int, data_type: int) -> C.c_void_p:
    config, state = C.c_void_p(), C.c_void_p()
    call("ConfigureStateVectorSingleDevice", C.byref(config), data_type, qubits, qubits, 0, 0)
    call("StateVectorCreateSingleProcess", C.byref(state), config, None, 0, None)
    call("DictionaryDestroy", config)
    return state


def new_updater(gates: list[protocol.Gate], data_type: int, fusion: int | None) -> C.c_void_p:
    config, updater = C.c_void_p(), C.c_void_p()
    # A configuration item has 48 bytes, with its value at byte 16.
    item = ints([DENSE_FUSION_SIZE, 0, 0, 0, fusion] + [0] * 7) if fusion else None
    call("ConfigureSVUpdater", C.byref(config), data_type, item, 1 if fusion else 0)
    call("SVUpdaterCreate", C.byref(updater), config, None)
    call("DictionaryDestroy", config)
    for _, _, matrix, targets, controls in gates:
        kind, elements = DENSE, matrix
        if np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal()):
            kind, elements = DIAGONAL, matrix.diagonal().copy()
        elif np.array_equal(matrix, [[0, 1], [1, 0]]):
            kind, elements = ANTI_DIAGONAL, np.ones(2, complex)
        call(
            "SVUpdaterEnqueueMatrix",
            updater,
            C.c_void_p(elements.ctypes.data),
            CUDA_C_64F,
            kind,
            ROW_MAJOR,
            0,
            ints(targets),
            len(targets),
            ints(controls),
            None,
            len(controls),
        )
    return updater


def time_once(state: C.c_void_p, updater: C.c_void_p) -> float:
    call("StateVectorSetZeroState", state)
    call("StateVectorSynchronize", state)
    start = time.perf_counter()
    call("SVUpdaterApply", updater, state, None, 0)
    call("StateVectorSynchronize", state)
    return 1e3 * (time.perf_counter() - start)


def amplitude(state: C.c_void_p, data_type: int, index: int) -> complex:
    value = np.zeros(1, np.complex64 if data_type == CUDA_C_32F else np.complex128)
    call(
        "StateVectorGetState",
        state,
        C.c_void_p(value.ctypes.data),
        data_type,
        C.c_int64(index),
        C.c_int64(index + 1),
        1,
    )
    call("StateVectorSynchronize", state)
    return complex(value[0])


@contextmanager
def prepare(request: protocol.Request) -> Iterator[protocol.Simulation]:
    data_type = {"f32": CUDA_C_32F, "f64": CUDA_C_64F}[request.precision]
    state = new_state(request.qubits, data_type)
    # There is at most one, since each may hold a workspace on the GPU.
    updaters: dict[int | None, C.c_void_p] = {}

    def drop_updaters() -> None:
        while updaters:
            call("SVUpdaterDestroy", updaters.popitem()[1])

    def run(fusion: int | None) -> float:
        if fusion not in updaters:
            drop_updaters()
            updaters[fusion] = new_updater(request.gates, data_type, fusion)
        return time_once(state, updaters[fusion])

    yield protocol.Simulation(
        run, lambda: [amplitude(state, data_type, i) for i in request.indices]
    )
    drop_updaters()
    call("StateVectorDestroy", state)


if __name__ == "__main__":
    protocol.serve(prepare, FUSION_SIZES)
