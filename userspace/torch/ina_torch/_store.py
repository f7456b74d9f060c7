# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Forming a job through PyTorch's store.

A store can outlive a group: torchrun keeps it over restarts, and a group that
is made again gets the old one's prefix. So no old key is ever believed.
"""

from __future__ import annotations

import errno
import itertools
import secrets
import time
from datetime import timedelta
from typing import Any

import torch.distributed as dist

from ._libina import Error

_POLL_SECONDS = 0.01


def _absent(ranks: list[int], timeout: timedelta) -> Error:
    who = ("rank " if len(ranks) == 1 else "ranks ") + ", ".join(map(str, ranks))
    return Error(
        f"ina: {who} did not join within {timeout.total_seconds():g} s; "
        "is every rank running, and making the same groups?",
        errno.ETIMEDOUT,
    )


def _welcome_all(store: Any, size: int, timeout: timedelta) -> str:
    prefix = secrets.token_hex(8)
    deadline = time.monotonic() + timeout.total_seconds()
    missing = list(range(1, size))
    welcomed = {"none"}
    while missing:
        if time.monotonic() > deadline:
            raise _absent(missing, timeout)
        for rank in missing:
            # Unlike get(), this does not wait for the key.
            nonce = store.compare_set(f"ina/hello/{rank}", "", "none").decode()
            if nonce not in welcomed:
                store.set(f"ina/welcome/{nonce}", prefix)
                welcomed.add(nonce)
        time.sleep(_POLL_SECONDS)
        missing = [rank for rank in missing if not store.add(f"{prefix}/{rank}", 0)]
    return prefix


def _get(store: Any, key: str, writer: int, timeout: timedelta) -> bytes:
    deadline = time.monotonic() + timeout.total_seconds()
    try:
        store.wait([key], timeout)
        return bytes(store.get(key))
    except RuntimeError as failure:
        if time.monotonic() >= deadline:
            raise _absent([writer], timeout) from failure
        raise Error(f"ina: lost the store while waiting for rank {writer}: {failure}") from failure


def _forget_barriers(store: Any) -> None:
    """PyTorch 1 counts ranks under these keys, and hangs if they were used before."""
    for number in itertools.count(1):
        key = f"store_based_barrier_key:{number}"
        if not store.add(key, 0):
            return
        store.set(key, "0")


def fresh_store(store: Any, rank: int, size: int, timeout: timedelta) -> Any:
    """Returns a part of the store that no earlier group has used."""
    if rank == 0:
        prefix = _welcome_all(store, size, timeout)
        if not dist.is_initialized():
            _forget_barriers(store.underlying_store)
    else:
        nonce = secrets.token_hex(8)
        store.set(f"ina/hello/{rank}", nonce)
        prefix = _get(store, f"ina/welcome/{nonce}", 0, timeout).decode()
        store.add(f"{prefix}/{rank}", 1)
    return dist.PrefixStore(prefix, store)


class Gatherer:
    """Gathers some bytes of every rank, as often as libina asks."""

    def __init__(self, store: Any, rank: int, size: int, timeout: timedelta) -> None:
        self._store = store
        self._rank = rank
        self._size = size
        self._timeout = timeout
        self._round = 0

    def __call__(self, mine: bytes) -> bytes:
        self._round += 1
        key = f"gather/{self._round}"
        self._store.set(f"{key}/{self._rank}", mine)
        return b"".join(
            _get(self._store, f"{key}/{rank}", rank, self._timeout) for rank in range(self._size)
        )
