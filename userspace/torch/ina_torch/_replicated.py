# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A store without a server, so that no rank's death leaves another waiting in it."""

from __future__ import annotations

import errno
import json
import threading
from collections.abc import Sequence
from datetime import timedelta

import torch.distributed as dist

from ._comm import Comm
from ._libina import Error


class ReplicatedStore(dist.Store):  # type: ignore[misc]
    """Has the calls that Gloo needs. Each rank holds a copy, and replicate() updates it."""

    def __init__(self, timeout: timedelta) -> None:
        super().__init__()
        self._limit = timeout
        self._changed = threading.Condition()
        self._values: dict[str, str] = {}  # In hexadecimal.
        self._unsent: dict[str, str] = {}
        self._closed = False

    def set(self, key: str, value: bytes) -> None:
        with self._changed:
            self._values[key] = self._unsent[key] = value.hex()

    def wait(self, keys: Sequence[str], timeout: timedelta | None = None) -> None:
        """The group's time-out holds, and not Gloo's `timeout`."""

        def present() -> bool:
            return all(key in self._values for key in keys)

        with self._changed:
            self._changed.wait_for(lambda: present() or self._closed, self._limit.total_seconds())
            if not present():
                raise Error(f"ina: no rank has set {', '.join(keys)}", errno.ETIMEDOUT)

    def get(self, key: str) -> bytes:
        self.wait([key])
        return bytes.fromhex(self._values[key])

    def replicate(self, comm: Comm) -> None:
        """A collective of `comm`, which gives each rank what the others have set."""
        with self._changed:
            mine, self._unsent = json.dumps(self._unsent).encode(), {}
        longest = max(map(int, comm.allgather(b"%10d" % len(mine))))
        updates = comm.allgather(mine.ljust(longest))
        with self._changed:
            for update in updates:
                self._values.update(json.loads(update))
            self._changed.notify_all()

    def close(self) -> None:
        """Fails all waits for keys that are missing."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
