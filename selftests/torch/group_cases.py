# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Groups that are made again, fail or are inherited."""

import errno
import itertools
import os
import signal
import threading
import time
from datetime import timedelta

import torch
import torch.distributed as dist
from harness import FOREVER, RANKS, RELEASE, TIMEOUT, case, main, raises, same
from torch.nn.parallel import DistributedDataParallel

import ina_torch
from ina_torch import _gloo
from ina_torch._store import Rendezvous

BRIEF = timedelta(milliseconds=100)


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


@case(backend=None, skip="needs the backend strings of PyTorch 2" if RELEASE < (2, 1) else None)
def a_backend_for_each_device(me):
    """Where ina has the GPUs, tensors on the CPU take the way that NCCL's would."""
    strings = ("cpu:ina,cuda:nccl", "cpu:ina,cuda:gloo", "cpu:gloo,cuda:ina", "cuda:ina,cpu:gloo")
    threads = threading.active_count()
    for number, backend in enumerate(strings):
        me.join(backend, store=dist.FileStore(str(me.folder / f"store{number}"), -1))
        for group in (dist.group.WORLD, dist.new_group(timeout=TIMEOUT)):
            before = ina_torch.counters(group)["messages"]
            check_sum(me.size, group)
            DistributedDataParallel(torch.nn.Linear(2, 2), process_group=group)(
                torch.ones(2)
            ).sum().backward()
            dist.barrier(group)
            assert (ina_torch.counters(group)["messages"] > before) == ("cpu:ina" in backend)
        if "gloo" in backend:
            with raises(ValueError, "alone"):
                ina_torch.shrink()
        dist.destroy_process_group()
        assert threading.active_count() == threads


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


@case(ranks=2, backend=None)
def a_group_needs_no_key_and_stores_none(me):
    """As on hosts with different homes."""
    home = me.folder / f"home{me.rank}"
    home.mkdir()
    os.environ.update(HOME=str(home), INA_SHM="off")
    if me.rank == 0:
        os.environ["INA_KEY"] = "a key of the user's"
    me.join()
    check_sum(me.size)
    assert b"a key of the user's" not in (me.folder / "store").read_bytes()
    assert not any(home.iterdir())
    dist.destroy_process_group()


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
    me.wait_for_all("joined")
    if me.rank == 1:
        dist.group.WORLD.abort()
    with raises(ina_torch.Error, "abort"):
        dist.barrier()
    dist.destroy_process_group()


@case(ranks=2, backend=None)
def abort_ends_running_calls_and_the_group_can_be_made_again(me):
    """Rank 1 neither calls nor leaves until rank 0 is rid of the group."""
    me.join(timeout=FOREVER)
    me.wait_for_all("joined")
    if me.rank == 0:
        works = [
            dist.all_reduce(torch.ones(1), dist.ReduceOp.PRODUCT, async_op=True),
            dist.all_reduce(torch.ones(1), async_op=True),
            dist.irecv(torch.ones(1), 1),
        ]
        threading.Thread(target=dist.group.WORLD.abort).start()
        for work in works:
            with raises(RuntimeError, ""):
                work.wait()
        with raises(ina_torch.Error, "aborted"):
            dist.send(torch.ones(1), 1)
    else:
        me.await_event("destroyed")
    getattr(dist.distributed_c10d, "_abort_process_group", dist.destroy_process_group)()
    me.announce("destroyed")
    me.join()
    check_sum(me.size)
    dist.destroy_process_group()


@case(ranks=2, backend=None)
def the_time_out_can_be_shortened(me):
    """Rank 1 makes no call."""
    me.join(timeout=FOREVER)
    other = dist.new_group(timeout=FOREVER)
    me.wait_for_all("joined")
    with raises(ValueError, "more than 0"):
        other.set_timeout(timedelta(0))
    other.set_timeout(BRIEF)
    getattr(dist, "set_timeout", dist.group.WORLD.set_timeout)(BRIEF)
    if me.rank == 0:
        with raises(RuntimeError, "Timed out"):
            dist.recv(torch.ones(1), 1)
        with raises(ina_torch.Error, r" Timed out .*rank 1\b"):
            dist.all_reduce(torch.ones(1))
        if RELEASE >= (2, 2):
            with raises(RuntimeError, "Timed out"):
                dist.all_reduce(torch.ones(1), dist.ReduceOp.PRODUCT, other)
    me.wait_for_all("timed out")


@case(ranks=2, backend=None)
def the_time_out_can_be_lengthened(me):
    me.join(timeout=FOREVER)
    me.wait_for_all("joined")
    dist.group.WORLD.set_timeout(BRIEF)
    dist.group.WORLD.set_timeout(FOREVER)
    if me.rank:
        time.sleep(5 * BRIEF.total_seconds())
    check_sum(me.size)


@case(ranks=2)
def options_hold_a_time_out(me):
    options = ina_torch.Options()
    options._timeout = FOREVER
    groups = {FOREVER: dist.new_group(pg_options=options)}
    groups[TIMEOUT] = dist.new_group(pg_options=options, timeout=TIMEOUT)
    assert all(group.collectives.timeout == timeout for timeout, group in groups.items())


@case(ranks=2, skip="needs the backend_override of PyTorch 2.9" if RELEASE < (2, 9) else None)
def a_device_mesh_takes_options(me):
    from torch.distributed.device_mesh import init_device_mesh

    for options in (ina_torch.Options(16), ina_torch.Options(_timeout=FOREVER)):
        group = init_device_mesh("cpu", (2,), backend_override={0: ("ina", options)}).get_group()
        check_sum(me.size, group)
    assert group.collectives.timeout == FOREVER


def die_in_exchange(number):
    gather, calls = Rendezvous.gather, itertools.count(1)

    def dying(rendezvous, mine):
        if next(calls) == number:
            os.kill(os.getpid(), signal.SIGKILL)
        return gather(rendezvous, mine)

    Rendezvous.gather = dying


@case(backend=None)
def a_rank_that_restarts_while_the_group_forms_is_let_in(me):
    """Ranks 0 and 1 each die twice, at different stages, before they join."""
    for exchange in (1, 2) if me.rank < 2 else ():
        child = os.fork()
        if not child:
            die_in_exchange(exchange)
            me.join()
            os._exit(1)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
    me.join()
    check_sum(me.size)
    dist.destroy_process_group()


@case(ranks=2, backend=None, killed=[1])
def a_rank_that_dies_while_gloo_connects_is_named(me):
    if me.rank == 1:
        _gloo._create = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    with raises(ina_torch.Error, r"rank 1\b"):
        me.join(timeout=FOREVER)


@case(ranks=2, backend=None)
def a_rank_that_cannot_connect_gloo_is_named(me):
    if me.rank == 1:
        os.environ["GLOO_SOCKET_IFNAME"] = "missing0"
    with raises(ina_torch.Error, "rank 1 could not connect Gloo" + ".*missing0" * me.rank):
        me.join(timeout=FOREVER)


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


@case(backend=None, killed=[RANKS - 1])
def a_killed_rank_is_named(me):
    os.environ["INA_SHM"] = "off"
    me.join(timeout=FOREVER)
    groups = [dist.new_group(timeout=FOREVER) for _ in range(2)]
    model = DistributedDataParallel(torch.nn.Linear(50, 50), process_group=groups[0])
    for _ in range(2):
        model(torch.ones(50)).sum().backward()
    me.wait_for_all("trained")
    if me.rank == me.size - 1:
        os.kill(os.getpid(), signal.SIGKILL)
    work = dist.barrier(groups[1], async_op=True)
    named = rf"ranks? [\d, ]*{me.size - 1}\b"
    with raises(RuntimeError, named):
        model(torch.ones(50)).sum().backward()
    with raises(ina_torch.Error, named):
        work.wait()


main()
