# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Each rank can make every rank's input, and so knows the right result."""

import functools
import math

import torch
import torch.distributed as dist
from harness import RELEASE, case, main, raises, same
from torch.distributed import ReduceOp

import ina_torch

FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
INTEGERS = (torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64)
ALL_TYPES = (*FLOATS, *INTEGERS, torch.bool, torch.complex64)
NOT_IN_1 = "needs PyTorch 2" if RELEASE < (2, 1) else None


def values(rank, shape, dtype=torch.float32):
    """Small whole numbers, whose sums every type holds exactly."""
    seed = torch.Generator().manual_seed(rank)
    return torch.randint(0, 2 if dtype == torch.bool else 20, shape, generator=seed).to(dtype)


def total(me, shape, dtype=torch.float32, combine=torch.add):
    return functools.reduce(combine, (values(rank, shape, dtype) for rank in range(me.size)))


def scattered(tensor):
    """The same values, in memory with gaps and another order of dimensions."""
    return (
        torch.zeros(2 * tensor.shape[1], tensor.shape[0], dtype=tensor.dtype)[::2].t().copy_(tensor)
    )


@case()
def allreduce_of_every_type(me):
    ops = {ReduceOp.SUM: torch.add, ReduceOp.MIN: torch.minimum, ReduceOp.MAX: torch.maximum}
    for dtype in ALL_TYPES:
        for op, combine in ops.items():
            if dtype.is_complex and op != ReduceOp.SUM:
                continue
            for shape in ((), (3, 700)):
                tensor = values(me.rank, shape, dtype)
                dist.all_reduce(tensor, op)
                same(tensor, total(me, shape, dtype, combine))


@case()
def mean_and_wrapping(me):
    tensor = values(me.rank, (999,)) * me.size
    dist.all_reduce(tensor, ReduceOp.AVG)
    same(tensor, total(me, (999,)))
    tensor = torch.full((5,), 200, dtype=torch.uint8)
    dist.all_reduce(tensor)
    same(tensor, torch.full((5,), 200 * me.size % 256, dtype=torch.uint8))


@case()
def floats_of_any_scale_are_added_in_rank_order(me):
    def spread(rank, dtype):
        reach = 6 if dtype == torch.float16 else 50
        noise = torch.randn(9001, generator=torch.Generator().manual_seed(rank))
        return (noise * 2.0 ** (torch.arange(9001) % 2 * 2 * reach - reach)).to(dtype)

    for dtype in FLOATS:
        adder = torch.float64 if dtype == torch.float64 else torch.float32
        want = functools.reduce(torch.add, (spread(r, dtype).to(adder) for r in range(me.size)))
        for op, divisor in ((ReduceOp.SUM, 1), (ReduceOp.AVG, me.size)):
            tensor = spread(me.rank, dtype)
            dist.all_reduce(tensor, op)
            same(tensor, (want / torch.full_like(want, divisor)).to(dtype))


@case()
def data_keeps_every_bit(me):
    for dtype in ALL_TYPES:
        tensor = values(me.rank, (3, 111), dtype)
        outputs = [torch.empty_like(tensor) for _ in range(me.size)]
        dist.all_gather(outputs, tensor)
        same(outputs, [values(rank, (3, 111), dtype) for rank in range(me.size)])
        dist.broadcast(tensor, me.size - 1)
        same(tensor, outputs[-1])


@case()
def non_contiguous(me):
    shape = (30, 50)
    tensor = scattered(values(me.rank, shape))
    dist.all_reduce(tensor)
    same(tensor, total(me, shape))
    assert tensor._base.sum() == tensor.sum(), "the gaps were written"

    tensor = scattered(values(me.rank, shape))
    outputs = [scattered(torch.zeros(shape)) for _ in range(me.size)]
    dist.all_gather(outputs, tensor)
    same(outputs, [values(rank, shape) for rank in range(me.size)])
    dist.reduce(tensor, 1)
    same(tensor, total(me, shape) if me.rank == 1 else values(me.rank, shape))
    dist.broadcast(tensor, 1)
    same(tensor, total(me, shape))
    dist.reduce_scatter(tensor, outputs)
    same(tensor, values(me.rank, shape) * me.size)


@case()
def empty(me):
    tensor = torch.empty(0, 3)
    outputs = [tensor.clone() for _ in range(me.size)]
    dist.all_reduce(tensor)
    dist.all_reduce(tensor.bool())
    dist.broadcast(tensor, 1)
    dist.reduce(tensor, 1)
    dist.all_gather(outputs, tensor)
    dist.reduce_scatter(tensor, outputs)
    tensor = torch.ones(1)
    dist.all_reduce(tensor)
    assert tensor.item() == me.size


@case()
def parameters_and_inference_tensors(me):
    parameter = torch.nn.Parameter(scattered(values(me.rank, (4, 5))))
    dist.all_reduce(parameter)
    same(parameter.data, total(me, (4, 5)))
    with torch.inference_mode():
        tensor = scattered(values(me.rank, (4, 5)))
        dist.all_reduce(tensor)
        same(tensor, total(me, (4, 5)))


@case()
def tensor_forms_of_fsdp(me):
    for dtype in (torch.float32, torch.bfloat16):
        shape = (me.size, 1001)
        everything = torch.stack([values(rank, (1001,), dtype) for rank in range(me.size)])
        output = torch.empty(shape, dtype=dtype)
        dist.all_gather_into_tensor(output, everything[me.rank])
        same(output, everything)
        part = torch.empty(1001, dtype=dtype)
        dist.reduce_scatter_tensor(part, values(me.rank, shape, dtype).flatten())
        same(part, total(me, shape, dtype)[me.rank])

        # The rank's own part is "in place" for libina, and rank 0's is not.
        for index in (me.rank, 0):
            output.zero_()[index] = everything[me.rank]
            dist.all_gather_into_tensor(output, output[index])
            same(output, everything)
            whole = values(me.rank, shape, dtype) * me.size
            dist.reduce_scatter_tensor(whole[index], whole.flatten(), ReduceOp.AVG)
            torch.testing.assert_close(whole[index], total(me, shape, dtype)[me.rank])


@case()
def names_of_later_releases(me):
    group, mine = dist.group.WORLD, torch.full((2,), float(me.rank))
    everyone = torch.arange(float(me.size)).repeat_interleave(2)
    whole, part = torch.empty(2 * me.size), torch.empty(2)
    group.all_gather_single(whole, mine).wait()
    same(whole, everyone)
    group.reduce_scatter_single(part, whole).wait()
    same(part, mine * me.size)
    group.all_gather_single_coalesced([whole], [part]).wait()
    group.reduce_scatter_single_coalesced([part], [whole]).wait()
    same(part, mine * me.size**2)
    group.all_to_all_single(whole, mine.repeat(me.size), [], [], dist.AllToAllOptions()).wait()
    same(whole, everyone)


@case()
def infinity_and_nan_reach_all(me):
    tensor = torch.ones(5000)
    if me.rank == 1:
        tensor[7], tensor[4000] = math.inf, math.nan
    want = torch.full((5000,), float(me.size))
    want[7], want[4000] = math.inf, math.nan
    dist.all_reduce(tensor)
    same(tensor, want)


@case()
def several_in_flight(me):
    tensors = [values(me.rank, (count,)) for count in (1_500_000, 1, 70_000)]
    if me.rank:
        me.await_event("begun")
    works = [dist.all_reduce(tensor, async_op=True) for tensor in tensors]
    if me.rank == 0:
        assert not works[0].is_completed()
        me.announce("begun")
    works[2].wait()
    assert works[0].is_completed()
    same(works[1].get_future().wait(), [total(me, (1,))])
    same(tensors, [total(me, tensor.shape) for tensor in tensors])


@case()
def a_callback_waits_for_another_collective(me):
    def twice(future):
        return dist.all_reduce(future.value()[0], async_op=True).get_future().wait()[0]

    if me.rank:
        me.await_event("chained")
    future = dist.all_reduce(torch.ones(3), async_op=True).get_future().then(twice)
    me.announce("chained")
    same(future.wait(), torch.full((3,), float(me.size**2)))


@case()
def objects(me):
    gathered = [None] * me.size
    dist.all_gather_object(gathered, "x" * me.rank)
    assert gathered == ["x" * rank for rank in range(me.size)]
    sent = [{"from": me.rank}]
    dist.broadcast_object_list(sent, 1)
    assert sent == [{"from": 1}]


@case()
def coalesced(me):
    tensors = [values(me.rank, (count,)) for count in (3, 3000)]
    dist.all_reduce_coalesced(tensors)
    same(tensors, [total(me, (count,)) for count in (3, 3000)])


@case(skip=NOT_IN_1)
def functional_forms(me):
    from torch.distributed import _functional_collectives as functional

    world, shape = dist.group.WORLD, (me.size, 40)
    tensor = values(me.rank, shape)
    same(functional.all_reduce(tensor, "sum", world).wait(), total(me, shape))
    same(functional.all_gather_tensor(tensor, 0, world).wait()[: me.size], values(0, shape))
    same(
        functional.reduce_scatter_tensor(tensor, "sum", 0, world).wait()[0],
        total(me, shape)[me.rank],
    )


@case()
def gloo_takes_other_operations(me):
    shape = (me.size, 9)
    for op, combine in {ReduceOp.PRODUCT: torch.mul, ReduceOp.BXOR: torch.bitwise_xor}.items():
        want = total(me, shape, torch.int64, combine)
        tensor = scattered(values(me.rank, shape, torch.int64))
        part = torch.empty(9, dtype=torch.int64)
        dist.reduce_scatter_tensor(part, tensor, op)
        same(part, want[me.rank])
        dist.all_reduce(tensor, op)
        same(tensor, want)
    sparse = torch.eye(me.size)[me.rank].to_sparse()
    dist.all_reduce(sparse)
    same(sparse.to_dense(), torch.ones(me.size))


@case()
def gloo_takes_other_patterns(me):
    tensor = torch.tensor([me.rank])
    if me.rank == 0:
        dist.send(tensor, 1)
        assert dist.recv(tensor) == 1
    elif me.rank == 1:
        dist.recv(tensor, 0)
        dist.batch_isend_irecv([dist.P2POp(dist.isend, tensor + 5, 0)])[0].wait()
    assert tensor.item() == {0: 5, 1: 0}.get(me.rank, me.rank)

    ranks = torch.arange(me.size)
    output = torch.empty_like(ranks)
    dist.all_to_all_single(output, ranks + 10 * me.rank)
    same(output, ranks * 10 + me.rank)
    parts = list(output.split(1)) if me.rank == 0 else None
    dist.scatter(tensor, parts)
    assert tensor.item() == 10 * me.rank
    dist.gather(tensor + 1, parts)
    assert me.rank or output.equal(ranks * 10 + 1)


def check_moves(me, dtype, layout):
    shape = (me.size, 4)
    mine = layout(values(me.rank, shape, dtype))
    everyone = [values(rank, shape, dtype) for rank in range(me.size)]

    def blank(rows=me.size):
        return layout(torch.zeros(rows, 4, dtype=dtype))

    parts = [blank() for _ in everyone]
    dist.gather(mine, parts if me.rank == 0 else None)
    if me.rank == 0:
        same(parts, everyone)
    got = blank()
    dist.scatter(got, parts if me.rank == 0 else None)
    same(got, everyone[me.rank])

    got = blank()
    dist.all_to_all_single(got, mine)
    same(got, torch.stack([each[me.rank] for each in everyone]))

    got = blank(me.size**2)
    dist.all_gather_into_tensor(got, mine)
    same(got, torch.cat(everyone))
    got, options = blank(me.size**2), dist.GatherOptions()
    options.rootRank = 1
    dist.group.WORLD.gather_single(got, mine, options).wait()
    same(got, torch.cat(everyone) if me.rank == 1 else torch.zeros_like(got))
    parts = [[blank()] for _ in everyone]
    dist.all_gather_coalesced(parts, [mine])
    same(parts, [[each] for each in everyone])

    got, before = blank(), (me.rank - 1) % me.size
    receive = dist.irecv(got, before)
    dist.barrier()
    dist.send(mine, (me.rank + 1) % me.size)
    receive.wait()
    same(got, everyone[before])
    if me.rank == 0:
        assert dist.recv(got) == 1
        same(got, everyone[1])
    elif me.rank == 1:
        dist.send(mine, 0)
    dist.barrier()


@case()
def values_of_any_type_and_layout_move(me):
    for dtype in (torch.float32, torch.bfloat16, torch.bool, torch.int16, torch.complex64):
        for layout in (scattered, torch.clone):
            check_moves(me, dtype, layout)
    column, got = torch.eye(me.size).bfloat16()[:, 0], torch.zeros(1).bfloat16()
    dist.scatter(got, list(column.split(1)) if me.rank == 0 else None)
    assert got.item() == (me.rank == 0)


@case()
def all_to_all_of_lists(me):
    def part(source, target, dtype):
        return values(source + 9 * target, (2, 1 + source + 2 * target), dtype)

    for dtype in (torch.float32, torch.bfloat16, torch.bool, torch.complex64):
        want = [part(rank, me.rank, dtype) for rank in range(me.size)]
        got = [scattered(torch.zeros_like(each)) for each in want]
        dist.all_to_all(got, [scattered(part(me.rank, rank, dtype)) for rank in range(me.size)])
        same(got, want)
    dist.all_to_all([torch.empty(0)] * me.size, [torch.empty(0)] * me.size)
    with raises(ValueError, "for each of"):
        dist.all_to_all(got[1:], got[1:])


@case()
def differentiable_collectives(me):
    from torch.distributed.nn import functional as f

    shape = (me.size, 4)
    # Each call on this rank's input, and what it gives rank r from all ranks' inputs.
    calls = [
        (f.all_reduce, lambda xs, r: sum(xs)),
        (lambda x: f.broadcast(x, 1), lambda xs, r: xs[1]),
        (lambda x: f.reduce(x, 1) * (me.rank == 1), lambda xs, r: sum(xs) * (r == 1)),
        (lambda x: torch.cat(f.gather(x, 1)), lambda xs, r: torch.cat(xs) * (r == 1)),
        (lambda x: f.scatter(list(x), 1), lambda xs, r: xs[1][r]),
        (lambda x: torch.cat(f.all_gather(x)), lambda xs, r: torch.cat(xs)),
        (lambda x: f.reduce_scatter(torch.empty(4), list(x)), lambda xs, r: sum(xs)[r]),
        (
            lambda x: torch.stack(f.all_to_all([torch.empty(4) for _ in x], list(x))),
            lambda xs, r: torch.stack(xs)[:, r],
        ),
        (
            lambda x: f.all_to_all_single(torch.empty(shape), x),
            lambda xs, r: torch.stack(xs)[:, r],
        ),
    ]

    def loss(output, rank):
        return (output * values(100 + rank, output.shape)).sum()

    for call, model in calls:
        inputs = torch.stack([values(rank, shape) for rank in range(me.size)]).requires_grad_()
        sum(loss(model(list(inputs), rank), rank) for rank in range(me.size)).backward()
        mine = scattered(values(me.rank, shape)).requires_grad_()
        output = call(mine)
        loss(output, me.rank).backward()
        same(output, model(list(inputs), me.rank))
        same(mine.grad, inputs.grad[me.rank])


@case(skip=NOT_IN_1)
def premultiplied_sums(me):
    shape = (me.size, 9)
    op, want = dist._make_nccl_premul_sum(0.25), total(me, shape) / 4
    tensor, part = values(me.rank, shape), torch.empty(1, 9)
    dist.reduce_scatter_tensor(part, tensor, op)
    same(part[0], want[me.rank])
    dist.reduce(tensor, 1, op)
    same(tensor, want if me.rank == 1 else values(me.rank, shape))
    tensor = scattered(values(me.rank, shape))
    dist.all_reduce(tensor, dist._make_nccl_premul_sum(torch.tensor([0.25])))
    same(tensor, want)
    with raises(ValueError, "needs floats"):
        dist.all_reduce(tensor.int(), op)


@case()
def bad_arguments_leave_the_group_usable(me):
    tensor = torch.ones(4)
    with raises(ValueError, "expected 4 elements for each"):
        dist.all_gather_into_tensor(torch.empty(5), tensor)
    with raises(ValueError, "must be torch.float32"):
        dist.reduce_scatter_tensor(tensor, torch.ones(4 * me.size, dtype=torch.int32))
    with raises(ValueError, "root 99"):
        dist.group.WORLD.broadcast(tensor, 99)
    with raises(ValueError, "no mean"):
        dist.all_reduce(tensor.bool(), ReduceOp.AVG)
    for op in (ReduceOp.PRODUCT, ReduceOp.MAX):
        with raises(ValueError, "complex"):
            dist.reduce(tensor.cfloat(), 0, op)
    with raises(ValueError, "no factor"):
        dist.group.WORLD.allreduce(tensor, ReduceOp.PREMUL_SUM)
    with raises(ValueError, "precision is 8"):
        ina_torch.Options(precision=8)
    dist.group.WORLD.allreduce(tensor).wait()
    same(tensor, torch.full((4,), float(me.size)))


@case()
def precision_of_a_group(me):
    inputs = [torch.rand(4096, generator=torch.Generator().manual_seed(r)) for r in range(me.size)]
    for bits, wire in ((16, torch.bfloat16), (32, torch.float32)):
        tensor = inputs[me.rank].clone()
        dist.all_reduce(tensor, group=dist.new_group(pg_options=ina_torch.Options(bits)))
        same(tensor, sum(each.to(wire).float() for each in inputs).to(wire).float())


main()
