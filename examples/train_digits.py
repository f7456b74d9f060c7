# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Trains a small network on scikit-learn's digits. Only the backend's name is ina's.

torchrun --nproc_per_node 4 --redirects 1 --tee 1 examples/train_digits.py
"""

import argparse
import hashlib

import torch
import torch.distributed as dist
from sklearn.datasets import load_digits
from torch import nn
from torch.nn.parallel import DistributedDataParallel

import ina_torch  # noqa: F401 (registers the backend)

BATCH = 96  # of all ranks together
TRAINING_IMAGES = 1248


def prepare() -> tuple[torch.Tensor, torch.Tensor, nn.Module]:
    """Returns the images, their labels and the untrained network: the same on all ranks."""
    torch.manual_seed(0)
    digits = load_digits()
    order = torch.randperm(len(digits.target))
    images = torch.tensor(digits.data, dtype=torch.float32)[order] / 16
    labels = torch.tensor(digits.target)[order]
    network = nn.Sequential(
        nn.Linear(64, 96), nn.Tanh(), nn.Linear(96, 48), nn.Tanh(), nn.Linear(48, 10)
    )
    return images, labels, network


def evaluate(network: nn.Module, images: torch.Tensor, labels: torch.Tensor) -> tuple[float, str]:
    """Returns the accuracy on images that it has not seen, and a digest of the weights."""
    with torch.no_grad():
        right = network(images[TRAINING_IMAGES:]).argmax(1) == labels[TRAINING_IMAGES:]
        weights = torch.cat([each.flatten() for each in network.parameters()])
    return right.float().mean().item(), hashlib.sha256(weights.numpy().tobytes()).hexdigest()


def train(epochs: int) -> tuple[float, str]:
    images, labels, network = prepare()
    model = DistributedDataParallel(network)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs)

    for _ in range(epochs):
        for batch in torch.randperm(TRAINING_IMAGES).split(BATCH):
            mine = batch[dist.get_rank() :: dist.get_world_size()]
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images[mine]), labels[mine]).backward()
            optimizer.step()
        schedule.step()
    return evaluate(network, images, labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="ina")
    parser.add_argument("--epochs", type=int, default=10)
    arguments = parser.parse_args()

    dist.init_process_group(arguments.backend)
    accuracy, digest = train(arguments.epochs)
    if dist.get_rank() == 0:
        print(f"accuracy {accuracy:.2%}, weights {digest[:16]}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
