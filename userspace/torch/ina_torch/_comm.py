# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A libina communicator, and the thread that waits for its collectives and ends their works."""

from __future__ import annotations

import ctypes
import errno
import functools
import ipaddress
import os
import queue
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from datetime import timedelta

from . import _cuda, _libina
from ._libina import Collective, Error, Kind
from ._work import Work

Step = Callable[[], object]

_TIMEOUT_MS_MAX = 2**31 - 1
_HARMLESS = (errno.EINVAL, errno.EBUSY, errno.ENOMEM)  # These leave the job as it was.


def _milliseconds(timeout: timedelta) -> int:
    return max(1, min(timeout // timedelta(milliseconds=1), _TIMEOUT_MS_MAX))


class Comm:
    """Holds no reference to its process group, whose end closes it."""

    def __init__(self, name: str) -> None:
        self._library = _libina.load()
        self._name = name
        self._pid = os.getpid()
        self._handle = ctypes.c_void_p()
        self._closing = False
        self._lock = threading.RLock()
        self._queue: queue.SimpleQueue[tuple[Work, tuple[Step, ...]] | None] = queue.SimpleQueue()
        self._joined: Future[None] = Future()
        self._gather: Callable[[bytes], bytes] | None = None
        self._thread: threading.Thread | None = None
        self.rank = self.size = 0
        self.failed = False

    def join(
        self,
        rank: int,
        size: int,
        gather: Callable[[bytes], bytes],
        timeout: timedelta,
        precision: int,
    ) -> None:
        self._gather = gather
        options = _libina.InitOptions(
            rank=rank, size=size, timeout_ms=_milliseconds(timeout), precision=precision
        )
        self._open(functools.partial(self._init, options))

    def _open(self, get_handle: Step) -> None:
        self._thread = threading.Thread(
            target=self._run, args=(get_handle,), name="ina", daemon=True
        )
        self._thread.start()
        if self._joined.exception():
            self._thread.join()
        self._joined.result()
        self.rank = self._library.ina_rank(self._handle)
        self.size = self._library.ina_size(self._handle)

    def shrink(self) -> Comm:
        """Returns the job of the survivors. This one is still to be closed."""
        survivors = Comm(self._name)

        def call() -> None:
            result = self._library.ina_shrink(self._handle, survivors._handle)
            if result:
                raise self._error(result)

        # On this job's thread, which alone destroys its handle.
        survivors._open(self.follow(Work([]), call).wait)
        return survivors

    def _error(self, result: int) -> Error:
        self.failed |= -result not in _HARMLESS
        text = self._library.ina_last_error(self._handle).decode(errors="replace")
        # In Gloo's words, which programs look for.
        cause = "Timed out waiting: " if -result == errno.ETIMEDOUT else ""
        return Error(f"{self._name}: {cause}{text}", -result)

    def _init(self, options: _libina.InitOptions) -> None:
        failures = []

        def exchange(_: int, mine: int, everyone: int, size: int) -> int:
            assert self._gather is not None
            try:
                gathered = self._gather(ctypes.string_at(mine, size))
                if len(gathered) != size * options.size:
                    raise Error(f"{self._name}: the ranks run different versions of libina")
            except Exception as failure:
                failures.append(failure)
                return -errno.EIO
            ctypes.memmove(everyone, gathered, len(gathered))
            return 0

        options.exchange = _libina.Exchange(exchange)
        result = self._library.ina_init_with(self._handle, options, ctypes.sizeof(options))
        # Rank 0's store must be able to end with its group.
        self._gather = None
        if result:
            raise failures[0] if failures else self._error(result)

    def _run(self, get_handle: Step) -> None:
        # Python's handlers lack SA_RESTART, so one that ran here would abort the job.
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            get_handle()
        except Exception as failure:
            self._joined.set_exception(failure)
            return
        self._joined.set_result(None)
        while self._end_next():
            pass
        with self._lock:
            handle, self._handle = self._handle, ctypes.c_void_p()
        self._library.ina_destroy(handle)

    def _end_next(self) -> bool:
        entry = self._queue.get()
        if entry is None:
            return False
        work, steps = entry
        try:
            _cuda.bind_thread(work.gpus)
            for step in steps:
                step()
        except Exception as failure:
            work.end(failure)
        else:
            work.end(None)
        return True

    def _check_open(self) -> None:
        if self.inherited():
            raise Error(
                f"{self._name}: a child of fork() cannot use its parent's group", errno.EBADF
            )
        if self._closing:
            raise Error(f"{self._name}: the group has been destroyed", errno.EBADF)

    def _wait(self, request: ctypes.c_void_p) -> None:
        result = self._library.ina_wait(request)
        if result:
            raise self._error(result)

    def inherited(self) -> bool:
        return os.getpid() != self._pid

    def start(self, collective: Collective, work: Work, finish: Step) -> Work:
        """Begins the collective. `finish` must keep its buffers alive."""
        request = ctypes.c_void_p()
        self._check_open()  # A child of fork() may have inherited the lock taken.
        with self._lock:
            self._check_open()
            result = self._library.ina_start(
                self._handle, collective, ctypes.sizeof(collective), request
            )
            if result:
                raise self._error(result)
            return self.follow(work, functools.partial(self._wait, request), finish)

    def follow(self, work: Work, *steps: Step) -> Work:
        """Ends the work after all earlier ones, and after these steps."""
        with self._lock:
            self._check_open()
            self._queue.put((work, steps))
        return work

    def allgather(self, mine: bytes) -> list[bytes]:
        """Blocks. All ranks give the same number of bytes."""
        count = len(mine)
        everyone = ctypes.create_string_buffer(mine * self.size)
        recv = ctypes.addressof(everyone)
        call = Collective(
            kind=Kind.ALLGATHER, send=recv + self.rank * count, recv=recv, count=count
        )
        self.start(call, Work([]), lambda: everyone).wait()
        return [everyone.raw[rank * count :][:count] for rank in range(self.size)]

    def set_timeout(self, timeout: timedelta) -> None:
        self._check_open()
        with self._lock:
            self._check_open()
            result = self._library.ina_set_timeout(self._handle, _milliseconds(timeout))
            if result:
                raise self._error(result)

    def _info(self) -> _libina.Info:
        info = _libina.Info()
        with self._lock:
            self._check_open()
            result = self._library.ina_get_info(self._handle, info, ctypes.sizeof(info))
            if result:
                raise self._error(result)
        return info

    def counters(self) -> dict[str, int]:
        return dict(zip(_libina.COUNTERS, self._info().counters))

    def address(self) -> str | None:
        """Where the other ranks reach this one, if they do so over a network."""
        ip6 = ipaddress.IPv6Address(bytes(self._info().local.ip))
        ip = ip6.ipv4_mapped or ip6
        return None if ip.is_unspecified else str(ip)

    def abort(self) -> None:
        with self._lock:
            self._library.ina_abort(self._handle)

    def close(self) -> None:
        """Leaves the job once its collectives have ended."""
        assert self._thread is not None
        with self._lock:
            self._closing = True
            self._queue.put(None)
        # The garbage collector may call from any thread.
        if self._thread is not threading.current_thread():
            try:
                self._thread.join()
            finally:
                self.abort()
