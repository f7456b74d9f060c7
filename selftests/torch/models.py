# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A small model, whose gradients are held against those of one process for all ranks' batches."""

import copy

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

import ina_torch

WIDTH = 48
LAYERS = 4


def network(width=WIDTH):
    torch.manual_seed(0)
    return nn.Sequential(
        *(nn.Sequential(nn.Linear(width, width), nn.Tanh()) for _ in range(LAYERS))
    )


def batch(rank, step, width=WIDTH):
    return torch.randn(8, width, generator=torch.Generator().manual_seed(100 * step + rank))


def in_buckets(module, **options):
    """Gets a bucket for each layer, from the second or third step on."""
    dist._DEFAULT_FIRST_BUCKET_BYTES = WIDTH * WIDTH * 4
    return DistributedDataParallel(module, bucket_cap_mb=WIDTH * WIDTH * 4 / 2**20, **options)


def gradients(model):
    return [None if each.grad is None else each.grad.cpu() for each in model.parameters()]


def check_steps(me, model, device="cpu", tolerance=1e-6, width=WIDTH):
    alone = copy.deepcopy(model.module)
    for step in range(3):
        model.zero_grad()
        alone.zero_grad()
        model(batch(me.rank, step, width).to(device)).square().mean().backward()
        for rank in range(me.size):
            (alone(batch(rank, step, width).to(device)).square().mean() / me.size).backward()
        torch.testing.assert_close(gradients(model), gradients(alone), rtol=0, atol=tolerance)


def hooked(me, device="cpu", **options):
    """Ranks 0 and 1 share a host, if that leaves another."""
    model = in_buckets(network().to(device))
    ina_torch.register_hook(model, host=str(max(me.rank, int(me.size > 2))), **options)
    return model
