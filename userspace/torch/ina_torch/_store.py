# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Forming a job through PyTorch's store.

A store can outlive a group: torchrun keeps it over restarts, and a group that
is made again gets the old one's prefix. So no old key is ever trusted.

Each rank writes a fresh nonce. Rank 0 publishes a roster of the nonces that it
finds, with a fresh prefix, and a new roster whenever one changes. A rank that
finds its nonce on the roster works under that prefix until the roster changes.
So a rank that is restarted while the job forms makes all begin again with it.
"""

from __future__ import annotations

import contextlib
import errno
import itertools
import secrets
import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist

from ._libina import Error

# Whether making a group ends with a barrier in the store.
COUNTS_RANKS_IN_STORE = torch.__version__ < "2.1"

_BARRIER_KEY = "store_based_barrier_key"
_UNSET = "none"


class RestartedError(Exception):
    """The roster has changed, and all that was gathered under the old one is void."""


def _peek(store: Any, key: str) -> str:
    """Unlike get(), this does not wait for the key."""
    return str(store.compare_set(key, "", _UNSET).decode())


def _polls_until(deadline: float) -> Iterator[None]:
    """Yields at once, and then at intervals that grow from 1 to 100 ms."""
    start = time.monotonic()
    yield
    while (now := time.monotonic()) < deadline:
        time.sleep(min(0.001 + (now - start) / 10, 0.1))
        yield


@contextlib.contextmanager
def _store_errors() -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except RuntimeError as failure:
        raise Error(f"ina: lost the store while the group formed: {failure}") from failure


def forget_barriers(store: Any) -> None:
    """PyTorch's barrier counts ranks under these keys, and hangs if they were used before."""
    store = store.underlying_store
    for number in itertools.count(1):
        key = f"{_BARRIER_KEY}:{number}"
        if not store.add(key, 0):
            return
        store.set(key, "0")


def store_past_barrier(size: int) -> Any:
    """A store of this process alone, in which all other ranks seem to be at the first barrier."""
    store = dist.HashStore()
    store.add(f"{_BARRIER_KEY}:1", size - 1)
    return store


class Rendezvous:
    """Works in a part of the store that no earlier group has used."""

    def __init__(self, store: Any, rank: int, size: int, timeout: timedelta) -> None:
        self._shared = store
        self._rank = rank
        self._size = size
        self._seconds = timeout.total_seconds()
        self._deadline = time.monotonic() + self._seconds
        self._nonce = secrets.token_hex(8)
        self._roster: list[str] = []  # The prefix, then each rank's nonce.
        self._round = 0
        self._store: Any = None
        store.set(f"ina/hello/{rank}", self._nonce)

    def _absent(self, ranks: list[int]) -> Error:
        who = ("rank " if len(ranks) == 1 else "ranks ") + ", ".join(map(str, ranks))
        return Error(
            f"ina: {who} did not join within {self._seconds:g} s; "
            "is every rank running, and making the same groups?",
            errno.ETIMEDOUT,
        )

    def _newest_roster(self) -> list[str]:
        if self._rank:
            return _peek(self._shared, "ina/roster").split()
        others = [_peek(self._shared, f"ina/hello/{rank}") for rank in range(1, self._size)]
        nonces = [self._nonce, *others]
        return self._roster if nonces == self._roster[1:] else [secrets.token_hex(8), *nonces]

    def _enter_roster(self) -> None:
        for _ in _polls_until(self._deadline):
            roster = self._newest_roster()
            if self._nonce in roster:
                break
        else:
            raise self._absent([0])
        if self._rank == 0:
            self._shared.set("ina/roster", " ".join(roster))
        if len(roster) - 1 != self._size:
            raise Error(
                f"ina: the group's size is {len(roster) - 1} on rank 0, "
                f"but {self._size} on rank {self._rank}",
                errno.EINVAL,
            )
        self._roster, self._round = roster, 0
        self._store = dist.PrefixStore(roster[0], self._shared)

    def _barrier(self, deadline: float) -> None:
        self._round += 1
        key = f"barrier/{self._round}"
        self._store.add(f"{key}/{self._rank}", 1)
        self._store.add(key, 1)
        for _ in _polls_until(deadline):
            # In this order: a rank that has passed may already be making its next group.
            changed = self._newest_roster() != self._roster
            if self._store.add(key, 0) == self._size:
                return
            if changed:
                raise RestartedError
        absent = [rank for rank in range(self._size) if not self._store.add(f"{key}/{rank}", 0)]
        if absent:
            raise self._absent(absent)

    @_store_errors()
    def synchronize(self) -> None:
        """Waits until all ranks are on one roster. Call it again after RestartedError."""
        while True:
            self._enter_roster()
            with contextlib.suppress(RestartedError):
                return self._barrier(self._deadline)

    @_store_errors()
    def gather(self, mine: bytes) -> bytes:
        """Returns the bytes of all ranks, end to end."""
        key = f"gather/{self._round}"
        self._store.set(f"{key}/{self._rank}", mine)
        self._barrier(time.monotonic() + self._seconds)
        return b"".join(self._store.get(f"{key}/{rank}") for rank in range(self._size))
