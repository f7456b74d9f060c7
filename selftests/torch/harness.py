# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Runs each case on fresh ranks, and reports in KTAP.

Ranks are forked, since importing PyTorch costs seconds. INA_CASE picks cases, and
INA_RANKS is the number of ranks for those that take any.
"""

import contextlib
import dataclasses
import importlib.util
import multiprocessing
import multiprocessing.connection
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as dist

import ina_torch  # noqa: F401

RANKS = int(os.environ.get("INA_RANKS", "3"))
TIMEOUT = timedelta(seconds=60)
DEADLINE_SECONDS = 120
FOREVER = timedelta(hours=1)  # Outlasts a case.
RELEASE = tuple(int(part) for part in torch.__version__.split(".")[:2])


@dataclasses.dataclass
class Rank:
    rank: int
    size: int
    folder: Path

    def join(self, backend="ina", **options):
        options.setdefault("timeout", TIMEOUT)
        options.setdefault("store", dist.FileStore(str(self.folder / "store"), -1))
        dist.init_process_group(backend, rank=self.rank, world_size=self.size, **options)

    def note(self, text):
        """For the report, also of a case that passes."""
        (self.folder / "note").write_text(text)

    def announce(self, event):
        (self.folder / event).touch()

    def await_event(self, event):
        deadline = time.monotonic() + TIMEOUT.total_seconds()
        while not (self.folder / event).exists():
            assert time.monotonic() < deadline, f"no rank announced {event}"
            time.sleep(0.01)

    def wait_for_all(self, event, ranks=None):
        """A barrier that needs no group, so that a rank may die right after it."""
        self.announce(f"{event} {self.rank}")
        for rank in ranks or range(self.size):
            self.await_event(f"{event} {rank}")


@dataclasses.dataclass
class Case:
    function: Callable
    ranks: int
    backend: str
    skip: str
    killed: list


_cases = []


def case(ranks=RANKS, backend="ina", skip=None, killed=()):
    """With no backend the case joins by itself. The ranks in `killed` must die of SIGKILL."""
    return lambda function: _cases.append(Case(function, ranks, backend, skip, killed))


def needs(module):
    """For `skip`."""
    return None if importlib.util.find_spec(module) else f"needs {module} for {sys.executable}"


@contextlib.contextmanager
def raises(kind, pattern):
    try:
        yield
    except kind as failure:
        assert re.search(pattern, str(failure)), f"{pattern!r} is not in {str(failure)!r}"
    else:
        raise AssertionError(f"no {kind.__name__} was raised")


def same(got, want):
    torch.testing.assert_close(got, want, rtol=0, atol=0, equal_nan=True)


def _be_rank(each, me):
    log = os.open(me.folder / f"log{me.rank}", os.O_WRONLY | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    if each.backend:
        me.join(each.backend)
    each.function(me)
    if each.backend:
        dist.barrier()
        dist.destroy_process_group()


def _passes(each, folder):
    fork = multiprocessing.get_context("fork")
    ranks = [
        fork.Process(target=_be_rank, args=(each, Rank(rank, each.ranks, folder)))
        for rank in range(each.ranks)
    ]
    wanted = [-9 if rank in each.killed else 0 for rank in range(each.ranks)]
    deadline = time.monotonic() + DEADLINE_SECONDS
    for process in ranks:
        process.start()
    while True:
        codes = [process.exitcode for process in ranks]
        running = [process.sentinel for process, code in zip(ranks, codes) if code is None]
        failed = any(code not in (None, want) for code, want in zip(codes, wanted))
        if failed or not running or time.monotonic() > deadline:
            break
        multiprocessing.connection.wait(running, 0.1)
    for process in ranks:
        process.kill()
        process.join()
    for note in folder.glob("note"):
        print(f"# {note.read_text()}")
    if codes != wanted:
        print(f"# the ranks' exit codes are {codes}")
        for log in sorted(folder.glob("log*")):
            for line in log.read_text(errors="replace").splitlines()[-40:]:
                print(f"# {log.name}: {line}")
    return codes == wanted


def main():
    # A fork would not take along the threads of PyTorch's pool.
    torch.set_num_threads(1)
    # PyTorch 2 imports much on first use, which each rank of each case would repeat.
    torch.optim.SGD([torch.zeros(1)], lr=1)
    chosen = [c for c in _cases if re.search(os.environ.get("INA_CASE", ""), c.function.__name__)]
    print(f"KTAP version 1\n1..{len(chosen)}", flush=True)
    failed = False
    for number, each in enumerate(chosen, 1):
        line = f"ok {number} {each.function.__name__}"
        if each.skip:
            line += f" # SKIP {each.skip}"
        else:
            with tempfile.TemporaryDirectory() as folder:
                if not _passes(each, Path(folder)):
                    line, failed = f"not {line}", True
        print(line, flush=True)
    sys.exit(failed)
