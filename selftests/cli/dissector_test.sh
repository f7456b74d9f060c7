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

	# GSO batches are cut up before the capture, so that a line is one packet.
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
	HOME=$TMP tshark -n -X "lua_script:$INA_SOURCE/userspace/tools/dissector/ina.lua" -r "$capture" "$@" \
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
	dissect -Y 'udp.port != 9 && (!ina || ina.malformed || ina.damaged || _ws.lua.error)' | diff /dev/null -
	dissect >"$TMP/summary"
	for kind in Hello Wait Welcome Refuse Ping Probe Contribution Result Abort Layout Join Challenge \
		Answer; do
		expect_match " INA [0-9]+ $kind " "$TMP/summary"
	done
	expect_match 'Refuse job=0 cause=key' "$TMP/summary"
	expect_match 'Abort .*cause=mismatch' "$TMP/summary"
}

the_handshake_and_the_data_agree() {
	local token

	need_capture
	fields type job size payload_max terms.columns
	expect_match '^0x27 23007 3 1408$' "$TMP/fields"
	expect_match '^0x29 23007 3 1408 255$' "$TMP/fields"
	fields type token op word_type width bytes ranks.count flags.via
	token=$(awk '$1 == "0x20" && $6 == 20000 { print $2; exit }' "$TMP/fields")
	expect_match "^0x20 $token 0 1 4 20000 1 (0|False)\$" "$TMP/fields"
	expect_match "^0x21 $token 0 1 4 20000 " "$TMP/fields"
	fields type check.good
	expect_match '^0x21 (1|True)$' "$TMP/fields"
	fields type layout.ranks layout
	expect_match '^0x2d 3 0 1 2$' "$TMP/fields"
	fields peer
	expect_match '^127.0.0.1:23007(,127.0.0.1:23[0-9]{3}){2}$' "$TMP/fields"
}

a_capture_of_whole_jobs_holds_no_key() {
	local token

	need_capture
	fields type proof
	expect_match '^0x27 [0-9a-f:]{64}' "$TMP/fields"
	expect_status 1 grep -aq -e "${key:0:8}" -e "${key: -8}" "$capture"
	# Nor does the handshake hold a job's token.
	token=$(dissect -Y 'ina.type == 0x20' -T fields -e udp.payload | sed -n 1p | cut -c17-32)
	[[ ${#token} == 16 ]]
	dissect -Y 'ina.type >= 0x27 && ina.type <= 0x2a' -T fields -e udp.payload >"$TMP/handshake"
	expect_match '^29' "$TMP/handshake"
	expect_status 1 grep -q "$token" "$TMP/handshake"
}

flags_shapes_and_rank_sets_are_read() {
	local middle

	middle="07000000 $(zeros 12) 20000009 $(zeros 8)"
	craft 23000 "23 ff 02 05 $middle 8f01 $(zeros 29) 80" "25 08 00 01 $middle $(zeros 32)" \
		"22 00 02 01 $middle $(zeros 32)" "2b 00 00 00 $middle $(zeros 32)" \
		"21 10 02 01 $middle 2a $(zeros 63)"
	dissect -V >"$TMP/tree"
	expect_match 'Status reducer=2 rank=5 seq=7 ranks=0-3,7-8,255 \[via, ecn, duplicate, missing, made, passed, no_way, ordered\]' "$TMP/tree"
	expect_match 'max of 64 bytes of int64' "$TMP/tree"
	expect_match 'Ping rank=1 seq=7 \[meeting\]' "$TMP/tree"
	expect_match 'Query reducer=2 rank=1 seq=7$' "$TMP/tree"
	expect_match 'Stamp of the query: 150994976$' "$TMP/tree"
	expect_match 'Stamp of the query: 42$' "$TMP/tree"
	expect_match 'Wake ' "$TMP/tree"
	dissect -Y 'ina.ranks.member == 255' -T fields -e frame.number | diff <(echo 1) -
}

# contribution SHAPE WORDS: the rest of its 32 bytes are zeros.
contribution() {
	echo "20 20 $(zeros 18) $1 $(zeros 40) $2 $(zeros $((32 - ${#2} / 2)))"
}

floats_of_each_type_are_read() {
	craft 23000 "$(contribution 10000014 0000c03f000020c1)" \
		"$(contribution 1000001a 000000000000f83f)" \
		"$(contribution 10000010 003e00fc0004)" "$(contribution 1000001c c03f20c1)" \
		"21 a0 $(zeros 18) 10000004 $(zeros 72)"
	dissect -V >"$TMP/tree"
	expect_match 'allreduce: mean of 32 bytes of float64' "$TMP/tree"
	expect_match 'sum of 32 bytes of bfloat16' "$TMP/tree"
	expect_match 'Contribution .*\[down\]' "$TMP/tree"
	expect_match 'Result .*\[merged, answered\]' "$TMP/tree"
	fields word_type width value
	sed -E 's/(,0)+$//' "$TMP/fields" | diff - <(printf '%s\n' '1 4 1.5,-10' '1 8 1.5' \
		'1 2 1.5,-inf,6.103515625e-05' '2 2 1.5,-10' '0 4')
}

groups_and_blocks_are_read() {
	craft 23000 "2d $(zeros 19) 06000000 $(zeros 40) 000301040205 $(zeros 250) 1210 $(zeros 126)" \
		"25 $(zeros 63) 07000000 2a000000 $(zeros 24) 0201 $(zeros 414)" \
		"2c $(zeros 19) 2c010000 $(zeros 296)"
	fields layout.ranks layout labels blocks.fragments blocks.spread reducers
	expect_match '^6 \(\(0 2\) 4\) \(1 3\) 5$' "$TMP/fields"
	expect_match '^ 0x00000007 0x0000002a 2 1 0 ' "$TMP/fields"
	expect_match '^ 44 (1|True) 0 ' "$TMP/fields"
}

packets_of_a_repair_are_read() {
	craft 23000 "22 08 $(zeros 62)" "24 18 $(zeros 62)" \
		"21 a0 $(zeros 30) 09000000 07000000 $(zeros 24)" \
		"25 $(zeros 39) 03 01 02 04 $(zeros 20)"
	dissect >"$TMP/summary"
	expect_match 'Query .*\[no_payload\]' "$TMP/summary"
	expect_match 'Probe .*\[sparse, repeat\]' "$TMP/summary"
	fields previous note.reducer note.broken note.peer
	expect_match '^9,7$' "$TMP/fields"
	expect_match '^ 1 2 4$' "$TMP/fields"
}

a_pipelined_contribution_has_a_root() {
	craft 23000 "20 00 01 03 $(zeros 16) 100000a4 $(zeros 40)" \
		"20 00 01 02 $(zeros 16) 100000c4 $(zeros 72)" "20 00 01 80 $(zeros 60)"
	dissect -V >"$TMP/tree"
	expect_match 'pipelined broadcast: ' "$TMP/tree"
	expect_match 'pipelined reduce: ' "$TMP/tree"
	fields kind root payload_len priority malformed
	printf '%s\n' '5 3 0' '6 2 32' '0 0 128' | diff - "$TMP/fields"
}

endpoint_lists_are_read() {
	local list

	list="01 02 0100 0a000000 0b000000 $(zeros 56) e8030000 d0070000 $(zeros 56)"
	craft 23000 "25 $(zeros 351) 01000000 $list $(zeros 24)" \
		"2c 90 00 01 $(zeros 28) 04 $(zeros 31) $list f4010000 $(zeros 120)" \
		"2c 80 $(zeros 22) 2a $(zeros 39)" "2c $(zeros 19) 01000100 $(zeros 296)"
	dissect -Y 'ina.malformed || _ws.lua.error' | diff /dev/null -
	fields ranks endpoints.common endpoints.id endpoints.capacity endpoints.carried sent_at
	expect_match '^ 0x0001 0x0000000a,0x0000000b 1000,2000$' "$TMP/fields"
	expect_match '^2 0x0001 0x0000000a,0x0000000b 1000,2000 500,0$' "$TMP/fields"
	expect_match '^ 42$' "$TMP/fields"
	dissect -Y 'ina.blocks.direct == 1' -T fields -e frame.number | diff <(printf '1\n4\n') -
}

another_version_is_named() {
	craft 23000 "17 $(zeros 127)" "30 $(zeros 63)" "10 $(zeros 167)" \
		"0f $(zeros 19) 03000000 $(zeros 40)" "0f 03 $(zeros 166)"
	dissect -Y '!ina.malformed && !ina.damaged' >"$TMP/summary"
	expect_match 'A packet of version 1, not of 2' "$TMP/summary"
	expect_match 'A packet of version 3, not of 2' "$TMP/summary"
	expect_match 'A join of version 1, not of 2' "$TMP/summary"
	expect_match 'Version .*version=3' "$TMP/summary"
	expect_match 'Wrong version: the switch has 3' "$TMP/summary"
}

a_damaged_packet_is_marked() {
	local packet

	need_capture
	packet=$(dissect -Y 'ina.type == 0x21' -T fields -e udp.payload | sed -n 1p)
	craft 23000 "$packet" "${packet:0:200}$(printf %x $((0x${packet:200:1} ^ 1)))${packet:201}"
	dissect -Y ina.damaged -T fields -e frame.number | diff <(echo 2) -
}

the_types_are_those_of_the_header() {
	need_command tshark
	grep -oP '^\tINA_PKT_\K[A-Z]+' "$INA_SOURCE/include/uapi/linux/ina_wire.h" >"$TMP/types"
	mapfile -t packets < <(awk -v rest="$(zeros 63)" '{ printf "%02x%s\n", NR == 1 ? 15 : 30 + NR, rest }' "$TMP/types")
	craft 23000 "${packets[@]}"
	dissect -V | grep -oP '^    Type: \K\w+(?= \(0x[02].\))' | tr '[:lower:]' '[:upper:]' |
		diff "$TMP/types" -
}

a_liveness_probe_is_read_at_any_port() {
	craft 50000 "e1 02 01 03 01 00 0000 $(zeros 32) 0b $(zeros 95)"
	dissect >"$TMP/summary"
	expect_match ' INA [0-9]+ Liveness rank=3 to=1 view=0-1,3' "$TMP/summary"
	fields liveness.bounce
	expect_match '^2$' "$TMP/fields"
}

bad_packets_are_marked() {
	craft 23000 20 "2f $(zeros 63)" "20 $(zeros 70)" "27 $(zeros 95)" "29 $(zeros 63)" \
		"26 $(zeros 63)" "22 $(zeros 95)" "$(zeros 168)" "25 $(zeros 95)" "2d $(zeros 95)"
	dissect -Y 'ina.malformed && !_ws.lua.error' -T fields -e frame.number | diff <(seq 10) -
}

a_gso_batch_is_taken_apart() {
	local rest

	rest="000000 00000000 0123456789abcdef $(zeros 48)"
	craft 23000 "20 $rest $(zeros 64) 21 $rest $(zeros 64) 22 $rest"
	fields type payload_len malformed
	diff <(echo 0x20,0x21,0x22 64,64,0) "$TMP/fields"
}

the_ports_can_be_set() {
	craft 31001 "25 $(zeros 63)"
	dissect -Y ina | diff /dev/null -
	dissect -o ina.ports:31000-31099 >"$TMP/summary"
	expect_match Ping "$TMP/summary"
	craft 23000 "25 $(zeros 63)"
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
	a_capture_of_whole_jobs_holds_no_key flags_shapes_and_rank_sets_are_read \
	floats_of_each_type_are_read groups_and_blocks_are_read packets_of_a_repair_are_read \
	a_pipelined_contribution_has_a_root endpoint_lists_are_read another_version_is_named \
	a_damaged_packet_is_marked a_liveness_probe_is_read_at_any_port \
	the_types_are_those_of_the_header bad_packets_are_marked a_gso_batch_is_taken_apart \
	the_ports_can_be_set
