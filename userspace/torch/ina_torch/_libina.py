# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""<ina/ina.h> and <linux/ina.h> in ctypes."""

from __future__ import annotations

import ctypes
import enum
import functools
import os
from collections.abc import Iterator
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_uint32, c_void_p
from pathlib import Path

SONAME = "libina.so.1"
PRIORITY_FRESH = 128


class Error(RuntimeError):
    """A job could not form, or has ended. `errno` is libina's, or 0."""

    def __init__(self, text: str, errno: int = 0) -> None:
        super().__init__(text)
        self.errno = errno


class Type(enum.IntEnum):
    INT32 = 0
    INT64 = 1
    FLOAT16 = 2
    BFLOAT16 = 3
    FLOAT32 = 4
    FLOAT64 = 5


class Op(enum.IntEnum):
    SUM = 0
    MIN = 1
    MAX = 2
    AVG = 3


class Kind(enum.IntEnum):
    ALLREDUCE = 0
    BARRIER = 1
    BROADCAST = 2
    ALLGATHER = 3
    REDUCE = 4
    REDUCE_SCATTER = 5


Exchange = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_size_t)


class InitOptions(ctypes.Structure):
    _fields_ = (
        ("rank", c_int),
        ("size", c_int),
        ("exchange", Exchange),
        ("exchange_arg", c_void_p),
        ("timeout_ms", c_uint),
        ("precision", c_int),
        ("floats", c_int),
    )


class Collective(ctypes.Structure):
    _fields_ = (
        ("kind", c_int),
        ("type", c_int),
        ("op", c_int),
        ("root", c_int),
        ("send", c_void_p),
        ("recv", c_void_p),
        ("count", c_size_t),
        ("priority", c_int),
        ("precision", c_int),
        ("done", c_void_p),
        ("done_arg", c_void_p),
    )


class Address(ctypes.Structure):
    _fields_ = (("ip", ctypes.c_uint8 * 16), ("port", c_uint32))


# The first of INA_COUNTERS, which grows only at its end.
COUNTERS = ("messages", "bytes", "fragments", "merged", "sent", "sent_xdp", "resent")


class Info(ctypes.Structure):
    _fields_ = (
        ("before_local", c_uint32 * 15),
        ("local", Address),
        ("endpoint", Address * 16),
        ("awaited", ctypes.c_uint64 * 4),
        ("counters", ctypes.c_uint64 * len(COUNTERS)),
    )


_PROTOTYPES = {
    "ina_init_with": (c_int, POINTER(c_void_p), POINTER(InitOptions), c_size_t),
    "ina_shrink": (c_int, c_void_p, POINTER(c_void_p)),
    "ina_rank": (c_int, c_void_p),
    "ina_size": (c_int, c_void_p),
    "ina_set_timeout": (c_int, c_void_p, c_uint),
    "ina_start": (c_int, c_void_p, POINTER(Collective), c_size_t, POINTER(c_void_p)),
    "ina_wait": (c_int, c_void_p),
    "ina_get_info": (c_int, c_void_p, POINTER(Info), c_size_t),
    "ina_last_error": (c_char_p, c_void_p),
    "ina_abort": (None, c_void_p),
    "ina_destroy": (None, c_void_p),
}


def _candidates() -> Iterator[str]:
    chosen = os.environ.get("INA_LIBRARY")
    if chosen:
        yield chosen
        return
    yield SONAME
    package = Path(__file__).resolve().parent
    yield str(package / SONAME)
    if package.match("userspace/torch/ina_torch"):
        yield str(package.parents[2] / "build/lib" / SONAME)


@functools.cache
def load() -> ctypes.CDLL:
    failures = []
    for name in _candidates():
        try:
            library = ctypes.CDLL(name)
            for function, (result, *arguments) in _PROTOTYPES.items():
                getattr(library, function).restype = result
                getattr(library, function).argtypes = arguments
            return library
        except (OSError, AttributeError) as failure:
            failures.append(str(failure))
    raise Error(
        f"ina: cannot load libina ({'; '.join(failures)}); "
        f"run `make install`, or set INA_LIBRARY to the path of {SONAME}"
    )
