#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The tests of threads and requests again, under ThreadSanitizer.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

threads_and_requests_have_no_data_race() {
	local program=$INA_BUILD/tsan/request_test launch=()

	# Its shadow memory can collide with a kernel's random addresses.
	if setarch -R true 2>/dev/null; then
		launch=(setarch -R)
	elif [ "$(cat /proc/sys/vm/mmap_rnd_bits)" != 28 ]; then
		skip "ThreadSanitizer needs setarch -R, or vm.mmap_rnd_bits=28"
	fi
	TSAN_OPTIONS='halt_on_error=1 atexit_sleep_ms=0' "${launch[@]}" "$program"
}

ktap_run threads_and_requests_have_no_data_race
