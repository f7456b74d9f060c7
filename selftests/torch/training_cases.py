# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Training on CPUs: DistributedDataParallel, its hooks and FSDP."""

import copy
import math
import os
import signal
import threading
from unittest import mock

import torch
import torch.distributed as dist
from harness import RANKS, RELEASE, case, main, raises, same
from models import LAYERS, WIDTH, batch, check_steps, gradients, hooked, in_buckets, network
from torch import nn
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import fp16_compress_hook
from torch.distributed.algorithms.ddp_comm_hooks.powerSGD_hook import PowerSGDState, powerSGD_hook
from torch.nn.parallel import DistributedDataParallel

import ina_torch
from ina_torch import _cuda
from ina_torch._comm import Comm
from ina_torch._libina import Kind


def record_sums():
    """Returns a list that gets the priority and count of each allreduce given to libina."""
    sums, start = [], Comm.start

    def recording(comm, collective, *rest):
        if collective.kind == Kind.ALLREDUCE:
            sums.append((collective.priority, collective.count))
        return start(comm, collective, *rest)

    Comm.start = recording
    return sums


def check_priorities_rise(me, model, sums):
    sums.clear()
    model(batch(me.rank, 0)).sum().backward()
    priorities = [priority for priority, _ in sums]
    assert len(priorities) > 1 and priorities == list(range(129 - len(priorities), 129)), sums


def check_backward_goes_on(me, model):
    """The other ranks begin only when rank 0 has come to its first layer."""
    if me.rank == 0:
        model.module[0][0].weight.register_hook(lambda _: me.announce("first layer"))
    loss = model(batch(me.rank, 0)).sum()
    if me.rank:
        me.await_event("first layer")
    loss.backward()


@case()
def gradients_are_averaged(me):
    check_steps(me, in_buckets(network()))
    check_steps(me, in_buckets(network(), gradient_as_bucket_view=True, static_graph=True))


@case()
def first_layers_get_the_highest_priority(me):
    model, sums = in_buckets(network()), record_sums()
    check_steps(me, model)
    check_priorities_rise(me, model, sums)
    dist.all_reduce(torch.ones(1))
    assert sums[-1] == (0, 1)


@case()
def communication_overlaps_the_backward_pass(me):
    model, sums = in_buckets(network()), record_sums()
    check_steps(me, model)
    sums.clear()
    begun = []
    model.module[0][0].weight.register_hook(lambda _: begun.append(len(sums)))
    check_backward_goes_on(me, model)
    assert begun[0] > 0


class Branches(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = network()

    def forward(self, inputs):
        """The data pick a layer, and never the last."""
        return self.layers[int(inputs[0, 0].abs() * 100) % (LAYERS - 1)](inputs)


@case()
def unused_parameters(me):
    model = in_buckets(Branches(), find_unused_parameters=True)
    check_steps(me, model)
    assert gradients(model)[-1] is None


def bytes_of_a_step(me, model):
    before = ina_torch.counters()["bytes"]
    model(batch(me.rank, 0)).sum().backward()
    return ina_torch.counters()["bytes"] - before


@case(backend=None)
def float16_hooks_halve_the_bytes(me):
    os.environ["INA_SHM"] = "off"
    me.join()
    plain, in_python, built_in = (in_buckets(network()) for _ in range(3))
    in_python.register_comm_hook(None, fp16_compress_hook)
    built_in._register_builtin_comm_hook(dist.BuiltinCommHookType.FP16_COMPRESS)
    for model, size in ((plain, 4), (in_python, 2), (built_in, 2)):
        check_steps(me, model, tolerance=1e-4)
        sent = bytes_of_a_step(me, model)
        assert sent == size * LAYERS * (WIDTH + 1) * WIDTH, sent
    check_backward_goes_on(me, built_in)
    dist.destroy_process_group()


@case()
def power_sgd_keeps_its_buckets_apart(me):
    """It begins collectives in callbacks. The right result is Gloo's, a bucket at a time."""

    def in_turn(state, bucket):
        future = powerSGD_hook(state, bucket)
        future.wait()
        return future

    results = []
    for backend, hook in (("ina", powerSGD_hook), ("gloo", in_turn)):
        group = dist.new_group(backend=backend)
        model = in_buckets(network(), process_group=group)
        model.register_comm_hook(PowerSGDState(group, start_powerSGD_iter=2), hook)
        for step in range(6):
            model.zero_grad()
            model(batch(me.rank, step)).square().mean().backward()
        results.append(gradients(model))
    torch.testing.assert_close(*results, rtol=0, atol=1e-6)


@case()
def uneven_inputs(me):
    model = DistributedDataParallel(nn.Sequential(network(), nn.BatchNorm1d(WIDTH)))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    with model.join(divide_by_initial_world_size=False):
        for step in range(1 + me.rank):
            model(batch(me.rank, step)).square().sum().backward()
            optimizer.step()
    weights = [None] * me.size
    dist.all_gather_object(weights, [each.data for each in model.parameters()])
    same(weights[0], weights[-1])


def check_overflow(me, model, step):
    """`step` runs the backward pass of a loss and the optimizer's step."""
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for overflow in (True, False):
        before = copy.deepcopy(model.state_dict())
        optimizer.zero_grad()
        loss = model(batch(me.rank, 0)).square().mean()
        if overflow and me.rank == 1:
            loss = loss + model.module[0][0].bias[3] * math.inf
        step(loss, optimizer)
        assert all(before[key].equal(now) for key, now in model.state_dict().items()) == overflow


@case()
def an_inf_on_one_rank_reaches_all(me):
    def step(loss, optimizer):
        loss.backward()
        found = sum(int((~each.isfinite()).sum()) for each in gradients(model))
        if found:
            assert found == 1 and model.module[0][0].bias.grad[3] == math.inf
        else:
            optimizer.step()

    for bits in (32, 16):
        model = in_buckets(
            network(), process_group=dist.new_group(pg_options=ina_torch.Options(bits))
        )
        check_overflow(me, model, step)


def cpu_scaler():
    if RELEASE >= (2, 3):
        return torch.amp.GradScaler("cpu", init_scale=1024.0)

    # Before 2.3 the scaler's logic is the same, but its two kernels are CUDA's alone.
    def unscale(tensors, found, inverse):
        for tensor in tensors:
            found.masked_fill_(~tensor.isfinite().all(), 1)
            tensor.mul_(inverse)

    def update(scale, tracker, found, growth, backoff, interval):
        return scale.mul_(backoff if found else 1)

    torch._amp_foreach_non_finite_check_and_unscale_ = unscale
    torch._amp_update_scale_ = update
    torch.cuda.amp.grad_scaler.amp_definitely_not_available = lambda: False
    torch.Tensor.is_cuda = property(lambda _: True)
    return torch.cuda.amp.GradScaler(init_scale=1024.0)


@case()
def a_gradient_scaler_skips_the_step_everywhere(me):
    def step(loss, optimizer):
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()

    model = in_buckets(network())
    scaler = cpu_scaler()
    check_overflow(me, model, step)
    assert scaler.get_scale() == 512


@case()
def data_loader_workers_fork(me):
    model = in_buckets(network())
    loader = torch.utils.data.DataLoader(
        batch(me.rank, 0), batch_size=4, num_workers=2, multiprocessing_context="fork"
    )
    for epoch in range(2):
        # Rank 0's workers come and go, with their SIGCHLD, during a collective.
        if me.rank:
            me.await_event(f"loaded {epoch}")
        tensor = torch.ones(5000)
        work = dist.all_reduce(tensor, async_op=True)
        assert len(list(loader)) == 2
        me.announce(f"loaded {epoch}")
        work.wait()
        same(tensor, torch.full((5000,), float(me.size)))
        for inputs in loader:
            model(inputs).sum().backward()
    check_steps(me, model)


@case(skip="FSDP runs on CPUs since PyTorch 2.6" if RELEASE < (2, 6) else None)
def fully_sharded(me):
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard

    model, alone = network(), network()
    mesh = init_device_mesh("cpu", (me.size,))
    assert dist.get_backend(mesh.get_group()) == "ina"
    for module in (*model, model):
        fully_shard(module, mesh=mesh)
    model(batch(me.rank, 0)).square().mean().backward()
    for rank in range(me.size):
        (alone(batch(rank, 0)).square().mean() / me.size).backward()
    whole = [each.grad.full_tensor() for each in model.parameters()]
    torch.testing.assert_close(whole, gradients(alone), rtol=0, atol=1e-6)


@case(ranks=4, skip="needs the divide factor of PyTorch 2.9" if RELEASE < (2, 9) else None)
def sharded_and_replicated_with_a_divide_factor(me):
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard

    model, alone = network(), network()
    fully_shard(model, mesh=init_device_mesh("cpu", (2, 2), mesh_dim_names=("copies", "shards")))
    model.set_gradient_divide_factor(8)
    model(batch(me.rank, 0)).square().mean().backward()
    for rank in range(me.size):
        (alone(batch(rank, 0)).square().mean() / 8).backward()
    whole = [each.grad.full_tensor() for each in model.parameters()]
    torch.testing.assert_close(whole, gradients(alone), rtol=0, atol=1e-6)


@case(backend="gloo")
def hook_sends_one_contribution_a_host(me):
    model, sums = hooked(me), record_sums()
    check_steps(me, model)
    if me.rank == 1 and me.size > 2:
        assert not sums
        model(batch(me.rank, 0)).sum().backward()
    else:
        assert sum(count for _, count in sums) == 3 * LAYERS * (WIDTH + 1) * WIDTH
        check_priorities_rise(me, model, sums)


@case(backend="gloo")
def hook_lets_the_backward_pass_go_on(me):
    model = hooked(me, precision=16)
    check_steps(me, model, tolerance=1e-4)
    check_backward_goes_on(me, model)


@case(backend="gloo")
def hook_on_one_host(me):
    model = in_buckets(Branches(), find_unused_parameters=True)
    with raises(TypeError, "needs a DistributedDataParallel"):
        ina_torch.register_hook(model.module)
    ina_torch.register_hook(model)
    check_steps(me, model)


@case(backend="gloo", skip="needs the device_id of PyTorch 2.6" if RELEASE < (2, 6) else None)
def hook_in_a_job_bound_to_a_device(me):
    device = dist.group.WORLD.bound_device_id = torch.device("cuda", 0)
    model = in_buckets(network())
    # As NCCL's would, this must involve every rank or none.
    dist.distributed_c10d._get_split_source = lambda group: os._exit(1)
    ina_torch.register_hook(model, host=str(me.rank))
    assert dist.group.WORLD.bound_device_id == device
    dist.group.WORLD.bound_device_id = None
    check_steps(me, model)


@case(backend="gloo")
def threads_set_their_gpu_before_they_use_cuda(me):
    """With a stand-in for CUDA, by which all tensors are on GPU 5."""
    gpu, thread, used = torch.device("cuda", 5), threading.local(), set()

    def use(*_):
        used.add((threading.current_thread().name.split("_")[0], getattr(thread, "gpu", None)))
        return mock.MagicMock(**{"__exit__.return_value": False})

    _cuda.devices_of = lambda tensors: [gpu] if list(tensors) else []
    torch.futures.Future.__init__ = lambda future, devices: torch._C.Future.__init__(future, [])
    torch.cuda.set_device = lambda device: setattr(thread, "gpu", device)
    torch.cuda.Stream = torch.cuda.stream = torch.cuda.current_stream = use
    torch.cuda.set_device(gpu)
    check_steps(me, hooked(me))

    group = dist.new_group(backend="ina")
    if me.rank:
        me.await_event("chained")
    called = dist.all_reduce(torch.ones(1), group=group, async_op=True).get_future().then(use)
    me.announce("chained")
    called.wait()
    assert all(device == gpu for _, device in used), used
    assert me.rank or {"ina", "ina-future", "ina-hook"} <= {name for name, _ in used}, used


@case(backend="gloo", killed=[RANKS - 1])
def hook_names_a_killed_leader(me):
    model = hooked(me)
    check_steps(me, model)
    me.wait_for_all("trained")
    if me.rank == me.size - 1:
        os.kill(os.getpid(), signal.SIGKILL)
    with raises(RuntimeError, rf"are \[0, {me.size - 1}\].*rank 1\b"):
        model(batch(me.rank, 0)).sum().backward()
    me.wait_for_all("failed", range(me.size - 1))
    os._exit(0)


main()
