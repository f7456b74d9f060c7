#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The operator's commands, with the module.
# shellcheck disable=SC2317 # ktap_run and in_lab call them by name
# shellcheck disable=SC2016 # Perl's variables

# shellcheck source=selftests/cli/operate.sh
. "$(dirname "$0")/../cli/operate.sh"

defaults() {
	local sysfs=/sys/kernel/ina/tunables

	trap 'ina tune window_min=4 window_max=1024' EXIT
	expect_status 0 ina tune window_min=300 window_max=400
	[[ $(<"$sysfs/window_min") == 300 && $(<"$sysfs/window_max") == 400 ]]
	expect_status 2 ina tune window_max=299 window_init=1
	expect_status 1 as_nobody tune window_max=500
	expect_match "needs root" "$TMP/stderr"
	expect_status 0 as_nobody tune window_init window_max
	diff "$TMP/stdout" <(printf '%s\n' window_init=50 window_max=400)
}

# raw_rank NODE UID RANK: knows only the job's number, and sums until a rank sees
# $TMP/seen. Only a flow with a message in flight probes an endpoint.
raw_rank() {
	on "$1" setpriv --reuid "$2" --regid "$2" --clear-groups perl -e '
		socket(my $s, 18, 5, 0) or die "socket: $!\n";
		connect($s, pack("SSL", 18, $ARGV[1], $ARGV[0])) or die "connect: $!\n";
		for (my $seen = 0; !$seen; select(undef, undef, undef, 0.2)) {
			my $words = pack("l*", -e $ARGV[2] ? 1 : 0, ($ARGV[1] + 20) x 4999);
			defined send($s, $words, 0) or die "send: $!\n";
			defined recv($s, my $sum, 20000, 0) or die "recv: $!\n";
			substr($sum, 4) eq pack("l*", (41) x 4999) or die "wrong sum\n";
			$seen = unpack("l", $sum);
		}
	' "$job" "$3" "$TMP/seen"
}

use_job() {
	local new=(job new "$job" --size 2 --root 10.23.0.1 --user nobody --key-file) ranks=()

	printf '\xef\xbb\xbfsecret\r\n' >"$TMP/key"
	expect_status 1 as_nobody "${new[@]}" "$TMP/key"
	expect_match "needs root" "$TMP/stderr"
	ina "${new[@]}" "$TMP/key"
	printf secret | on host1 ina "${new[@]}" -
	expect_status 1 ina "${new[@]}" "$TMP/key"
	expect_match "exists" "$TMP/stderr"
	expect_status 0 ina job set "$job" --endpoint 10.23.2.1,capacity=2 window_max=9 --json
	expect_json '.jobs == [{job: 7, size: 2, root: "10.23.0.1", uid: 65534, mtu: 0,
		endpoints: [{address: "10.23.2.1:23000", capacity: 2}], tunables: {window_max: 9},
		tenancy: {}}]'
	expect_status 13 raw_rank host0 1 0

	raw_rank host0 65534 0 &
	ranks+=($!)
	raw_rank host1 65534 1 &
	ranks+=($!)
	wait_until 60 reports '.flows[0] | .info.counters.messages > 0 and .endpoints[0].in_use' ina job
	expect_status 0 ina job show "$job" --json
	expect_json '.flows | length == 1 and (.[0] | .uid == 65534 and .info.link_window <= 9 and
		.endpoints == [{address: "10.23.2.1", joined: true, in_use: true, share: 1,
			expected: 2, carried: null, overstated: false}])'
	ina lab daemon host0 kill
	expect_status 0 as_nobody job
	expect_match "^ +7 +0 +2 nobody +[0-9]+ module open" "$TMP/stdout"
	expect_match "^job 7: an administrator's, for nobody" "$TMP/stdout"
	expect_status 0 ina job set "$job" --endpoint none --json
	expect_json '.flows[0].endpoints == []'
	expect_status 0 ina job del "$job" --json
	expect_json '.jobs == [] and (.flows | length) == 1'
	expect_status 1 ina job del "$job"
	touch "$TMP/seen"
	wait "${ranks[0]}"
	wait "${ranks[1]}"
}

an_administrators_job() {
	need_command perl
	in_lab use_job --ranks 2 --switch user --fast-path off
}

tune_and_stop() {
	local node

	start_job module user module
	for node in host0 host1; do
		on "$node" ina tune --job "$job" window_min=5 window_max=5
		wait_until 20 window_is "$node" 5
	done
	expect_status 0 ina tune --job "$job" window_max
	expect_match '^window_max=5$' "$TMP/stdout"
	kill -STOP "${pid[2]}"
	wait_until 20 names_straggler 2 host0 host1
	finds 0 host0 ok module "is loaded" ""
}

both_owners() {
	in_lab tune_and_stop --ranks 3 --switch user --fast-path off
}

# module_is STATUS LEVEL TEXT CURE
module_is() {
	INA_AGENT=$TMP/none expect_status "$1" ina doctor --json
	expect_finding "$2" module "$3" "$4"
}

# The module stays loaded, but this mount namespace shows another machine.
stage_machines() {
	local modules folder variable=SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c

	modules=/lib/modules/$(uname -r)
	for folder in /sys/kernel /sys/firmware /lib/modules /usr/src; do
		mkdir -p "$TMP/fake$folder"
		mount --bind "$TMP/fake$folder" "$folder"
	done
	mkdir -p "$modules" /sys/kernel/security /sys/firmware/efi/efivars
	module_is 0 note "not installed" ina-dkms
	install -D "$INA_SOURCE/dkms.conf" /usr/src/ina-0/dkms.conf
	module_is 1 broken "headers .* are missing" "apt install linux-headers-[0-9]"
	install -D "$INA_MODULE" "$modules/updates/dkms/ina.ko"
	depmod 2>/dev/null
	module_is 0 note "installed but not loaded" "modprobe ina"
	echo "none [integrity] confidentiality" >/sys/kernel/security/lockdown
	printf '\6\0\0\0\0' >"/sys/firmware/efi/efivars/$variable"
	module_is 1 broken "unsigned, so kernel lockdown refuses" "mokutil --import"
	printf '\6\0\0\0\1' >"/sys/firmware/efi/efivars/$variable"
	module_is 1 broken "unsigned, so Secure Boot refuses" "mokutil --import"
}

why_the_module_is_not_loaded() {
	need_command jq depmod modinfo
	export TMP ktap_dir INA_SOURCE
	unshare --mount --propagation private bash -c "$(declare -f)
		set -e
		stage_machines"
}

ktap_run defaults an_administrators_job both_owners why_the_module_is_not_loaded
