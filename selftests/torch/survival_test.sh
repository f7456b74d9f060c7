#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Jobs that go on without a rank.

# shellcheck source=selftests/torch/common.sh
. "$(dirname "$0")/common.sh"

run_cases survival_cases.py
