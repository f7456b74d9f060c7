# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A process group for torchft, whose replicas leave and join.

from ina_torch.torchft import ProcessGroupIna

manager = torchft.Manager(pg=ProcessGroupIna(), ...)
"""

from __future__ import annotations

from datetime import timedelta
from typing import Any

from torchft.process_group import ProcessGroupWrapper

from ._collectives import Collectives
from ._group import Options, ProcessGroup

__all__ = ["ProcessGroupIna"]


class ProcessGroupIna(ProcessGroupWrapper):  # type: ignore[misc]
    """At each change of members, torchft aborts the job and has a new one formed."""

    def __init__(self, timeout: timedelta = timedelta(seconds=60), *, precision: int = 0) -> None:
        super().__init__(timeout)
        self._ina_options = Options(precision)

    def _create_pg(self, store: Any, rank: int, world_size: int) -> ProcessGroup:
        precision = self._ina_options.precision
        return ProcessGroup(
            Collectives.join("ina", store, rank, world_size, self._timeout, precision)
        )

    def getBackendName(self) -> str:  # noqa: N802
        return "torchft-ina"

    def set_timeout(self, timeout: timedelta) -> None:
        """Holds for the present job and for later ones."""
        group = self._pg
        if group is not None:
            group.set_timeout(timeout)
        super().set_timeout(timeout)
