# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Replacing the default group by one of its survivors.

The old store may have died with a rank. So the new rank 0 serves a new one, and
tells the others of it through ina.
"""

from __future__ import annotations

import contextlib
import functools
import struct
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import torch.distributed as dist
from torch.distributed import distributed_c10d

from . import _gloo
from ._collectives import Collectives
from ._comm import Comm
from ._group import BACKEND, MixedGroup, ProcessGroup
from ._libina import Error
from ._store import COUNTS_RANKS_IN_STORE, store_past_barrier

# A rank's first number, and the port and address of its store if it serves one.
_PEER_INFO = struct.Struct("!HH64p")


def _forwarded(name: str) -> Callable[..., Any]:
    return lambda store, *arguments: getattr(store.client, name)(*arguments)


class _LazyClient(dist.Store):  # type: ignore[misc]
    """Connects at its first use, which is in new_group().

    In shrink() the server's rank may die. PyTorch 1.13 ends a process whose
    connection the server had not yet accepted, and later releases keep retrying.
    """

    def __init__(self, host: str, port: int, timeout: timedelta) -> None:
        super().__init__()
        self._connect = functools.partial(dist.TCPStore, host, port, timeout=timeout)

    @functools.cached_property
    def client(self) -> Any:
        return self._connect()

    def compare_set(self, key: str, expected: Any, desired: Any) -> Any:
        """PyTorch 1 passes lists of numbers, which its own stores refuse."""
        return self.client.compare_set(key, bytes(expected), bytes(desired))

    add = _forwarded("add")
    check = _forwarded("check")
    clone = _forwarded("clone")
    delete_key = _forwarded("delete_key")
    get = _forwarded("get")
    num_keys = _forwarded("num_keys")
    set = _forwarded("set")
    wait = _forwarded("wait")


def _regroup(comm: Comm, first_rank: int, timeout: timedelta) -> tuple[Collectives, Any, list[int]]:
    """Returns the collectives of the survivors, their store and their first ranks."""
    address = comm.address() or "127.0.0.1"
    server = None
    if comm.rank == 0:
        server = dist.TCPStore(address, 0, is_master=True, timeout=timeout, wait_for_workers=False)
    mine = _PEER_INFO.pack(first_rank, server.port if server else 0, address.encode())
    peers = [_PEER_INFO.unpack(each) for each in comm.allgather(mine)]
    _, port, host = peers[0]
    store = server or _LazyClient(host.decode(), port, timeout)
    collectives = Collectives(comm, _gloo.connect(comm, timeout), timeout)
    return collectives, store, [peer[0] for peer in peers]


def _survive(world: ProcessGroup) -> tuple[Collectives, Any, list[int]]:
    """Shrinks again for as long as more ranks die."""
    comm = world.collectives.comm.shrink()
    while True:
        try:
            return _regroup(comm, world.first_rank, world.collectives.timeout)
        except Error:
            if not comm.failed:
                comm.close()
                raise
        except BaseException:
            comm.close()
            raise
        with contextlib.closing(comm):
            comm = comm.shrink()


def _make_default(collectives: Collectives, store: Any) -> ProcessGroup:
    size = collectives.comm.size
    # PyTorch's barrier would wait out the time-out for a rank that dies now.
    first_store = store_past_barrier(size) if COUNTS_RANKS_IN_STORE else store
    dist.init_process_group(
        BACKEND,
        store=first_store,
        rank=collectives.comm.rank,
        world_size=size,
        timeout=collectives.timeout,
        pg_options=collectives,
    )
    world: ProcessGroup = dist.group.WORLD
    world.own_store = store  # C++ does not own a store's Python half.
    if first_store is not store:
        distributed_c10d._pg_map[world] = (dist.get_backend(), store)
    return world


def shrink() -> list[int]:
    """Makes the survivors of the failed default group the default group. All must call this.

    They keep their order, and are numbered from 0. All other groups are destroyed.
    Returns the ranks that the survivors had in init_process_group().
    """
    world = dist.group.WORLD
    if not isinstance(world, ProcessGroup) or isinstance(world, MixedGroup):
        raise ValueError('ina: shrink() needs a default group of the backend "ina" alone')
    # Other survivors may be waiting for this one in any of these.
    world.collectives.abort_gloo()
    for group in list(distributed_c10d._pg_map):
        if group is not world and hasattr(group, "abort"):
            group.abort()
    collectives, store, first_ranks = _survive(world)
    dist.destroy_process_group()
    world.shutdown()
    _make_default(collectives, store).first_rank = world.first_rank
    return first_ranks
