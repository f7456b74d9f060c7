# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Trains as train_digits.py does, and goes on when ranks die.

export MASTER_ADDR=localhost MASTER_PORT=29500 WORLD_SIZE=4
for rank in 1 2 3; do RANK=$rank python3 examples/train_survivors.py & done
RANK=0 python3 examples/train_survivors.py --die-at 40; wait
"""

from __future__ import annotations

import argparse
import gc
import math
import os
import signal

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from train_digits import BATCH, TRAINING_IMAGES, evaluate, prepare

import ina_torch


class Training:
    """All that must outlive a group."""

    def __init__(self, epochs: int) -> None:
        self.images, self.labels, self.network = prepare()
        self.optimizer = torch.optim.SGD(self.network.parameters(), lr=0.1, momentum=0.9)
        self.batches = [
            batch for _ in range(epochs) for batch in torch.randperm(TRAINING_IMAGES).split(BATCH)
        ]
        self.step = 0

    def agree(self) -> None:
        """A step's sum may have reached only some ranks. All take the state of one it reached."""
        steps = [0] * dist.get_world_size()
        dist.all_gather_object(steps, self.step)
        state = [self.step, self.network.state_dict(), self.optimizer.state_dict()]
        dist.broadcast_object_list(state, src=steps.index(max(steps)))
        self.step = state[0]
        self.network.load_state_dict(state[1])
        self.optimizer.load_state_dict(state[2])

    def run(self, die_at: int | None) -> None:
        """The ranks of the present group share each batch."""
        model = DistributedDataParallel(self.network)
        for batch in self.batches[self.step :]:
            if self.step == die_at:
                os.kill(os.getpid(), signal.SIGKILL)
            progress = self.step / len(self.batches)
            self.optimizer.param_groups[0]["lr"] = 0.05 * (1 + math.cos(math.pi * progress))
            mine = batch[dist.get_rank() :: dist.get_world_size()]
            self.optimizer.zero_grad()
            nn.functional.cross_entropy(model(self.images[mine]), self.labels[mine]).backward()
            self.optimizer.step()
            self.step += 1
        dist.barrier()  # No rank leaves while another may still need its state.


def train(epochs: int, die_at: int | None = None) -> tuple[float, str]:
    training = Training(epochs)
    while True:
        try:
            training.agree()
            training.run(die_at)
            return evaluate(training.network, training.images, training.labels)
        except RuntimeError as failure:
            size = dist.get_world_size()
            survivors = ina_torch.shrink()
            if len(survivors) == size:
                raise
            if dist.get_rank() == 0:
                reason = str(failure).partition("\n")[0]  # PyTorch adds a traceback.
                print(f"step {training.step}: {reason}\ngoing on with ranks {survivors}")
        gc.collect()  # The old DistributedDataParallel takes its hooks off the parameters.


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--die-at", type=int, metavar="STEP", help="kill this rank at that step")
    arguments = parser.parse_args()

    dist.init_process_group("ina")
    accuracy, digest = train(arguments.epochs, arguments.die_at)
    if dist.get_rank() == 0:
        print(f"accuracy {accuracy:.2%}, weights {digest[:16]}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
