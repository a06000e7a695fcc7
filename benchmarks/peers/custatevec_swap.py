"""Runs cuStateVec's multi-device index-bit swap, with every shard on one GPU.

Needs CuPy, and libcustatevec.so.1 on the loader's path.
Reads a case from each line: {"qubits": 3, "shards": 4, "pairs": [[0, 2]], "mask": [[1, 1]]}.
Writes a line for each: for every index, the index whose amplitude has ended there.
"""

from __future__ import annotations

import ctypes as C
import json
import sys

import cupy as cp

library = C.CDLL("libcustatevec.so.1")
CUDA_C_32F = 4
SWITCH_NETWORK = 1


def call(name: str, *arguments: object) -> None:
    status = getattr(library, "custatevec" + name)(*arguments)
    if status:
        raise RuntimeError(f"custatevec{name} returned {status}")


def ints(values: list[int]) -> object:
    return (C.c_int32 * len(values))(*values)


def swap(handle: C.c_void_p, qubits: int, shards: int, pairs: list, mask: list) -> list[int]:
    indices = cp.arange(2**qubits).astype(cp.complex64)
    parts = [part.copy() for part in cp.split(indices, shards)]
    pointers = (C.c_void_p * shards)(*(part.data.ptr for part in parts))
    global_bits = shards.bit_length() - 1
    call(
        "MultiDeviceSwapIndexBits",
        C.byref(handle),
        1,
        pointers,
        CUDA_C_32F,
        global_bits,
        qubits - global_bits,
        ints([bit for pair in pairs for bit in pair]),
        len(pairs),
        ints([value for _, value in mask]),
        ints([bit for bit, _ in mask]),
        len(mask),
        SWITCH_NETWORK,
    )
    cp.cuda.Device().synchronize()
    return cp.concatenate(parts).real.astype(int).tolist()


def main() -> None:
    handle = C.c_void_p()
    call("Create", C.byref(handle))
    for line in sys.stdin:
        print(json.dumps(swap(handle, **json.loads(line))))


if __name__ == "__main__":
    main()
