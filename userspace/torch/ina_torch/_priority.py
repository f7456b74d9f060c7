# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Priorities for the gradient buckets of a backward pass.

A backward pass reaches the first layers last, and the next step needs them first.
So each bucket gets a higher priority than the one before.
"""

from __future__ import annotations

import torch

from ._libina import PRIORITY_FRESH


class BucketOrder:
    """Counts buckets, because DistributedDataParallel does not tell a backend their index."""

    def __init__(self) -> None:
        self._begun = 0
        self._in_last_pass = 0

    def _end_pass(self) -> None:
        if self._begun:
            self._in_last_pass, self._begun = self._begun, 0

    def next_priority(self) -> int:
        """0, the job's default, outside a backward pass."""
        try:
            torch.autograd.Variable._execution_engine.queue_callback(self._end_pass)
        except RuntimeError:
            return 0
        self._begun += 1
        to_come = max(0, self._in_last_pass - self._begun)
        # No higher than a new job's default, and so within the usual cap.
        return max(1, PRIORITY_FRESH - to_come)
