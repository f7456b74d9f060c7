# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""What the ranks of real launchers run: launched.py FUNCTION ARGUMENT..."""

import json
import os
import signal
import sys
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist
from harness import TIMEOUT, Rank

import ina_torch


def check_sum(value):
    tensor = torch.full((50_000,), value)
    dist.all_reduce(tensor)
    assert tensor.eq(value * dist.get_world_size()).all()


def two_jobs(folder, job):
    """Both jobs are open at once. Each makes its group twice, and exits without destroying it."""
    events = Rank(0, 0, Path(folder))
    dist.init_process_group("ina", timeout=TIMEOUT)
    check_sum(1.0)
    dist.destroy_process_group()
    dist.init_process_group("ina", timeout=TIMEOUT)
    events.announce(f"job {job}")
    events.await_event(f"job {3 - int(job)}")
    for _ in range(20):
        check_sum(float(job))
    print(f"job {job} is done")


def restart():
    attempt = int(os.environ["TORCHELASTIC_RESTART_COUNT"])
    dist.init_process_group("ina")
    check_sum(1.0)
    if attempt == 0 and dist.get_rank() == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    check_sum(2.0)
    print(f"attempt {attempt} is done")
    dist.destroy_process_group()


def digits(*runs):
    """In the lab. A run is "gloo" or a precision; rank 0 prints a line for each."""
    import train_digits

    store, rank, size = next(dist.rendezvous("env://", timeout=timedelta(minutes=4)))
    interface = os.environ["GLOO_SOCKET_IFNAME"]
    for run in runs:
        # The backend's own Gloo must find its way without help.
        os.environ["GLOO_SOCKET_IFNAME"] = interface
        backend, options = "gloo", None
        if run != "gloo":
            del os.environ["GLOO_SOCKET_IFNAME"]
            backend, options = "ina", ina_torch.Options(int(run))
        part = dist.PrefixStore(run, store)
        dist.init_process_group(backend, store=part, rank=rank, world_size=size, pg_options=options)
        accuracy, weights = train_digits.train(epochs=10)
        reports = [None] * size
        dist.all_gather_object(reports, (weights, ina_torch.counters() if options else {}))
        assert all(each == weights for each, _ in reports)
        counters = {name: sum(each[name] for _, each in reports) for name in reports[0][1]}
        if rank == 0:
            print(json.dumps({"run": run, "accuracy": accuracy, "weights": weights, **counters}))
        dist.destroy_process_group()


globals()[sys.argv[1]](*sys.argv[2:])
