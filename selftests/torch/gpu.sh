#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The hook and the backend on GPUs, for make check-gpu. Without one, each case
# is skipped.

# shellcheck source=selftests/torch/common.sh
. "$(dirname "$0")/common.sh"

export NCCL_SOCKET_IFNAME=lo
run_cases gpu_cases.py
