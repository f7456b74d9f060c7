# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""The other backends of a group such as "cpu:ina,cuda:nccl".

PyTorch makes a plain group and adds a backend for each device. When a backend's
creator returns a whole group, as ina's does, PyTorch stops there and drops the plain
one. So the rest is done here, and ina's group passes other devices' calls on to it.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
import torch.distributed as dist

_BUILT_IN = {"gloo": "ProcessGroupGloo", "nccl": "ProcessGroupNCCL"}


def other_backends(caller: Mapping[str, Any], own: str) -> dict[str, str]:
    """Returns the backend's name for each device that is not ina's.

    `caller` holds the variables of PyTorch's function that makes the group, which
    tells a creator neither its device nor the backend string. A backend for GPUs
    alone is left out where there is none, so that one program serves both machines.
    """
    if "backend_config" not in caller:  # PyTorch 1 has one backend for a group.
        return {}
    return {
        device: name
        for device, name in caller["backend_config"].get_device_backend_map().items()
        if name != own
        and (
            "cpu" in dist.Backend.backend_capability.get(name, ["cpu"])
            or getattr(torch, device).is_available()
        )
    }


def _create(name: str, setup: Any, options: Any) -> Any:
    plugin = dist.Backend._plugins.get(name.upper())
    if plugin is not None and plugin.extended_api:
        return plugin.creator_fn(setup, options)
    # Before PyTorch 2.14 its own backends are no plugins.
    create = plugin.creator_fn if plugin else getattr(dist, _BUILT_IN.get(name, ""), None)
    if create is None:
        raise ValueError(f'ina: cannot make the backend "{name}" beside ina; make two groups')
    last = setup.timeout if plugin or options is None else options
    return create(setup.store, setup.group_rank, setup.group_size, last)


def backend_type(name: str) -> Any:
    return dist.Backend.backend_type_map.get(name, dist.ProcessGroup.BackendType.CUSTOM)


def complete(plain: Any, backends: Mapping[str, str], setup: Any, options: Any) -> None:
    """Gives PyTorch's plain group those of `backends` that it has not come to."""
    made = {device.type for device in plain._device_types}
    for device, name in backends.items():
        if device not in made:
            backend = _create(name, setup, options)
            plain._register_backend(torch.device(device), backend_type(name), backend)


def device_of(argument: Any) -> str | None:
    """The type of device of the first tensor in a call's arguments, or of a barrier."""
    if isinstance(argument, (list, tuple)):
        return next(filter(None, map(device_of, argument)), None)
    device = getattr(argument, "device", None)
    return None if device is None else str(device.type)
