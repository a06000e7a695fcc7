"""The protocol's messages: a line of JSON, and then the bytes of its arrays."""

import io
import json
import re
from typing import Any

import numpy as np

from .errors import QsimError

Json = Any

_DTYPES = {"f64": "<f8", "u32": "<u4", "u8": "u1"}


def encode(fields: dict[str, Json]) -> bytes:
    """NumPy arrays go among the bytes as doubles, a complex entry as two."""
    pieces: list[bytes] = []
    size = 0

    def refer(value: object) -> Json:
        nonlocal size
        if isinstance(value, np.integer | np.floating | np.bool_):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise QsimError(f"{value!r} is no number, text or list, and cannot be sent to qsim")
        pieces.append(value.astype("<c16" if np.iscomplexobj(value) else "<f8").tobytes())
        offset, size = size, size + len(pieces[-1])
        return {"f64": [offset, len(pieces[-1]) // 8]}

    try:
        text = json.dumps(
            fields, default=refer, allow_nan=False, check_circular=False, separators=(",", ":")
        )
    except ValueError as error:
        raise QsimError("an angle, a coefficient or an option is not a finite number") from error
    return b"".join([f'{text[:-1]},"bytes":{size}}}\n'.encode(), *pieces])


def as_text(fields: dict[str, Json]) -> Json:
    """The server keeps what it has made of a text. What has arrays stays as it is."""
    try:
        return json.dumps(fields, allow_nan=False, check_circular=False, separators=(",", ":"))
    except (TypeError, ValueError):
        return fields


class MessageReader:
    """It buffers by itself, since a buffered file's lock would stay locked in a forked child."""

    def __init__(self, stream: io.RawIOBase) -> None:
        self._stream = stream
        self._buffer = bytearray()

    def read(self) -> dict[str, Json]:
        """Raises EOFError when the stream ends."""
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            chunk = self._stream.read(1 << 16)
            if not chunk:
                raise EOFError
            self._buffer += chunk
        line = self._buffer[:end]
        del self._buffer[: end + 1]
        start = re.match(rb'\{"bytes":(\d+)', line)
        payload = self._read_bytes(int(start[1]) if start else 0)

        def resolve(fields: dict[str, Json]) -> Json:
            if len(fields) != 1 or (name := next(iter(fields))) not in _DTYPES:
                return fields
            offset, length = fields[name]
            return np.frombuffer(payload, _DTYPES[name], length, offset)

        try:
            message: dict[str, Json] = json.loads(line, object_hook=resolve)
        except ValueError:
            raise ValueError(f"it wrote {bytes(line[:200])!r}, which is no message") from None
        return message

    def _read_bytes(self, count: int) -> memoryview:
        payload = np.empty(count, np.uint8).data
        filled = min(count, len(self._buffer))
        payload[:filled] = self._buffer[:filled]
        del self._buffer[:filled]
        while filled < count:
            gained = self._stream.readinto(payload[filled:])
            if not gained:
                raise EOFError
            filled += gained
        return payload
