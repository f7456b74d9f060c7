# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The communication hook: ina between hosts, and the job's own backend inside each.

    autograd's thread   reduce bucket 0 to the host's leader, then 1, ... n
    the hook's thread      copy 0 to pinned memory and start its sum, then 1, ... n;
                              await 0, copy it back and broadcast it, then 1, ... n

NCCL needs a group's calls in one order on all ranks, so the broadcasts follow the
last reduce. Only the hook's thread waits, and only for a stream of its own.
"""

# No postponed annotations: PyTorch compares those of a hook with its own classes.

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from typing import Any, Optional

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

from . import _cuda
from ._group import BACKEND, Options
from ._libina import Error
from ._priority import BucketOrder
from ._work import failing_with

_ERROR_BYTES = 1024


def _this_host() -> str:
    """As for libina, another network namespace is another host."""
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{boot} {os.readlink('/proc/self/ns/net')}"


@contextlib.contextmanager
def _unbound() -> Iterator[None]:
    """Hides the job's device_id from new_group().

    With one, ranks outside a new group enter NCCL's split, whatever the group's
    backend, and those inside a group of another backend never join them in it.
    """
    world: Any = dist.group.WORLD
    device = getattr(world, "bound_device_id", None)
    if device is None:
        yield
        return
    world.bound_device_id = None
    try:
        yield
    finally:
        world.bound_device_id = device


@dataclasses.dataclass
class _Bucket:
    index: int
    gradients: torch.Tensor
    priority: int
    future: Any
    reducing: Any = None
    summing: Any = None
    failure: Optional[Exception] = None


class _Hook:
    def __init__(
        self, host: str, gpus: list[torch.device], options: Options, timeout: timedelta
    ) -> None:
        self._thread = ThreadPoolExecutor(1, "ina-hook", _cuda.bind_thread, (gpus,))
        hosts: list[Any] = [None] * dist.get_world_size()
        # NCCL gathers objects on the thread's GPU, which the caller may never have set.
        self._thread.submit(dist.all_gather_object, hosts, host).result()
        members: dict[str, list[int]] = {}
        for rank, name in enumerate(hosts):
            members.setdefault(name, []).append(rank)
        self._ranks = len(hosts)
        self._leader = members[host][0]
        self._leads = self._leader == dist.get_rank()
        self._local: Any = None
        self._error_group: Any = None
        # Every rank must make every group, also those that it is not in.
        for name, ranks in members.items():
            if len(ranks) > 1:
                groups = [dist.new_group(ranks, timeout, backend) for backend in (None, "gloo")]
                if name == host:
                    self._local, self._error_group = groups
        leaders = [ranks[0] for ranks in members.values()]
        self._across: Any = dist.new_group(leaders, timeout, BACKEND, options)
        self._order = BucketOrder()
        self._buckets: list[_Bucket] = []
        self._pinned: dict[int, torch.Tensor] = {}
        self._stream: Any = None

    def _on_own_stream(self) -> Any:
        return torch.cuda.stream(self._stream) if self._stream else contextlib.nullcontext()

    def take(self, bucket: dist.GradBucket) -> torch.futures.Future[torch.Tensor]:
        gradients = bucket.buffer()
        if gradients.is_sparse:
            raise ValueError("ina: the hook takes no sparse gradients; make them dense")
        gradients.div_(self._ranks)
        devices = _cuda.devices_of([gradients])
        if devices:
            self._stream = self._stream or torch.cuda.Stream(gradients.device)
            self._stream.wait_stream(torch.cuda.current_stream(gradients.device))
        future = torch.futures.Future(devices=devices)
        result = failing_with(future)
        taken = _Bucket(bucket.index(), gradients, self._order.next_priority(), future)
        if self._local is not None:
            with self._on_own_stream():
                taken.reducing = dist.reduce(
                    gradients, self._leader, group=self._local, async_op=True
                )
        self._buckets.append(taken)
        self._thread.submit(self._send, taken)
        if bucket.is_last():
            for each in self._buckets:
                self._thread.submit(self._hand_back, each)
            self._buckets = []
        return result

    def _pinned_for(self, bucket: _Bucket) -> torch.Tensor:
        like = bucket.gradients
        pinned = self._pinned.get(bucket.index)
        if pinned is None or (pinned.shape, pinned.dtype) != (like.shape, like.dtype):
            pinned = torch.empty(
                like.shape, dtype=like.dtype, device="cpu", pin_memory=like.is_cuda
            )
            self._pinned[bucket.index] = pinned
        return pinned

    def _send(self, bucket: _Bucket) -> None:
        try:
            with self._on_own_stream():
                if bucket.reducing is not None:
                    bucket.reducing.wait()
                if not self._leads:
                    return
                pinned = self._pinned_for(bucket).copy_(bucket.gradients, non_blocking=True)
            if self._stream:
                self._stream.synchronize()
            bucket.summing = self._across.collectives.allreduce(
                pinned, dist.ReduceOp.SUM, bucket.priority
            )
        except Exception as failure:
            bucket.failure = failure

    def _await_sum(self, bucket: _Bucket) -> None:
        """Raises the leader's error on all its host's ranks, before they wait in a kernel."""
        if bucket.summing is not None:
            try:
                bucket.summing.wait()
            except Exception as failure:
                bucket.failure = failure
        if self._error_group is not None:
            text = b"" if bucket.failure is None else f"{bucket.failure} ".encode()
            padded = bytearray(text[:_ERROR_BYTES].ljust(_ERROR_BYTES, b"\0"))
            error_text = torch.frombuffer(padded, dtype=torch.uint8)
            dist.broadcast(error_text, self._leader, group=self._error_group)
            if padded[0] and bucket.failure is None:
                raise Error(padded.rstrip(b"\0 ").decode(errors="replace"))
        if bucket.failure is not None:
            raise bucket.failure

    def _hand_back(self, bucket: _Bucket) -> None:
        try:
            self._await_sum(bucket)
            with self._on_own_stream():
                if self._leads:
                    bucket.gradients.copy_(self._pinned[bucket.index], non_blocking=True)
                if self._local is not None:
                    dist.broadcast(bucket.gradients, self._leader, group=self._local)
                # The future records this stream, and its reader's stream waits for that.
                bucket.future.set_result(bucket.gradients)
        except Exception as failure:
            bucket.future.set_exception(bucket.failure or failure)


def register_hook(
    model: DistributedDataParallel,
    *,
    precision: int = 0,
    timeout: timedelta = timedelta(minutes=30),
    host: Optional[str] = None,
) -> None:
    """Makes ina average the model's gradients between hosts. All ranks must call this.

    `precision` is that of Options. Ranks that give the same `host` reduce on the
    default group's backend first; without one, those of one network namespace do.
    """
    if not isinstance(model, DistributedDataParallel):
        raise TypeError(f"ina: register_hook() needs a DistributedDataParallel, not {type(model)}")
    if dist.get_world_size(model.process_group) != dist.get_world_size():
        raise ValueError("ina: register_hook() needs a model whose group holds all ranks")
    gpus = _cuda.devices_of(model.parameters())
    if len(gpus) > 1:
        raise ValueError(f"ina: register_hook() needs a model on one GPU, not on {len(gpus)}")
    with _unbound():
        hook = _Hook(_this_host() if host is None else host, gpus, Options(precision), timeout)
    model.register_comm_hook(hook, _Hook.take)
