# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The hook, and CUDA tensors on the backend. Ranks share GPUs, except under NCCL."""

import os

import torch
import torch.distributed as dist
from harness import RANKS, RELEASE, case, main, same
from models import check_steps, hooked, in_buckets, network
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import fp16_compress_hook

import ina_torch


def count_gpus():
    """Asks in a child: ranks are forked, and cannot use CUDA if this process has."""
    child = os.fork()
    if not child:
        os._exit(torch.cuda.device_count())
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


GPUS = count_gpus()


def gpus(count):
    return None if count <= GPUS else f"needs {count} GPU(s), and PyTorch sees {GPUS}"


def take_gpu(me):
    """From the last, so that few ranks have GPU 0."""
    device = torch.device("cuda", (GPUS - 1 - me.rank) % GPUS)
    torch.cuda.set_device(device)
    return device


def check_only_context(device):
    contexts = [index for index in range(GPUS) if torch._C._cuda_hasPrimaryContext(index)]
    assert contexts == [device.index], f"on {device}, but with contexts on GPUs {contexts}"


@case(skip=gpus(1))
def collectives_on_a_side_stream(me):
    device, shape = take_gpu(me), (me.size, 100_000)
    ranks = torch.arange(float(me.size))[:, None].expand(shape)
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(shape[::-1], device=device).t()
        torch.cuda._sleep(100_000_000)  # The values are not there yet when the call begins.
        dist.all_reduce(tensor.add_(me.rank))
        same(tensor.cpu(), ranks.sum(0).expand(shape))
        dist.all_gather_into_tensor(tensor, torch.full_like(tensor[:1], me.rank))
        same(tensor.cpu(), ranks)
        output = torch.empty_like(tensor)
        dist.all_to_all_single(output, tensor)
        same(output.cpu(), torch.full(shape, float(me.rank)))
    check_only_context(device)


@case(skip=gpus(1))
def training_on_the_backend(me):
    device = take_gpu(me)
    check_steps(me, in_buckets(network().to(device)), device)
    model = in_buckets(network().to(device))
    model.register_comm_hook(None, fp16_compress_hook)
    check_steps(me, model, device, tolerance=1e-4)
    check_only_context(device)


@case(backend="gloo", skip=gpus(1))
def hook_over_gloo(me):
    device = take_gpu(me)
    check_steps(me, hooked(me, device), device)


@case(backend=None, skip=gpus(RANKS))
def hook_over_nccl(me):
    device = take_gpu(me)
    me.join("nccl")
    check_steps(me, hooked(me, device), device)
    check_only_context(device)
    dist.destroy_process_group()


@case(ranks=2, backend=None, skip="needs PyTorch 2" if RELEASE < (2, 1) else gpus(2))
def nccl_takes_the_gpus_and_ina_the_cpu(me):
    device = take_gpu(me)
    me.join("cpu:ina,cuda:nccl")
    for where in (device, "cpu"):
        before = ina_torch.counters()["messages"]
        check_steps(me, in_buckets(network().to(where)), where)
        assert (ina_torch.counters()["messages"] > before) == (where == "cpu")
    dist.destroy_process_group()


main()
