# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A collective in flight, as PyTorch's Python and C++ see it."""

from __future__ import annotations

import functools
import sys
import threading
from datetime import timedelta
from types import FrameType
from typing import Any

import torch
from torch._C._distributed_c10d import Work as BaseWork

from . import _cuda
from ._libina import Error

_AUTOGRAD = "torch.autograd"
# These hooks begin collectives in callbacks, and rely on those running at once, as with NCCL.
_CHAINING_HOOKS = tuple(
    f"torch.distributed.algorithms.ddp_comm_hooks.{name}"
    for name in ("powerSGD_hook", "quantization_hooks")
)


def failing_with(source: torch.futures.Future[object]) -> torch.futures.Future[object]:
    """C++ takes set_exception() for a value. Only a callback that raises fails a future."""
    return source.then(lambda done: done.value())


@functools.cache
def _typed_futures() -> Any:
    return torch.jit.CompilationUnit("""
def wait(gate: Future[Any], outputs: List[Tensor]) -> List[Tensor]:
    torch.wait(gate)
    return outputs

def after(gate: Future[Any], outputs: List[Tensor]) -> Future[List[Tensor]]:
    return torch.jit.fork(wait, gate, outputs)
""")


def _module_of(caller: FrameType | None) -> str:
    """C++ has no frame of its own, so that of backward() shows, or none."""
    return _AUTOGRAD if caller is None else str(caller.f_globals.get("__name__", ""))


class _WorkHolder:
    """Holds works that C++ may still use.

    C++ does not own a work's Python half, and waits for ever once that is gone.
    It uses a work soon or never, and at most twice in a row.
    """

    _LIMIT = 64

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._unused: dict[Work, None] = {}
        self._last_used: Work | None = None

    def keep(self, work: Work) -> None:
        with self._lock:
            self._unused[work] = None
            if len(self._unused) > self._LIMIT:
                del self._unused[next(iter(self._unused))]

    def use(self, work: Work) -> None:
        with self._lock:
            self._last_used = work
            self._unused.pop(work, None)


_holder = _WorkHolder()


class Work(BaseWork):  # type: ignore[misc]
    def __init__(self, outputs: list[torch.Tensor]) -> None:
        super().__init__()
        self._outputs = outputs
        self.gpus = _cuda.devices_of(outputs)
        self._failure: Exception | None = None
        self._ended = threading.Event()
        self._lock = threading.Lock()
        self._source: torch.futures.Future[object] | None = None
        self._future: torch.futures.Future[object] | None = None
        _holder.keep(self)

    def end(self, failure: Exception | None) -> None:
        with self._lock:
            self._failure = failure
            self._ended.set()
            if self._source is None:
                return
        # A future's callbacks may wait for a later collective, which the job's thread must end.
        try:
            threading.Thread(target=self._resolve_apart, name="ina-future", daemon=False).start()
        except RuntimeError:
            self._resolve()  # Python is exiting, and starts no more threads.

    def _resolve_apart(self) -> None:
        _cuda.bind_thread(self.gpus)
        self._resolve()

    def _resolve(self) -> None:
        assert self._source is not None
        if self._failure is None:
            self._source.set_result(self._outputs)
        else:
            self._source.set_exception(self._failure)

    def get_future(self) -> torch.futures.Future[object]:
        _holder.use(self)
        caller = _module_of(sys._getframe().f_back)
        if caller in _CHAINING_HOOKS:
            # Else their callbacks would race with the next bucket, differently on each rank.
            self._ended.wait()
        with self._lock:
            if self._future is None:
                # With its devices, whoever waits for a callback also waits for its kernels.
                self._source = torch.futures.Future(devices=self.gpus)
                self._future = failing_with(self._source)
                if self._ended.is_set():
                    self._resolve()
        # DDP's built-in float16 hook takes only a future of C++'s type for a list of
        # tensors. Python can get one from TorchScript alone.
        halves = any(tensor.dtype == torch.float16 for tensor in self._outputs)
        if halves and caller.startswith(_AUTOGRAD):
            return _typed_futures().after(self._future, self._outputs)
        return self._future

    def wait(self, timeout: timedelta | None = None) -> bool:
        _holder.use(self)
        seconds = timeout.total_seconds() if timeout else None
        if not self._ended.wait(seconds):
            raise Error(f"ina: the collective is still running after {seconds:g} s")
        if self._failure is not None:
            raise self._failure
        return True

    def block_current_stream(self) -> None:
        """A result reaches a GPU through the host, so the host waits."""
        self.wait()

    def is_completed(self) -> bool:
        _holder.use(self)
        return self._ended.is_set()

    def is_success(self) -> bool:
        return self._failure is None

    def exception(self) -> Exception | None:
        return self._failure

    def result(self) -> list[torch.Tensor]:
        self.wait()
        return self._outputs
