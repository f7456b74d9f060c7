# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The calls that only Gloo has, for tensors of any layout.

Gloo takes many a tensor for contiguous without checking, so such go through buffers.
These calls only move values, so types that Gloo lacks travel as bytes.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from ._buffer import Buffer
from ._collectives import Collectives, check_parts
from ._libina import Error
from ._work import Work

_TRANSFERS = ("send", "recv", "recv_anysource")

# Those of Gloo in every release.
_TYPES = (torch.int8, torch.uint8, torch.int32, torch.int64, torch.half, torch.float, torch.double)


def _stage(argument: Any, buffers: list[Buffer]) -> Any:
    """Replaces the tensors that Gloo cannot use as they are, and adds their buffers."""
    if isinstance(argument, (list, tuple)):
        return [_stage(each, buffers) for each in argument]
    if not isinstance(argument, Tensor) or argument.is_sparse:
        return argument
    buffer = Buffer([argument], argument.dtype)
    if buffer.staged:
        buffers.append(buffer.load())
    if argument.dtype not in _TYPES:
        return buffer.flat.view(torch.uint8).view(*argument.shape, argument.element_size())
    return buffer.flat.view(argument.shape) if buffer.staged else argument


def _flatten(argument: Any) -> list[Tensor]:
    if isinstance(argument, Tensor):
        return [argument]
    return [tensor for each in argument for tensor in _flatten(each)]


class _Transfer(Work):
    """A send or a receive. Like Gloo's it ends only in wait(), and so holds up no collective.

    Gloo's own would keep the time-out that the group began with.
    """

    def __init__(
        self, running: Any, tensors: list[Tensor], outputs: list[Buffer], timeout: timedelta
    ) -> None:
        super().__init__(tensors)
        self._running = running
        self._buffers = outputs
        self._timeout = timeout

    def wait(self, timeout: timedelta | None = None) -> bool:
        if not self.is_completed():
            try:
                self._running.wait(timeout or self._timeout)
                for buffer in self._buffers:
                    buffer.store()
            except RuntimeError as failure:
                self.end(failure)
            else:
                self.end(None)
        return super().wait()

    def get_future(self) -> torch.futures.Future[object]:
        raise Error("ina: a send or a receive has no future; call its wait()")

    def _source_rank(self) -> int:
        return int(self._running._source_rank())

    source_rank = _source_rank


def call(collectives: Collectives, name: str, first: Any, *rest: Any, **named: Any) -> Any:
    """In all calls but send(), `first` holds the outputs."""
    outputs: list[Buffer] = []
    method = getattr(collectives.gloo, name)
    running = method(_stage(first, [] if name == "send" else outputs), *_stage(rest, []), **named)
    if name in _TRANSFERS:
        return _Transfer(running, _flatten(first), outputs, collectives.timeout)
    if not outputs and all(tensor.dtype in _TYPES for tensor in _flatten(first)):
        return running
    stores = (buffer.store for buffer in outputs)
    return collectives.comm.follow(Work(_flatten(first)), running.wait, *stores)


def all_to_all_single(collectives: Collectives, *arguments: Any, **named: Any) -> Any:
    # The first is its name after PyTorch 2.10.
    name = (
        "all_to_all_single" if hasattr(collectives.gloo, "all_to_all_single") else "alltoall_base"
    )
    return call(collectives, name, *arguments, **named)


def gather_single(collectives: Collectives, output: Tensor, tensor: Tensor, options: Any) -> Work:
    """Through the form for lists: Gloo has none for one tensor."""
    comm = collectives.comm
    outputs = [output] if options.rootRank == comm.rank else []
    if outputs:
        check_parts(outputs, tensor, comm.size)
    recv = Buffer(outputs, tensor.dtype).await_device()
    parts = [list(recv.flat.view(comm.size, *tensor.shape))] if outputs else []
    running = call(collectives, "gather", parts, [tensor], options)
    return comm.follow(Work(outputs), running.wait, recv.store)


def all_to_all(
    collectives: Collectives, outputs: Sequence[Tensor], inputs: Sequence[Tensor]
) -> Work:
    """Through the form for one tensor: Gloo's for lists is missing, or wants equal sizes."""
    size = collectives.comm.size
    if len(outputs) != size or len(inputs) != size:
        raise ValueError(
            f"ina: all_to_all needs an input and an output for each of {size} ranks, "
            f"not {len(inputs)} and {len(outputs)}"
        )
    dtype = inputs[0].dtype
    if any(tensor.dtype != dtype for tensor in (*outputs, *inputs)):
        raise ValueError(f"ina: all tensors of a collective must be {dtype}")
    recv, send = Buffer(outputs, dtype).await_device(), Buffer(inputs, dtype).load()
    running = all_to_all_single(
        collectives,
        recv.flat.view(torch.uint8),
        send.flat.view(torch.uint8),
        [tensor.numel() * tensor.element_size() for tensor in outputs],
        [tensor.numel() * tensor.element_size() for tensor in inputs],
        dist.AllToAllOptions(),
    )
    return collectives.comm.follow(Work(list(outputs)), running.wait, recv.store)
