# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""In-network aggregation for PyTorch. Importing this registers the backend "ina".

import ina_torch

torch.distributed.init_process_group("ina")
"""

from . import _group
from ._group import Options, counters
from ._hook import register_hook
from ._libina import Error
from ._shrink import shrink

__all__ = ["Error", "Options", "counters", "register_hook", "shrink"]

_group.register_backend()
