# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Tensors of any layout and device, as the flat host memory that libina takes."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from . import _cuda
from ._libina import Type

TYPES = {
    torch.int32: Type.INT32,
    torch.int64: Type.INT64,
    torch.float16: Type.FLOAT16,
    torch.bfloat16: Type.BFLOAT16,
    torch.float32: Type.FLOAT32,
    torch.float64: Type.FLOAT64,
}

# Narrowing the result again wraps a sum, and makes that of bools their "or".
WIDENED = dict.fromkeys((torch.bool, torch.int8, torch.uint8, torch.int16), torch.int32)


def _usable(tensor: torch.Tensor, dtype: torch.dtype) -> bool:
    return bool(
        tensor.device.type == "cpu"
        and tensor.dtype == dtype
        and tensor.is_contiguous()
        and not tensor.is_conj()
        and not tensor.is_neg()
    )


class Buffer:
    """The values of some tensors, end to end. One plain tensor is used where it lies."""

    def __init__(self, tensors: Sequence[torch.Tensor], dtype: torch.dtype) -> None:
        # Through .data, writing a result is hidden from autograd, as with Gloo.
        self._tensors = [tensor.data for tensor in tensors]
        self.staged = len(tensors) != 1 or not _usable(tensors[0], dtype)
        if self.staged:
            count = sum(tensor.numel() for tensor in tensors)
            self.flat = torch.empty(count, dtype=dtype, device="cpu")
        else:
            # Unlike view(-1), this also gives a single value the stride 1.
            self.flat = self._tensors[0].as_strided([tensors[0].numel()], [1])

    @property
    def address(self) -> int:
        return int(self.flat.data_ptr())

    @property
    def size(self) -> int:
        """In bytes."""
        return int(self.flat.numel() * self.flat.element_size())

    def _staged_parts(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        if not self.staged:
            return []
        parts = self.flat.split([tensor.numel() for tensor in self._tensors])
        return [(tensor, part.view(tensor.shape)) for tensor, part in zip(self._tensors, parts)]

    def load(self) -> Buffer:
        for tensor, part in self._staged_parts():
            part.copy_(tensor)
        return self

    def await_device(self) -> Buffer:
        """Lets kernels that still use the tensors end, since store() is on another stream."""
        for device in _cuda.devices_of(self._tensors):
            torch.cuda.current_stream(device).synchronize()
        return self

    def store(self) -> None:
        # The tensors may have been made in inference mode, which is a thread's own.
        with torch.inference_mode():
            for tensor, part in self._staged_parts():
                tensor.copy_(part)
        self.await_device()

    def separate_from(self, other: Buffer, in_place: int) -> Buffer:
        """Copies an input that overlaps the output, unless that begins `in_place` bytes later."""
        offset = other.address - self.address
        if -other.size < offset < self.size and offset != in_place:
            self.flat = self.flat.clone()
        return self
