#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The beginning of `make soak`.
# shellcheck disable=SC2317 # ktap_run calls the cases by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

a_short_soak() {
	need_root
	need_command nft ip
	"$INA_SOURCE/selftests/soak/soak.sh" 10 1
}

ktap_run a_short_soak
