# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""CUDA in this package's own threads."""

from __future__ import annotations

from collections.abc import Iterable

import torch


def devices_of(tensors: Iterable[torch.Tensor]) -> list[torch.device]:
    """The GPUs that hold these tensors."""
    return list({tensor.device: None for tensor in tensors if tensor.device.type == "cuda"})


def bind_thread(devices: list[torch.device]) -> None:
    """Makes the first of `devices` the calling thread's GPU.

    A new thread's is GPU 0. Pinning memory or leaving a stream's scope there would
    make a CUDA context on it, at a cost of some hundred MB for each rank of the host.
    """
    if devices:
        torch.cuda.set_device(devices[0])
