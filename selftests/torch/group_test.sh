#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# How groups begin, end and fail.

# shellcheck source=selftests/torch/common.sh
. "$(dirname "$0")/common.sh"

run_cases group_cases.py
