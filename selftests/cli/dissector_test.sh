#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The Wireshark dissector, on a capture of real jobs in a namespace of our own,
# and on packets that jobs seldom or never send.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

key=a-key-that-must-stay-hidden

# rank RANK PORT COUNT
rank() {
	INA_SHM=off INA_RANK=$1 INA_ROOT=127.0.0.1:$2 \
		timeout 60 "$INA_BUILD/selftests/lib/sum_rank" --count "$3"
}

# Sends a datagram to the discard port, and tells if one was captured.
marked() {
	echo "$1" >/dev/udp/127.0.0.1/9
	grep -aq "$1" job.pcap
}

# Runs in the namespace: a sum through a switch, a wrong key and a mismatch.
run_jobs() {
	export INA_ENGINE=user INA_AGENT=$PWD/inad.sock INA_KEY=$key INA_MTU=1500 INA_TIMEOUT=20
	export INA_WORLD_SIZE=3

	# Trains are cut up before the capture, so that a line is one packet.
	ip link set lo up gso_max_segs 1
	(umask 077; head -c 32 /dev/urandom >key)
	printf '%s\n' "version = 1" "key_file = key" "socket = $INA_AGENT" "[host]" \
		"endpoint = 127.0.0.1" "fast_path = off" "[switch]" "mode = user" >inad.conf
	touch job.pcap inad.log
	dumpcap -q -i lo -B 16 -f udp -w - >job.pcap &
	"$INA_BUILD/bin/inad" --config inad.conf 2>inad.log &
	wait_until 20 grep -qw ready inad.log
	wait_until 20 marked capture-begins

	INA_REQUIRE=switch rank 0 23007 5000 &
	INA_KEY=wrong expect_status 1 rank 1 23007 5000
	INA_REQUIRE=switch rank 1 23007 5000 &
	INA_REQUIRE=switch rank 2 23007 5000

	INA_WORLD_SIZE=2 rank 1 23008 10 &
	INA_WORLD_SIZE=2 expect_status 1 rank 0 23008 11
	wait_until 20 marked capture-ends
}

need_capture() {
	need_root
	need_command tshark dumpcap unshare
	[[ -x $INA_BUILD/bin/inad ]] || skip "inad was not built"
	capture=$shared/job.pcap
	[[ ! -e $shared/captured ]] || return 0
	# The PID namespace ends whatever the jobs leave running.
	(cd "$shared" && TMP=$TMP unshare --net --pid --fork --kill-child "$self" --run-jobs)
	touch "$shared/captured"
}

dissect() {
	HOME=$TMP tshark -n -X "lua_script:$INA_SOURCE/wireshark/ina.lua" -r "$capture" "$@" \
		2>"$TMP/errors" || fail "$(cat "$TMP/errors")"
}

# Leaves a line for each packet in $TMP/fields, with the given fields of ina.
fields() {
	local names=("${@/#/-eina.}")

	dissect -Y ina -T fields -E separator=' ' "${names[@]}" | tr -s ' ' | sed 's/ $//' >"$TMP/fields"
}

# craft PORT HEX...: a capture of one datagram for each HEX.
craft() {
	local port=$1

	need_command tshark text2pcap
	capture=$TMP/crafted.pcap
	printf '%s\n' "${@:2}" | tr -d ' ' | sed 's/../ &/g; s/^/0000/' |
		text2pcap -q -u "40000,$port" - "$capture" >/dev/null
}

zeros() {
	printf '%0*d' $((2 * $1)) 0
}

every_packet_of_real_jobs_is_understood() {
	local kind

	need_capture
	dissect -Y 'udp.port != 9 && (!ina || ina.malformed || _ws.lua.error)' | diff /dev/null -
	dissect >"$TMP/summary"
	for kind in Hello Wait Welcome Refuse Ping Probe Contribution Result Abort Join Challenge \
		Answer; do
		expect_match " INA [0-9]+ $kind " "$TMP/summary"
	done
	expect_match 'Refuse job=23007 cause=key' "$TMP/summary"
	expect_match 'Abort .*cause=mismatch' "$TMP/summary"
}

the_handshake_and_the_data_agree() {
	local token

	need_capture
	fields type job size payload_max terms.columns token
	expect_match '^0x17 23007 3 1408$' "$TMP/fields"
	token=$(awk '/^0x19 23007 3 1408 255 / { print $6; exit }' "$TMP/fields")
	fields type token op width bytes ranks.count flags.via
	expect_match "^0x10 $token 0 4 20000 1 (0|False)\$" "$TMP/fields"
	expect_match "^0x10 $token 0 4 20000 2 (1|True)\$" "$TMP/fields"
	fields peer
	expect_match '^127.0.0.1:23007(,127.0.0.1:23[0-9]{3}){2}$' "$TMP/fields"
}

the_key_is_never_shown() {
	local hex

	need_capture
	hex=$(printf %s "${key:0:8}" | od -An -tx1 | tr -d ' \n')
	grep -aq "$key" "$capture"
	{ dissect -Y 'ina.type == 0x17' -V; dissect -Y 'ina.type == 0x17' -T pdml -J ina; } |
		tr -d : >"$TMP/shown"
	expect_match 'Key not shown' "$TMP/shown"
	expect_status 1 grep -iE "${key:0:8}|$hex" "$TMP/shown"
}

flags_shapes_and_rank_sets_are_read() {
	local middle

	middle="07000000 $(zeros 12) 4000000a $(zeros 8)"
	craft 23000 "13 ff 02 05 $middle 8f01 $(zeros 29) 80" "15 08 00 01 $middle $(zeros 32)" \
		"12 00 02 01 $middle $(zeros 32)" "1b 00 00 00 $middle $(zeros 32)" \
		"11 10 02 01 $middle 2a $(zeros 63)"
	dissect -V >"$TMP/tree"
	expect_match 'Status reducer=2 rank=5 seq=7 ranks=0-3,7-8,255 \[via, ecn, collided, repeat, parted, no_way, closing\]' "$TMP/tree"
	expect_match 'max of 64 bytes in 64-bit words' "$TMP/tree"
	expect_match 'Ping rank=1 seq=7 \[meeting\]' "$TMP/tree"
	expect_match 'Query reducer=2 rank=1 seq=7$' "$TMP/tree"
	expect_match 'Stamp of the query: 167772224$' "$TMP/tree"
	expect_match 'Stamp of the query: 42$' "$TMP/tree"
	expect_match 'Wake ' "$TMP/tree"
	dissect -Y 'ina.ranks.member == 255' -T fields -e frame.number | diff <(echo 1) -
}

the_types_are_those_of_the_header() {
	need_command tshark
	grep -oP '^\tINA_PKT_\K[A-Z]+' "$INA_SOURCE/include/uapi/linux/ina_wire.h" >"$TMP/types"
	mapfile -t packets < <(awk -v rest="$(zeros 63)" '{ printf "%02x%s\n", 15 + NR, rest }' "$TMP/types")
	craft 23000 "${packets[@]}"
	dissect -V | grep -oP '^    Type: \K\w+(?= \(0x1.\))' | tr '[:lower:]' '[:upper:]' |
		diff "$TMP/types" -
}

bad_packets_are_marked() {
	craft 23000 10 "20 $(zeros 63)" "10 $(zeros 70)" "17 $(zeros 95)" "19 $(zeros 63)" \
		"16 $(zeros 63)" "12 $(zeros 95)" "$(zeros 168)"
	dissect -Y 'ina.malformed && !_ws.lua.error' -T fields -e frame.number | diff <(seq 8) -
}

a_train_is_taken_apart() {
	local rest

	rest="000000 00000000 0123456789abcdef $(zeros 48)"
	craft 23000 "10 $rest $(zeros 64) 11 $rest $(zeros 64) 12 $rest"
	fields type payload_len malformed
	diff <(echo 0x10,0x11,0x12 64,64,0) "$TMP/fields"
}

the_ports_can_be_set() {
	craft 31001 "15 $(zeros 63)"
	dissect -Y ina | diff /dev/null -
	dissect -o ina.ports:31000-31099 >"$TMP/summary"
	expect_match Ping "$TMP/summary"
	craft 23000 "15 $(zeros 63)"
	dissect -o ina.ports:31000-31099 -Y ina | diff /dev/null -
}

if [[ ${1-} == --run-jobs ]]; then
	set -e
	ktap_dir=$TMP
	run_jobs
	exit
fi
self=$(realpath "$0")
shared=$(mktemp -d)
trap 'rm -rf "$shared"' EXIT
ktap_run every_packet_of_real_jobs_is_understood the_handshake_and_the_data_agree \
	the_key_is_never_shown flags_shapes_and_rank_sets_are_read \
	the_types_are_those_of_the_header bad_packets_are_marked a_train_is_taken_apart \
	the_ports_can_be_set
