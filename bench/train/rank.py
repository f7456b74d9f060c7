# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""A rank of compare.py, in the lab. Rank 0 prints each case's result as a line of JSON."""

import contextlib
import copy
import hashlib
import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import fp16_compress_hook
from torch.nn.parallel import DistributedDataParallel

import ina_torch

# Small, so that the links are the limit although all ranks share a few cores.
BATCH = 2
# DistributedDataParallel rebuilds its buckets in the second step.
WARM_UP = 2
# The error allowed for each rank, as a share of the largest gradient.
TOLERANCE = {32: 1e-6, 16: 2**-8}
CASES = {"gloo": ("plain", "hook"), "ina": ("plain", "hook", "precision")}


def loss_of(model: nn.Module, rank: int, step: int, width: int) -> Any:
    data = torch.randn(2, BATCH, width, generator=torch.Generator().manual_seed(1000 * step + rank))
    return nn.functional.mse_loss(model(data[0]), data[1], reduction="sum") / BATCH


def gradients(model: nn.Module) -> torch.Tensor:
    return torch.cat([each.grad.flatten() for each in model.parameters() if each.grad is not None])


def sent_bytes() -> int:
    """The bytes that this host's interface has sent."""
    return int(Path("/sys/class/net/eth0/statistics/tx_bytes").read_text())


def time_steps(model: Any, steps: int, width: int, communicate: bool) -> list[float]:
    """Each time is the slowest rank's, in ms."""
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    ends = []
    dist.barrier()
    for step in range(WARM_UP + steps):
        optimizer.zero_grad()
        with contextlib.nullcontext() if communicate else model.no_sync():
            loss_of(model, dist.get_rank(), step, width).backward()
        optimizer.step()
        if not communicate:
            # Or a rank that is done would leave its core to the others.
            dist.barrier()
        ends.append(time.perf_counter())
    times = torch.tensor(ends, dtype=torch.float64).diff()[WARM_UP - 1 :] * 1e3
    dist.all_reduce(times, dist.ReduceOp.MAX)
    return list(times.tolist())


def check(model: Any, width: int, bits: int) -> float:
    """Compares one more step's gradients with those computed here for all ranks' batches."""
    size = dist.get_world_size()
    model.zero_grad()
    alone = copy.deepcopy(model.module)
    loss_of(model, dist.get_rank(), 0, width).backward()
    for rank in range(size):
        (loss_of(alone, rank, 0, width) / size).backward()
    got, want = gradients(model), gradients(alone)
    error = float((got - want).abs().max() / want.abs().max())
    digests: list[Any] = [None] * size
    dist.all_gather_object(digests, hashlib.sha256(got.numpy().tobytes()).digest())
    if len(set(digests)) > 1:
        sys.exit("the ranks' gradients differ")
    if not error <= TOLERANCE[bits] * size:
        sys.exit(f"a gradient is off by {error:.2g} of the largest")
    return error


def measure(backend: str, case: str, steps: int, width: int, layers: int) -> dict[str, Any]:
    bits = 32 if case == "plain" else 16
    torch.manual_seed(0)
    # ReLU would give rows of zero gradients, which ina does not send and Gloo does.
    network = nn.Sequential(
        *(nn.Sequential(nn.Linear(width, width), nn.Tanh()) for _ in range(layers))
    )
    options = ina_torch.Options(16 if case == "precision" else 0)
    group = dist.new_group(pg_options=options) if backend == "ina" else None
    model: Any = DistributedDataParallel(network, process_group=group)
    if case == "hook":
        model.register_comm_hook(group, fp16_compress_hook)
    dist.barrier()
    before = sent_bytes()
    steps_ms = time_steps(model, steps, width, communicate=True)
    return {
        "backend": backend,
        "case": case,
        "bits": bits,
        "pytorch": torch.__version__,
        "parameters": sum(each.numel() for each in network.parameters()),
        "steps_ms": steps_ms,
        "sent_bytes": (sent_bytes() - before) // (WARM_UP + steps),
        "gradient_error": check(model, width, bits),
        "compute_ms": time_steps(model, steps, width, communicate=False),
        "counters": ina_torch.counters(group) if group else None,
    }


def main(backend: str, congestion: str, *numbers: str) -> None:
    torch.set_num_threads(1)
    # These settings affect only the lab host's namespace.
    Path("/proc/sys/net/ipv4/tcp_slow_start_after_idle").write_text("0")
    Path("/proc/sys/net/ipv4/tcp_congestion_control").write_text(congestion)
    dist.init_process_group(backend)
    for case in CASES[backend]:
        result = measure(backend, case, *map(int, numbers))
        if dist.get_rank() == 0:
            print(json.dumps(result))
    dist.barrier()


if __name__ == "__main__":
    main(*sys.argv[1:])
