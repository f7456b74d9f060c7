# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Collectives on tensors: which go to ina and which to Gloo, and how."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import sys
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from . import _gloo
from ._buffer import TYPES, WIDENED, Buffer
from ._comm import Comm
from ._libina import Collective, Error, Kind, Op
from ._store import Rendezvous, RestartedError
from ._work import Work


def _ina_op(op: Any) -> Op | None:
    return next((each for each in Op if op == getattr(dist.ReduceOp, each.name)), None)


def _factor(op: Any, dtype: torch.dtype) -> float:
    """What PREMUL_SUM multiplies each rank's values by."""
    if not dtype.is_floating_point:
        raise ValueError(f"ina: PREMUL_SUM needs floats, not {dtype}")
    if torch.__version__ < "2.0" or type(op) is not dist.ReduceOp:
        raise ValueError("ina: PyTorch gives no factor for this PREMUL_SUM; multiply, and use SUM")
    return float(op.__getstate__()[1])


def _real(tensor: Tensor) -> Tensor:
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def check_parts(whole: Sequence[Tensor], part: Tensor, size: int) -> None:
    """`whole` is one tensor or one for each rank, and holds `size` times `part`."""
    if any(tensor.dtype != part.dtype for tensor in whole):
        raise ValueError(f"ina: all tensors of a collective must be {part.dtype}")
    counts = [tensor.numel() for tensor in whole]
    if counts not in ([part.numel() * size], [part.numel()] * size):
        raise ValueError(
            f"ina: expected {part.numel()} elements for each of {size} ranks, not {counts}"
        )


class Collectives:
    """The choice of Gloo rests on operation and type alone, so all ranks make the same."""

    def __init__(self, comm: Comm, gloo: Any, timeout: timedelta) -> None:
        self.comm = comm
        self.timeout = timeout
        self._rank = comm.rank
        self._size = comm.size
        self._gloo = gloo
        self._aborted = False

    @classmethod
    def join(
        cls, name: str, store: Any, rank: int, size: int, timeout: timedelta, precision: int
    ) -> Collectives:
        rendezvous = Rendezvous(store, rank, size, timeout)
        while True:
            rendezvous.synchronize()
            comm = Comm(name)
            with contextlib.suppress(RestartedError):
                comm.join(rank, size, rendezvous.gather, timeout, precision)
                break
        # Gloo needs all ranks to connect, so it cannot wait for the first send between two.
        try:
            return cls(comm, _gloo.connect(comm, timeout), timeout)
        except BaseException:
            comm.close()
            raise

    @property
    def gloo(self) -> Any:
        if self._gloo is None:
            raise Error("ina: the group has been destroyed", errno.EBADF)
        if self._aborted:
            raise Error("ina: the group has been aborted", errno.ECONNABORTED)
        return self._gloo

    def set_timeout(self, timeout: timedelta) -> None:
        self.comm.set_timeout(timeout)
        self.timeout = timeout
        # Its names since PyTorch 2.2. Before that, Gloo's collectives keep their first time-out.
        for name in ("set_timeout", "_set_default_timeout"):
            if hasattr(self._gloo, name):
                getattr(self._gloo, name)(timeout)
                break

    def abort_gloo(self) -> None:
        gloo, self._aborted = self._gloo, True
        if gloo is not None:
            _gloo.abort(gloo)

    def abort(self) -> None:
        if not self.comm.inherited():
            self.comm.abort()
            self.abort_gloo()

    def close(self) -> None:
        if hasattr(sys, "last_value") and not hasattr(sys, "ps1"):
            self.abort()  # The program is dying of an exception.
        gloo, self._gloo = self._gloo, None
        if self.comm.inherited():
            # Gloo's destructor would close the parent's connections.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(gloo))
            return
        del gloo  # Waits for its collectives.
        self.comm.close()

    def _check_root(self, root: int) -> None:
        if not 0 <= root < self._size:
            raise ValueError(f"ina: root {root} is not among the group's {self._size} ranks")

    def _start(self, call: Collective, send: Buffer, recv: Buffer, work: Work, store: bool) -> Work:
        def finish(_keep: Buffer = send) -> None:
            if store:
                recv.store()

        call.send, call.recv = send.address, recv.address
        return self.comm.start(call, work, finish)

    def barrier(self) -> Work:
        return self.comm.start(Collective(kind=Kind.BARRIER), Work([]), lambda: None)

    def broadcast(self, tensor: Tensor, root: int) -> Work:
        self._check_root(root)
        buffer = Buffer([tensor], tensor.dtype)
        mine = root == self._rank
        if mine:
            buffer.load()
        call = Collective(kind=Kind.BROADCAST, root=root, count=buffer.size)
        return self._start(call, buffer, buffer.await_device(), Work([tensor]), not mine)

    def allgather(self, outputs: Sequence[Tensor], tensor: Tensor) -> Work:
        check_parts(outputs, tensor, self._size)
        recv = Buffer(outputs, tensor.dtype).await_device()
        send = Buffer([tensor], tensor.dtype).load()
        send.separate_from(recv, -self._rank * send.size)
        call = Collective(kind=Kind.ALLGATHER, count=send.size)
        return self._start(call, send, recv, Work(list(outputs)), True)

    def allreduce(self, tensor: Tensor, op: Any, priority: int) -> Any:
        if tensor.is_sparse:
            options = dist.AllreduceOptions()
            options.reduceOp = op
            return self.gloo.allreduce([tensor], options)
        return self._reduce(
            Collective(kind=Kind.ALLREDUCE, priority=priority), op, [tensor], tensor
        )

    def reduce(self, tensor: Tensor, op: Any, root: int) -> Work:
        self._check_root(root)
        return self._reduce(Collective(kind=Kind.REDUCE, root=root), op, [tensor], tensor)

    def reduce_scatter(self, output: Tensor, inputs: Sequence[Tensor], op: Any) -> Work:
        check_parts(inputs, output, self._size)
        return self._reduce(Collective(kind=Kind.REDUCE_SCATTER), op, inputs, output)

    def _reduce(self, call: Collective, op: Any, inputs: Sequence[Tensor], output: Tensor) -> Work:
        in_place = call.kind != Kind.REDUCE_SCATTER
        if op == dist.ReduceOp.PREMUL_SUM:
            factor = _factor(op, output.dtype)
            inputs = [tensor.data * factor for tensor in inputs]
            op, in_place = dist.ReduceOp.SUM, False
        real = _real(output)
        dtype = WIDENED.get(real.dtype, real.dtype)
        ina_op = _ina_op(op)
        if ina_op == Op.AVG and real.dtype == torch.bool:
            raise ValueError("ina: bool tensors have no mean; convert them first")
        if output.is_complex() and ina_op not in (Op.SUM, Op.AVG):
            raise ValueError("ina: complex tensors have only SUM and AVG; reduce their parts")
        send = recv = Buffer([_real(tensor) for tensor in inputs], dtype).load()
        if not in_place:
            recv = Buffer([real], dtype).await_device()
            send.separate_from(recv, self._rank * recv.size)
        store = call.kind != Kind.REDUCE or call.root == self._rank
        if ina_op is None or dtype not in TYPES:
            return self._reduce_by_gloo(op, send, recv, Work([output]), store)
        call.type, call.op, call.count = TYPES[dtype], ina_op, recv.flat.numel()
        return self._start(call, send, recv, Work([output]), store)

    def _reduce_by_gloo(self, op: Any, send: Buffer, recv: Buffer, work: Work, store: bool) -> Work:
        """Gloo's allreduce stands in for all three kinds, which not every release has."""
        total = send.flat.clone()
        options = dist.AllreduceOptions()
        options.reduceOp = op
        running = self.gloo.allreduce([total], options)
        mine = total if recv is send else total.view(self._size, recv.flat.numel())[self._rank]

        def finish() -> None:
            if store:
                with torch.inference_mode():
                    recv.flat.copy_(mine)
                recv.store()

        return self.comm.follow(work, running.wait, finish)

    def all_of(self, works: Sequence[Any], outputs: Sequence[Tensor]) -> Work:
        return self.comm.follow(Work(list(outputs)), *(work.wait for work in works))
