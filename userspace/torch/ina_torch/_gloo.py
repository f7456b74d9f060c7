# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A group's Gloo, which takes the calls that ina lacks: connecting it and aborting it."""

from __future__ import annotations

import contextlib
import errno
import os
import threading
import weakref
from concurrent.futures import Future
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist

from ._comm import Comm
from ._libina import Error
from ._replicated import ReplicatedStore

_POLL_SECONDS = 0.01
_CONNECTING, _CONNECTED, _FAILED = b"?", b"+", b"-"
_UNUSED_TAG = 2**31 - 1


def _create(store: Any, rank: int, size: int, timeout: timedelta, address: str | None) -> Any:
    gloo: Any = dist.ProcessGroupGloo
    if address is None or os.environ.get("GLOO_SOCKET_IFNAME"):
        return gloo(store, rank, size, timeout)
    # Gloo would go by the host's name, which often resolves to loopback.
    options = gloo._Options()
    options._devices = [gloo.create_device(hostname=address)]
    options._timeout = timeout
    return gloo(store, rank, size, options)


def _await_all(
    comm: Comm, store: ReplicatedStore, thread: threading.Thread, result: Future[Any]
) -> None:
    while True:
        thread.join(_POLL_SECONDS)
        mine = _CONNECTING if thread.is_alive() else _FAILED if result.exception() else _CONNECTED
        states = comm.allgather(mine)
        # Also after a failure: if a death was its cause, this names the rank.
        store.replicate(comm)
        if _FAILED in states:
            reason = result.exception() if mine == _FAILED else "its own error has the reason"
            rank = comm.rank if mine == _FAILED else states.index(_FAILED)
            raise Error(f"ina: rank {rank} could not connect Gloo: {reason}", errno.EHOSTUNREACH)
        if _CONNECTING not in states:
            return


def connect(comm: Comm, timeout: timedelta) -> Any:
    """Returns a Gloo group of the ranks of `comm`, once all of them have theirs.

    Gloo would wait out its time-out for a rank that dies now. So it connects in a
    thread, while addresses and progress travel through ina, which notices a death.
    """
    address = comm.address()
    store = ReplicatedStore(timeout)
    result: Future[Any] = Future()

    def run() -> None:
        try:
            result.set_result(_create(store, comm.rank, comm.size, timeout, address))
        except Exception as failure:
            result.set_exception(failure)

    thread = threading.Thread(target=run, name="ina-gloo", daemon=True)
    thread.start()
    try:
        _await_all(comm, store, thread, result)
    finally:
        store.close()
        thread.join(10 * _POLL_SECONDS)  # It may be waiting for a dead rank to connect.
    # C++ does not own the store's Python half.
    weakref.finalize(result.result(), lambda _: None, store)
    return result.result()


def abort(gloo: Any) -> None:
    """Fails Gloo's running calls on all ranks.

    Gloo has no call for that, but closes all connections of a device when a receive
    on one of them times out. The tag picks the device.
    """
    for device in range(len(gloo.options._devices)):
        for peer in set(range(gloo.size())) - {gloo.rank()}:
            with contextlib.suppress(RuntimeError):
                receive = gloo.recv([torch.empty(1, device="cpu")], peer, _UNUSED_TAG - device)
                receive.wait(timedelta(milliseconds=1))
