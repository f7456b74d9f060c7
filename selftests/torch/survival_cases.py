# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Groups whose members change."""

import itertools
import math
import os
import signal
from unittest import mock

import torch
import torch.distributed as dist
from harness import FOREVER, case, main, needs, raises, same

import ina_torch
from ina_torch import _gloo


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def shared_store(me):
    """Rank 0 keeps the server. Returns it, and its address."""
    store = None
    if me.rank == 0:
        store = dist.TCPStore("127.0.0.1", 0, is_master=True, wait_for_workers=False)
        (me.folder / "port").write_text(str(store.port))
        me.announce("store")
    me.await_event("store")
    return store, f"127.0.0.1:{(me.folder / 'port').read_text()}"


def shrink_after_death(dead):
    with raises(ina_torch.Error, rf"rank {dead}\b"):
        dist.barrier()
    return ina_torch.shrink()


def check_world(me, members):
    """Tries ina, Gloo and the store."""
    assert (dist.get_rank(), dist.get_world_size()) == (members.index(me.rank), len(members))
    assert dist.get_backend() == "ina"
    for group in (None, dist.new_group(), dist.new_group(backend="gloo")):
        for op, combine in ((dist.ReduceOp.SUM, sum), (dist.ReduceOp.PRODUCT, math.prod)):
            tensor = torch.full((3000,), me.rank + 2)
            dist.all_reduce(tensor, op, group)
            same(tensor, torch.full((3000,), combine(rank + 2 for rank in members)))
    me.wait_for_all(f"checked {members}", members)


@case(ranks=4, backend=None, killed=[0, 1])
def survivors_go_on_without_rank_0_and_its_store(me):
    _server, address = shared_store(me)
    store = dist.TCPStore("127.0.0.1", int(address.split(":")[1]))
    me.join(store=store, timeout=FOREVER, pg_options=ina_torch.Options(precision=16))
    members = [0, 1, 2, 3]
    check_world(me, members)
    for _ in range(2):
        if me.rank == members.pop(0):
            die()
        old = dist.group.WORLD
        assert shrink_after_death(0) == members
        check_world(me, members)
        with raises(ina_torch.Error, "destroyed"):
            old.barrier()
    tensor = torch.full((3000,), 1 + 2**-12)
    dist.all_reduce(tensor)
    same(tensor, torch.full((3000,), 2.0))
    assert dist.group.WORLD.collectives.timeout == FOREVER
    dist.destroy_process_group()


@case(ranks=4, backend=None, killed=[0, 2])
def another_rank_dies_while_the_survivors_connect(me):
    os.environ["INA_SHM"] = "off"
    me.join(timeout=FOREVER)
    me.wait_for_all("joined")
    if me.rank == 2:
        die()
    if me.rank == 0:
        _gloo._create = lambda *_: die()
    assert shrink_after_death(2) == [1, 3]
    check_world(me, [1, 3])
    dist.destroy_process_group()


@case(ranks=4, backend=None, killed=[3])
def shrinking_wakes_survivors_that_wait_elsewhere(me):
    me.join(timeout=FOREVER)
    pair = dist.new_group([0, 1], FOREVER)
    me.wait_for_all("joined")
    if me.rank == 0:
        shrink_after_death(3)
    elif me.rank == 3:
        die()
    else:
        with raises(RuntimeError, ""):
            dist.barrier(pair) if me.rank == 1 else dist.recv(torch.ones(1), 0)
        ina_torch.shrink()
    check_world(me, [0, 1, 2])
    dist.destroy_process_group()


@case(ranks=1, backend="gloo")
def other_backends_cannot_shrink(me):
    with raises(ValueError, 'needs a default group of the backend "ina"'):
        ina_torch.shrink()


@case(ranks=4, backend=None, killed=[0], skip=needs("sklearn"))
def the_example_trains_on_through_a_kill(me):
    """Rank 0 dies at step 40, and the sum of step 39 does not reach rank 1."""
    import train_survivors

    def train(**arguments):
        accuracy, digest = train_survivors.train(10, **arguments)
        digests = [None] * dist.get_world_size()
        dist.all_gather_object(digests, digest)
        assert len(set(digests)) == 1
        return accuracy, list(evaluate.call_args.args[0].parameters())

    def step(optimizer):
        number = next(numbers)
        if number == 39 and me.rank == 1:
            for rank in (0, 2, 3):
                me.await_event(f"step 39 {rank}")
            raise RuntimeError("the sum did not arrive")
        plain_step(optimizer)
        me.announce(f"step {number} {me.rank}")

    me.join(timeout=FOREVER)
    evaluate = train_survivors.evaluate = mock.Mock(wraps=train_survivors.evaluate)
    whole, whole_weights = train()
    numbers, plain_step = itertools.count(), torch.optim.SGD.step
    torch.optim.SGD.step = step
    shrunk, shrunk_weights = train(die_at=40 if me.rank == 0 else None)
    assert dist.get_world_size() == 3
    assert whole > 0.95 and abs(shrunk - whole) <= 0.01
    # A step that was skipped or made twice would show here.
    torch.testing.assert_close(shrunk_weights, whole_weights, rtol=0, atol=1e-4)
    if me.rank == 1:
        me.note(f"accuracy: {whole:.2%} with no kill, {shrunk:.2%} with one")
    dist.destroy_process_group()


@case(ranks=3, backend=None, killed=[1], skip=needs("torchft"))
def torchft_replicas_leave_and_join(me):
    from ina_torch.torchft import ProcessGroupIna

    def mean():
        tensor = torch.full((3000,), 6.0 * me.rank)
        return group.allreduce([tensor], dist.ReduceOp.AVG).get_future().wait()[0]

    def quorum(*members):
        if me.rank in members:
            group.configure(f"{address}/torchft", "replica", members.index(me.rank), len(members))
            same(mean(), torch.full((3000,), 6.0 * sum(members) / len(members)))
        me.wait_for_all(f"quorum {members}", members)

    _server, address = shared_store(me)
    group = ProcessGroupIna()
    group.set_timeout(FOREVER)
    quorum(0, 1)
    quorum(2, 0, 1)
    assert group.size() == 3 and group.parent.collectives.timeout == FOREVER
    if me.rank == 1:
        die()
    with raises(RuntimeError, r"rank 2\b"):
        mean()
    quorum(0, 2)
    if me.rank == 2:
        group.abort()
    else:
        with raises(RuntimeError, "abort"):
            mean()
    quorum(0)
    group.shutdown()


main()
