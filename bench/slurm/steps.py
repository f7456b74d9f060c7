# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A data-parallel job that waits on the network. Rank 0 prints Mbit/s of gradients.

Usage: steps.py KIB STEPS. It knows nothing of Slurm or of plans.
"""

import statistics
import sys
import time

import torch
import torch.distributed as dist

import ina_torch  # noqa: F401

WARM_UP_STEPS = 2
WIDTH = 256


def main() -> None:
    kib, steps = map(int, sys.argv[1:])
    dist.init_process_group("ina")
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(WIDTH, kib, bias=False))
    batch = torch.full((1, WIDTH), float(dist.get_rank()))
    seconds = []
    for _ in range(WARM_UP_STEPS + steps):
        model.zero_grad()
        start = time.monotonic()
        model(batch).sum().backward()
        seconds.append(time.monotonic() - start)
    mean_rank = (dist.get_world_size() - 1) / 2
    if not all((each.grad - mean_rank).abs().max() < 1e-3 for each in model.parameters()):
        sys.exit("the gradients are wrong")
    if dist.get_rank() == 0:
        print(kib * 1024 * 8e-6 / statistics.median(seconds[WARM_UP_STEPS:]))
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
