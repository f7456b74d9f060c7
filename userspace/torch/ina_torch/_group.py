# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The backend "ina": PyTorch's ProcessGroup, in the forms of its releases since 1.13."""

from __future__ import annotations

import dataclasses
import inspect
import sys
import weakref
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from . import _gloo_calls, _mixed
from ._collectives import Collectives
from ._priority import BucketOrder
from ._store import COUNTS_RANKS_IN_STORE, forget_barriers
from ._work import Work

BACKEND = "ina"
DEVICES = ("cpu", "cuda")


@dataclasses.dataclass(unsafe_hash=True)
class Options:
    """For `pg_options` of init_process_group() and new_group()."""

    precision: int = 0
    """Bits of a value of a float sum on the wire. With 0, INA_PRECISION applies."""

    _timeout: timedelta | None = dataclasses.field(default=None, compare=False)
    """Applies where the call gives no `timeout`. DeviceMesh reads it by this name."""

    def __post_init__(self) -> None:
        if self.precision not in (0, 16, 32, 64):
            raise ValueError(f"ina: precision is {self.precision!r}; give 16, 32, 64 or 0")


def _single(tensors: Any) -> Any:
    """PyTorch passes lists with an entry for each of a rank's devices."""
    if isinstance(tensors, Tensor):
        return tensors
    if len(tensors) != 1:
        raise ValueError(f"ina: a rank gives one tensor, not {len(tensors)}; use a rank per device")
    return tensors[0]


def _op(opts: Any) -> Any:
    return dist.ReduceOp.SUM if opts is None else getattr(opts, "reduceOp", opts)


def _root(opts: Any) -> int:
    return int(getattr(opts, "rootRank", opts))


def _by_gloo(name: str) -> Callable[..., Any]:
    def method(self: ProcessGroup, *args: Any, **kwargs: Any) -> Any:
        return _gloo_calls.call(self.collectives, name, *args, **kwargs)

    return method


class ProcessGroup(dist.ProcessGroup):  # type: ignore[misc]
    """A Python class, so that no compiler or C++ ABI of PyTorch is involved."""

    def __init__(self, collectives: Collectives, devices: Sequence[str] = DEVICES) -> None:
        super().__init__(collectives.comm.rank, collectives.comm.size)
        self.collectives = collectives
        self.first_rank = collectives.comm.rank  # Before any shrink().
        self._buckets = BucketOrder()
        # PyTorch 1 destroys a group by dropping it, and programs exit without doing so.
        self._close = weakref.finalize(self, self.collectives.close)
        if hasattr(self, "_register_backend"):
            # PyTorch 2 keeps a group's name and devices in its backends.
            kind = self.BackendType.GLOO
            # It asks for that of the device, if the job is bound to one.
            for device in devices:
                self._register_backend(torch.device(device), kind, self.collectives.gloo)
            if hasattr(self, "_set_default_backend"):
                self._set_default_backend(kind)

    def getBackendName(self) -> str:  # noqa: N802
        return BACKEND

    def shutdown(self) -> None:
        self._close()

    def abort(self) -> None:
        self.collectives.abort()

    def set_timeout(self, timeout: timedelta) -> None:
        if timeout <= timedelta(0):
            raise ValueError(
                f"ina: the time-out is {timeout.total_seconds():g} s; give more than 0"
            )
        self.collectives.set_timeout(timeout)

    def barrier(self, opts: Any = None) -> Work:
        return self.collectives.barrier()

    def broadcast(self, tensors: Any, opts: Any = 0) -> Work:
        return self.collectives.broadcast(_single(tensors), _root(opts))

    def allreduce(self, tensors: Any, opts: Any = None) -> Any:
        priority = self._buckets.next_priority()
        return self.collectives.allreduce(_single(tensors), _op(opts), priority)

    def reduce(self, tensors: Any, opts: Any) -> Work:
        op = getattr(opts, "reduceOp", dist.ReduceOp.SUM)
        return self.collectives.reduce(_single(tensors), op, _root(opts))

    def allgather(self, outputs: Any, tensors: Any, opts: Any = None) -> Work:
        if not isinstance(tensors, Tensor):
            outputs = _single(outputs)
        return self.collectives.allgather(outputs, _single(tensors))

    def reduce_scatter(self, outputs: Any, tensors: Any, opts: Any = None) -> Work:
        if not isinstance(outputs, Tensor):
            tensors = _single(tensors)
        return self.collectives.reduce_scatter(_single(outputs), tensors, _op(opts))

    def _allgather_base(self, output: Tensor, tensor: Tensor, opts: Any = None) -> Work:
        return self.collectives.allgather([output], tensor)

    def _reduce_scatter_base(self, output: Tensor, tensor: Tensor, opts: Any = None) -> Work:
        return self.collectives.reduce_scatter(output, [tensor], _op(opts))

    def allreduce_coalesced(self, tensors: Sequence[Tensor], opts: Any = None) -> Work:
        works = [self.collectives.allreduce(tensor, _op(opts), 0) for tensor in tensors]
        return self.collectives.all_of(works, tensors)

    def allgather_into_tensor_coalesced(
        self, outputs: Sequence[Tensor], tensors: Sequence[Tensor], opts: Any = None
    ) -> Work:
        works = [self._allgather_base(*pair) for pair in zip(outputs, tensors)]
        return self.collectives.all_of(works, outputs)

    def reduce_scatter_tensor_coalesced(
        self, outputs: Sequence[Tensor], tensors: Sequence[Tensor], opts: Any = None
    ) -> Work:
        works = [self._reduce_scatter_base(*pair, opts) for pair in zip(outputs, tensors)]
        return self.collectives.all_of(works, outputs)

    def alltoall(
        self, outputs: Sequence[Tensor], inputs: Sequence[Tensor], opts: Any = None
    ) -> Work:
        return _gloo_calls.all_to_all(self.collectives, outputs, inputs)

    def alltoall_base(self, *args: Any, **kwargs: Any) -> Any:
        return _gloo_calls.all_to_all_single(self.collectives, *args, **kwargs)

    def gather_single(self, output: Tensor, tensor: Tensor, opts: Any) -> Work:
        return _gloo_calls.gather_single(self.collectives, output, tensor, opts)

    def monitored_barrier(self, *args: Any, **kwargs: Any) -> Any:
        return self.collectives.gloo.monitored_barrier(*args, **kwargs)

    allgather_coalesced = _by_gloo("allgather_coalesced")
    gather = _by_gloo("gather")
    recv = _by_gloo("recv")
    recv_anysource = _by_gloo("recv_anysource")
    scatter = _by_gloo("scatter")
    send = _by_gloo("send")

    # Their names after PyTorch 2.10.
    all_gather_single = _allgather_base
    all_gather_single_coalesced = allgather_into_tensor_coalesced
    all_to_all_single = alltoall_base
    reduce_scatter_single = _reduce_scatter_base
    reduce_scatter_single_coalesced = reduce_scatter_tensor_coalesced


class MixedGroup(ProcessGroup):
    """Has ina for some devices, and passes calls on the others to PyTorch's plain group."""

    def __init__(self, collectives: Collectives, plain: Any, backends: Mapping[str, str]) -> None:
        super().__init__(collectives, [device for device in DEVICES if device not in backends])
        self.plain = plain
        self.other_devices = set(backends)
        # PyTorch takes a device's backend from the group to coalesce calls and to connect early.
        for name, backend in backends.items():
            device = torch.device(name)
            self._register_backend(device, _mixed.backend_type(backend), plain._get_backend(device))

    def _tell_plain(self, name: str, *arguments: Any) -> None:
        """Earlier releases of PyTorch lack these calls."""
        if hasattr(self.plain, name):
            getattr(self.plain, name)(*arguments)

    def shutdown(self) -> None:
        super().shutdown()
        self._tell_plain("shutdown")

    def abort(self) -> None:
        super().abort()
        self._tell_plain("abort")

    def set_timeout(self, timeout: timedelta) -> None:
        super().set_timeout(timeout)
        self._tell_plain("set_timeout", timeout)


def _by_device(name: str) -> Callable[..., Any]:
    def method(self: MixedGroup, *args: Any, **kwargs: Any) -> Any:
        if _mixed.device_of([*args, *kwargs.values()]) in self.other_devices:
            return getattr(self.plain, name)(*args, **kwargs)
        return getattr(ProcessGroup, name)(self, *args, **kwargs)

    return method


# All other methods of ProcessGroup are collectives or transfers.
for _name, _member in vars(ProcessGroup).items():
    if inspect.isfunction(_member) and _name not in (*vars(MixedGroup), "getBackendName"):
        setattr(MixedGroup, _name, _by_device(_name))


def counters(group: dist.ProcessGroup | None = None) -> dict[str, int]:
    """This rank's counters in a group of the backend "ina", or in the default group."""
    chosen = dist.group.WORLD if group is None else group
    if not isinstance(chosen, ProcessGroup):
        raise ValueError('ina: counters() needs a group of the backend "ina"')
    return chosen.collectives.comm.counters()


def _create(setup: Any, options: Any) -> ProcessGroup:
    """What init_process_group() and new_group() call. shrink() passes a job that has formed."""
    if isinstance(options, Collectives):
        return ProcessGroup(options)
    caller = dict(sys._getframe(1).f_locals)
    others = _mixed.other_backends(caller, BACKEND)
    if others:
        # Options that are not ina's are the other backend's.
        mine = isinstance(options, Options)
        _mixed.complete(caller["pg"], others, setup, None if mine else options)
        options = options if mine else None
    options = Options() if options is None else options
    if not isinstance(options, Options):
        raise TypeError(f"ina: pg_options must be an ina_torch.Options, not {options!r}")
    timeout = setup.timeout
    if timeout == dist.default_pg_timeout:
        timeout = options._timeout or timeout
    members = setup.global_ranks_in_group
    name = f"ina, in the group whose ranks 0 and up are {members}" if members else "ina"
    rank, size = setup.group_rank, setup.group_size
    collectives = Collectives.join(name, setup.store, rank, size, timeout, options.precision)
    group = MixedGroup(collectives, caller["pg"], others) if others else ProcessGroup(collectives)
    if COUNTS_RANKS_IN_STORE and not dist.is_initialized():
        if rank == 0:
            forget_barriers(setup.store)
        group.barrier().wait()
    return group


def register_backend() -> None:
    register: Any = dist.Backend.register_backend
    takes_devices = "devices" in inspect.signature(register).parameters
    devices = {"devices": list(DEVICES)} if takes_devices else {}
    register(BACKEND, _create, extended_api=True, **devices)
