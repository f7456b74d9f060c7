# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Groups that are made again, fail or are inherited."""

import errno
import os
import signal
import threading
from datetime import timedelta

import torch
import torch.distributed as dist
from harness import RANKS, RELEASE, case, main, raises, same
from torch.nn.parallel import DistributedDataParallel

import ina_torch

SHORT = timedelta(seconds=10)


def check_sum(size, group=None):
    tensor = torch.ones(3000)
    dist.all_reduce(tensor, group=group)
    same(tensor, torch.full((3000,), float(size)))


@case(ranks=1)
def one_rank(me):
    assert dist.get_backend() == "ina"
    check_sum(1)


@case()
def subgroups(me):
    for ranks in ([0, me.size - 1], [0, me.size - 1], [1]):
        group = dist.new_group(ranks)
        if me.rank in ranks:
            check_sum(len(ranks), group)
            tensor = torch.tensor(me.rank)
            dist.broadcast(tensor, ranks[-1], group)
            assert tensor == ranks[-1]
            dist.destroy_process_group(group)
    check_sum(me.size)


@case(backend="gloo")
def beside_another_backend(me):
    check_sum(me.size, dist.new_group(backend="ina"))
    with raises(ValueError, "needs a group of the backend"):
        ina_torch.counters()


@case(skip="needs the device_id of PyTorch 2.6" if RELEASE < (2, 6) else None)
def bound_to_a_device(me):
    group = dist.new_group(device_id=torch.device("cuda", 0))
    check_sum(me.size, group)
    objects = [me.rank]
    dist.broadcast_object_list(objects, group=group)
    assert objects == [0]


@case(backend=None)
def made_again_on_the_same_store(me):
    threads = threading.active_count()
    for attempt in range(3):
        # Each rank in turn comes first, and finds only the others' old keys.
        if me.rank != attempt % me.size:
            me.await_event(f"attempt {attempt}")
        me.announce(f"attempt {attempt}")
        me.join()
        check_sum(me.size)
        check_sum(me.size, dist.new_group())
        dist.destroy_process_group()
        assert threading.active_count() == threads


@case(backend=None)
def destroying_waits_for_collectives(me):
    me.join()
    if me.rank:
        me.await_event("begun")
    tensor = torch.ones(100_000)
    dist.all_reduce(tensor, async_op=True)
    me.announce("begun")
    dist.destroy_process_group()
    same(tensor, torch.full((100_000,), float(me.size)))


@case()
def a_child_cannot_use_or_harm_the_group(me):
    child = os.fork()
    if not child:
        with raises(ina_torch.Error, "child of fork"):
            check_sum(me.size)
        dist.destroy_process_group()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
    check_sum(me.size)
    tensor = torch.tensor(2)
    dist.all_reduce(tensor, dist.ReduceOp.PRODUCT)
    assert tensor == 2**me.size


@case()
def a_signal_interrupts_the_wait_alone(me):
    tensor = torch.ones(1)
    if me.rank:
        me.await_event("interrupted")
    work = dist.all_reduce(tensor, async_op=True)
    if me.rank == 0:
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with raises(KeyboardInterrupt, ""):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            work.wait()
        with raises(ina_torch.Error, "still running"):
            work.wait(timedelta(milliseconds=10))
        me.announce("interrupted")
    work.wait()
    assert tensor == me.size


@case(backend=None)
def ranks_that_disagree_get_an_error(me):
    me.join()
    work = dist.all_reduce(torch.ones(2000 + (me.rank == 1)), async_op=True)
    for wait in (work.wait, work.get_future().wait):
        with raises(RuntimeError, "(?=.*2000)(?=.*2001)"):
            wait()
    assert work.exception().errno == errno.EBADMSG
    dist.destroy_process_group()


@case(backend=None)
def abort_fails_all_ranks(me):
    me.join()
    if me.rank == 1:
        dist.group.WORLD.abort()
    with raises(ina_torch.Error, "abort"):
        dist.barrier()
    dist.destroy_process_group()


@case(ranks=2, backend=None)
def a_rank_that_never_joins_is_named(me):
    # On separate stores, each is the only one.
    store = dist.FileStore(str(me.folder / f"store{me.rank}"), -1)
    with raises(ina_torch.Error, f"rank {1 - me.rank} did not join"):
        me.join(store=store, timeout=timedelta(seconds=1))


@case(ranks=1, backend=None)
def bad_settings_are_explained(me):
    library, os.environ["INA_LIBRARY"] = os.environ["INA_LIBRARY"], "/nonexistent/libina.so"
    with raises(ina_torch.Error, "cannot load libina.*/nonexistent/libina.so"):
        me.join()
    os.environ.update(INA_LIBRARY=library, INA_PRECISION="12")
    with raises(ina_torch.Error, "INA_PRECISION"):
        me.join()
    with raises(TypeError, "ina_torch.Options"):
        me.join(pg_options=16)


@case(backend=None, killed=RANKS - 1)
def a_killed_rank_is_named(me):
    # Over the network only the time-out tells. The default group's outlasts the case.
    os.environ["INA_SHM"] = "off"
    me.join(timeout=timedelta(hours=1))
    groups = [dist.new_group(timeout=SHORT) for _ in range(2)]
    model = DistributedDataParallel(torch.nn.Linear(50, 50), process_group=groups[0])
    for _ in range(2):
        model(torch.ones(50)).sum().backward()
    me.meet("trained")
    if me.rank == me.size - 1:
        os.kill(os.getpid(), signal.SIGKILL)
    work = dist.barrier(groups[1], async_op=True)
    named = rf"ranks? [\d, ]*{me.size - 1}\b"
    with raises(RuntimeError, named):
        model(torch.ones(50)).sum().backward()
    with raises(ina_torch.Error, named):
        work.wait()


main()
