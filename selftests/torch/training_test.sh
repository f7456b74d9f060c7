#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# DistributedDataParallel, FSDP and the communication hook.

# shellcheck source=selftests/torch/common.sh
. "$(dirname "$0")/common.sh"

run_cases training_cases.py
