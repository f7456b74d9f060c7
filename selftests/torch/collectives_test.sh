#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Every collective, on tensors of every kind.

# shellcheck source=selftests/torch/common.sh
. "$(dirname "$0")/common.sh"

run_cases collectives_cases.py
