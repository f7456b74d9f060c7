#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Mistakes in the hosts' endpoint lines: the job works round them, and ina doctor
# and ina job show name them.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

# says NODE PATTERN INA-ARGUMENT...
says() {
	on "$1" ina "${@:3}" >"$TMP/said" || :
	grep -qE "$2" "$TMP/said"
}

# shows NODE PATTERN: in ina job show, of the node's one job.
shows() {
	need_command jq
	says "$1" "$2" job show "$(on "$1" ina job --json | jq '.flows[0].job')" ||
		fail "$(<"$TMP/said")"
}

a_one_armed_endpoint_without_a_capacity() {
	lab --ranks 4 --rate 10mbit --one-armed 1 --capacity none
	start_stream
	wait_until "$patience" says host2 'carries about .* the config expects 4' doctor
	shows host2 'carries about'
	mark
	await 'merged > 0 && merged * 3 < fragments * 2'
	end_stream
}

a_host_with_a_shorter_list() {
	lab --ranks 4 --rate 25mbit --one-armed 3
	configure host3 '/^endpoint = 10.23.5.1 /d'
	start_stream
	await 'merged * 3 > fragments'
	says host1 'rank 0 and rank 3 list different endpoints' doctor || fail "$(<"$TMP/said")"
	shows host1 '10.23.5.1, not in use'
	shows host3 'differing +ranks 3 list other'
	end_stream
}

lab_run a_one_armed_endpoint_without_a_capacity a_host_with_a_shorter_list
