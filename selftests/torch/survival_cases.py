# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Groups whose members change."""

import os
import signal

import torch
import torch.distributed as dist
from harness import FOREVER, case, main, needs, raises, same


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


@case(ranks=3, backend=None, killed=1, skip=needs("torchft"))
def torchft_replicas_leave_and_join(me):
    from ina_torch.torchft import ProcessGroupIna

    def mean():
        tensor = torch.full((3000,), 6.0 * me.rank)
        return group.allreduce([tensor], dist.ReduceOp.AVG).get_future().wait()[0]

    def quorum(*members):
        if me.rank in members:
            group.configure(f"{address}/torchft", "replica", members.index(me.rank), len(members))
            same(mean(), torch.full((3000,), 6.0 * sum(members) / len(members)))
        me.meet(f"quorum {members}", members)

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
