#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# guest.sh, with real boots.
# shellcheck disable=SC2016,SC2317

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

guest=("$INA_SOURCE/scripts/guest.sh" --no-module --cpus 1 --timeout 120)

runs_as_if_here() {
	local words=("it's" '' $'two\nlines' '$(false) "*" \n')

	need_command qemu-system-x86_64
	cd "$TMP"
	head -c 1000000 /dev/urandom >random
	expect_status 7 env 'ODD.NAME=a b' "${guest[@]}" -- bash -ec '
		printf "%s\0" "$@" >words
		printenv ODD.NAME INA_GUEST >/dev/stderr
		test ! -w /etc
		modprobe sch_tbf
		ip link add name left type veth peer name right
		sleep 600 &
		cat random
		exit 7' - "${words[@]}"
	cmp random stdout
	printf 'a b\n6.12\n' | cmp - stderr
	printf '%s\0' "${words[@]}" | cmp - words
}

warning_fails_the_run() {
	need_command qemu-system-x86_64
	expect_status 1 "${guest[@]}" --kernel 6.1 -- \
		sh -c 'echo "<4>WARNING: made up by a test" >/dev/kmsg'
	expect_match 'WARNING: made up' "$TMP/stderr"
	expect_match 'logged a fault' "$TMP/stderr"
}

death_fails_the_run() {
	need_command qemu-system-x86_64
	expect_status 1 "${guest[@]}" --kernel 6.1 -- /run/guest/busybox reboot -f
	expect_match 'guest died' "$TMP/stderr"
}

deadline_ends_the_guest() {
	need_command qemu-system-x86_64
	expect_status 1 "${guest[@]}" --timeout 1 -- sleep 600
	expect_match 'did not end within 1 s' "$TMP/stderr"
}

interrupt_ends_the_guest() {
	local pid status=0

	need_command qemu-system-x86_64 pgrep
	mkdir "$TMP/work"
	TMPDIR=$TMP/work env --default-signal=INT "${guest[@]}" --kernel 6.1 -- \
		sh -c 'echo up; sleep 600' >"$TMP/stdout" &
	pid=$!
	wait_until 120 grep -q up "$TMP/stdout"
	kill -INT "$pid"
	wait "$pid" || status=$?
	[[ $status == 130 ]]
	expect_status 1 pgrep -f "$TMP/work"
	rmdir "$TMP/work"
}

refuses_wrong_usage() {
	expect_status 2 "${guest[@]}"
	expect_status 2 "${guest[@]}" --kernel 5.4 -- true
	expect_status 2 "${guest[@]}" --cpus 0 -- true
	expect_status 2 "${guest[@]}" --timeout
}

ktap_run runs_as_if_here warning_fails_the_run death_fails_the_run \
	deadline_ends_the_guest interrupt_ends_the_guest refuses_wrong_usage
