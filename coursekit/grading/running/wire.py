"""A child's reply as JSON. It comes from beside untrusted code, so it is never a pickle.

A child writes three lines: STARTED before any of the student's code runs, ANSWERING when the
notebook's statements are done, and the reply.
"""

import json
from base64 import b64decode, b64encode
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from coursekit.exercises import Attempt, Call
from coursekit.grading.running.job import Reply
from coursekit.student_code import Failure

STARTED = b"started\n"
ANSWERING = b"answering\n"
REPLY = b"reply "

_RECORDS = {record.__name__: record for record in (Reply, Attempt, Call, Failure)}


def encode(reply: Reply) -> bytes:
    return REPLY + json.dumps(_pack(reply)).encode("ascii") + b"\n"


def is_complete(received: bytes | bytearray) -> bool:
    return received.endswith(b"\n") and REPLY in received[: len(STARTED + ANSWERING + REPLY)]


def decode(received: bytes | bytearray) -> Reply | None:
    """None unless the child wrote a whole, well-formed reply."""
    line = received.partition(REPLY)[2].partition(b"\n")[0]
    try:
        reply = json.loads(line, object_hook=_unpack)
    except (ValueError, TypeError, KeyError, RecursionError, OverflowError):
        return None
    return reply if isinstance(reply, Reply) else None


def _pack(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"array": [value.shape, b64encode(value.astype("<f8").tobytes()).decode("ascii")]}
    if isinstance(value, list):
        return [_pack(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _pack(list(value))}
    if isinstance(value, dict):
        return {"dict": [[key, _pack(item)] for key, item in value.items()]}
    if is_dataclass(value):
        return {type(value).__name__: _pack(vars(value))}
    return value


def _unpack(tagged: dict[str, Any]) -> Any:
    ((tag, content),) = tagged.items()
    if tag == "array":
        shape, data = content
        return np.frombuffer(b64decode(data), "<f8").reshape(shape).astype(float)
    if tag == "tuple":
        return tuple(content)
    if tag == "dict":
        return dict(content)
    return _RECORDS[tag](**content)
