#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# What may happen to the module's flows in mid-transfer, with inad and XDP.
# These take minutes, so they run only with INA_STRESS, as in make check-debug.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/plans.sh
. "$(dirname "$0")/../lab/plans.sh"

engines=(module)

need_stress() {
	[[ -n ${INA_STRESS-} ]] || skip "takes minutes; set INA_STRESS, or run make check-debug"
}

await_next() {
	mark
	await "$1"
}

plans_change() {
	need_stress
	fabric_lab --switch user --fast-path off
	change_plans
	expect_ranks module
}

scribble() {
	local r

	for r in 0 1; do
		start_rank "$r" "$INA_BUILD/selftests/kmod/scribbler" "$(<"$INA_LAB/host0/address")"
	done
	end_job
	expect_ranks 'spoiled > 0 && wrong == 0 && sent_xdp > 0'
}

detach_xdp() {
	start_stream
	await 'sent_xdp > 0'
	power_off host1
	await_next 'rank == 0 || sent_xdp == 0'
	power_off switch0
	power_off host0
	await_next 'sent_xdp == 0 && merged == 0'
	end_stream
	expect_ranks 'module && wrong == 0'
}

# Loading XDP is what takes the time, so one lab serves both.
a_ring_is_scribbled_on_and_xdp_is_detached() {
	need_stress
	lab --ranks 2 --fast-path on --switch xdp
	scribble
	detach_xdp
}

a_device_goes_under_the_fast_path() {
	need_stress
	lab --ranks 2 --fast-path on --switch none
	INA_TIMEOUT=30 start_stream
	await 'sent_xdp > 0'
	ip_on host1 'link del eth0'
	expect_ends 1
	expect_match 'owner module' "$TMP/job.0.err"
	expect_match 'rank 1 .* sent nothing' "$TMP/job.0.err"
}

lab_run plans_change a_ring_is_scribbled_on_and_xdp_is_detached a_device_goes_under_the_fast_path
