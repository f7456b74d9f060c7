#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The lab itself: its processes, its links and what it tells inad.
# shellcheck disable=SC2317 # ktap_run calls them by name
# shellcheck disable=SC2016 # the ranks' shells expand these

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
PATH=$INA_BUILD/bin:$PATH
export TMP

no_daemons=(--switch none --fast-path off)

# lab STATUS SCRIPT OPTION...: runs SCRIPT on every rank.
lab() {
	need_root
	expect_status "$1" timeout 60 ina lab run "${@:3}" -- bash -ec "$2"
}

# on_rank_0 SCRIPT OPTION...
on_rank_0() {
	lab 0 "((INA_RANK == 0)) || exit 0; $1" "${@:2}"
}

lines() {
	[[ $(grep -Ec -e "$2" "$3") == "$1" ]] || fail "not $1 lines with $2 in: $(<"$3")"
}

environment() {
	MINE='a  b' lab 0 'echo "$INA_RANK $INA_WORLD_SIZE $INA_ROOT $INA_ENGINE $MINE" \
		"$(ls /sys/class/net | xargs) $(ip -br address show eth0 | xargs | cut -d" " -f3-)"
		echo "$INA_KEY" >>"$TMP/keys"' --ranks 2 --engine user "${no_daemons[@]}"
	sort "$TMP/stdout" | diff - <(printf '%s\n' \
		'0 2 10.23.0.1:23002 user a  b eth0 lo 10.23.0.1/16' \
		'1 2 10.23.0.1:23002 user a  b eth0 lo 10.23.0.2/16')
	lab 0 'echo "$INA_KEY" >>"$TMP/keys"' --ranks 2 "${no_daemons[@]}"
	[[ $(sort -u "$TMP/keys" | grep -Ec '^[0-9a-f]{32}$') == 2 ]]
}

lines_stay_whole_and_streams_apart() {
	lab 0 'printf "out "; printf "err " >&2; sleep 0.2; echo $INA_RANK; echo $INA_RANK >&2
		head -c 300000 /dev/zero | tr "\0" $INA_RANK; echo; printf last' \
		--ranks 4 "${no_daemons[@]}"
	lines 4 '^out [0-3]$' "$TMP/stdout"
	lines 4 '^(0+|1+|2+|3+)$' "$TMP/stdout"
	lines 4 '^last$' "$TMP/stdout"
	lines 12 '' "$TMP/stdout"
	sort "$TMP/stderr" | diff - <(printf 'err %s\n' 0 1 2 3)
}

bytes_pass_unchanged() {
	head -c 1000000 /dev/urandom >"$TMP/bytes"
	lab 0 cat --ranks 2 "${no_daemons[@]}" <"$TMP/bytes"
	cmp "$TMP/bytes" "$TMP/stdout"
}

a_closed_reader_ends_the_ranks() {
	need_root
	timeout 20 ina lab run --ranks 2 "${no_daemons[@]}" -- yes | head -n 1
	[[ ${PIPESTATUS[0]} == 1 ]]
}

one_failure_fails_but_ends_nobody() {
	lab 1 '((INA_RANK != 1)) || exit 7; sleep 0.3; echo survived' --ranks 3 "${no_daemons[@]}"
	lines 2 survived "$TMP/stdout"
	expect_match 'rank 1 exited with status 7' "$TMP/stderr"
	expect_status 1 ina lab run --ranks 1 "${no_daemons[@]}" -- "$TMP/absent"
	expect_match 'cannot run .*absent' "$TMP/stderr"
}

machine() {
	ip -br link | cut -d' ' -f1
	grep -c ina-lab /proc/self/mounts || true
	find /run -maxdepth 1 -name 'ina-lab*'
}

both_started() {
	[[ $(wc -l <"$TMP/pids") == 2 ]]
}

all_gone() {
	! ps -o stat= -p "$(xargs <"$TMP/pids")" | grep -qv Z
}

# ended_by SIGNAL STATUS [supervisor]: signals the lab, or its supervisor. The ranks
# ignore SIGINT and SIGTERM, and each has a child in another session.
ended_by() {
	local before lab target status=0

	need_root
	before=$(machine)
	: >"$TMP/pids"
	ina lab run --ranks 2 --rate 10mbit "${no_daemons[@]}" -- sh -c \
		'trap "" INT TERM; setsid sleep 60 & echo $PPID $$ $! >>"$TMP/pids"; wait' &
	lab=$! target=$!
	wait_until 20 both_started
	[[ $(machine) == "$before" ]]
	[[ -z ${3-} ]] || read -r target _ <"$TMP/pids"
	kill "-$1" "$target"
	wait_until 10 all_gone
	wait "$lab" || status=$?
	[[ $status == "$2" && $(machine) == "$before" ]]
}

nothing_left_after_ctrl_c() { ended_by INT 130; }
nothing_left_after_kill() { ended_by KILL 137; }
nothing_left_after_the_supervisor_dies() { ended_by KILL 1 supervisor; }

nothing_left_after_success() {
	lab 0 'setsid sleep 60 & echo $! >>"$TMP/pids"' --ranks 2 "${no_daemons[@]}"
	both_started
	all_gone
}

labs_run_side_by_side() {
	need_command ping
	on_rank_0 'ina lab run --ranks 3 --switch none --fast-path off -- ping -c1 -W5 10.23.0.3
		[[ ! -e $INA_LAB/host2 ]]; ping -c1 -W5 10.23.0.2' --ranks 2 "${no_daemons[@]}"
}

# 100 frames of 1442 bytes, less the burst, need 0.45 s at 2 Mbit/s.
links_are_shaped() {
	need_command ping tc
	on_rank_0 'ping -c1 -W5 10.23.0.2; ping -q -c100 -l100 -S1000000 -s1400 -w20 10.23.0.2
		ina lab exec wire -- tc qdisc' --ranks 2 --racks 2 --rate 2mbit "${no_daemons[@]}"
	expect_match ' 100 received' "$TMP/stdout"
	awk -F/ '/^rtt/ { slowest = $6 } END { exit slowest < 400 }' "$TMP/stdout"
	lines 8 'tbf .* rate 2Mbit burst 3[12][0-9]{3}b' "$TMP/stdout"
	on_rank_0 'ina lab exec wire -- tc -j qdisc' --ranks 1 --rate 400mbit "${no_daemons[@]}"
	holds '[.[] | select(.kind == "tbf").options.burst] | length == 2 and all(. - 125000 | fabs < 500)'
}

# A ping and its reply cross four links, so 656 of 1000 return, give or take 15.
links_lose_packets() {
	local received

	need_command ping nft
	on_rank_0 'ping -q -c1000 -l10 -i0.002 -W0.5 10.23.0.2' --ranks 2 --loss 10% "${no_daemons[@]}"
	received=$(grep -Eo '[0-9]+ received' "$TMP/stdout")
	((${received% *} > 560 && ${received% *} < 750)) || fail "$received"
}

# Without GRO on every veth, XDP's frames would vanish.
reach_all() {
	need_command ping ethtool
	lab 0 'for address in $(cat "$INA_LAB"/*/address); do
			ping -c1 -W5 -M do -s 8900 "$address"
		done
		((INA_RANK == 0)) || exit 0
		for net in "$INA_LAB"/*/net; do
			ina lab exec "$(basename "${net%/*}")" -- sh -c "ip -br link show type veth |
				cut -d@ -f1 | xargs -n1 ethtool -k | grep generic-receive-offload"
		done' --mtu 9000 "${no_daemons[@]}" "$@"
}

racks_are_connected() {
	reach_all --ranks 5 --racks 2 --rate 1gbit
	lines 40 ' 1 received' "$TMP/stdout"
	lines 28 'offload: on' "$TMP/stdout"
	on_rank_0 'ina lab exec switch1 -- ls /sys/class/net/br0/brif | xargs' \
		--ranks 5 --racks 2 "${no_daemons[@]}"
	expect_match '^host3 host4 spine$' "$TMP/stdout"
}

one_armed_over_ipv6() {
	[[ -e /proc/net/if_inet6 ]] || skip "needs IPv6"
	reach_all --ranks 2 --one-armed 3 --ipv6
	lines 12 'bytes from fd23::' "$TMP/stdout"
	lines 10 'offload: on' "$TMP/stdout"
}

most_ranks() {
	need_command ping
	ulimit -Sn 256
	lab 0 'ping -c1 -W30 10.23.1.0; ulimit -Sn' --ranks 256 --racks 16 "${no_daemons[@]}"
	lines 256 '^256$' "$TMP/stdout"
}

# mock_inad SCRIPT: the lab prefers the inad that lies beside it.
mock_inad() {
	cp "$INA_BUILD/bin/ina" "$TMP"
	printf '#!/bin/sh\n%s\n' "$1" >"$TMP/inad"
	chmod +x "$TMP/inad"
	PATH=$TMP:$PATH
}

daemons_are_configured() {
	local show='cd "$INA_LAB"; grep -E "^(endpoint|above|parent|mode|slots|interfaces|fast)" */inad.conf'

	mock_inad 'echo ready >&2; exec sleep 60'
	on_rank_0 "$show" --ranks 2 --racks 2 --slots 64 --switch xdp
	lines 17 '' "$TMP/stdout"
	expect_match '^host1/inad.conf:endpoint = 10.23.2.2$' "$TMP/stdout"
	lines 4 '^host./inad.conf:(above = 10.23.4.1|fast_path = auto)$' "$TMP/stdout"
	lines 2 '^switch./inad.conf:parent = 10.23.4.1$' "$TMP/stdout"
	lines 9 '^s.*:(mode = xdp|slots = 64|interfaces = br0)$' "$TMP/stdout"

	on_rank_0 "$show" --ranks 1 --one-armed 2 --fast-path off
	lines 5 '' "$TMP/stdout"
	lines 3 '^host0.*:(fast_path = off|endpoint = 10.23.5.[12] capacity=1)$' "$TMP/stdout"
	lines 2 '^endpoint.*:mode = auto$' "$TMP/stdout"
}

daemons_can_be_killed_and_started() {
	mock_inad 'echo $$ >>"$TMP/pids"; trap "echo stopped; exit" TERM; echo ready
		while :; do sleep 0.1; done'
	on_rank_0 'status() { "$@" || echo "status $?"; }
		status ina lab daemon switch0 start
		ina lab daemon switch0 kill
		status ina lab daemon switch0 stop
		ina lab daemon switch0 start
		ina lab daemon switch0 stop
		ina lab daemon switch0 start
		status ina lab daemon switch9 kill
		cat "$INA_LAB/switch0/inad.log"
		ina lab exec switch0 -- printenv INA_AGENT' --ranks 1
	diff <(xargs <"$TMP/stdout") - <<<"status 1 status 1 status 2 ready ready stopped ready\
 /run/ina-lab/switch0/inad.sock"
	all_gone
}

a_failing_daemon_shows_its_log() {
	mock_inad 'echo "port already in use" >&2; sleep 0.2; exit 1'
	lab 1 'echo ran' --ranks 1
	expect_match 'host0: port already in use' "$TMP/stderr"
	[[ ! -s $TMP/stdout ]]
}

a_guest_starts_no_other() {
	[[ ! -e /proc/modules ]] || skip "this kernel may load the module"
	INA_GUEST=6.12 lab 1 true --ranks 1 --engine module
	expect_match 'the guest has no AF_INA sockets' "$TMP/stderr"
	mock_inad false
	lab 1 true --ranks 1 --engine mixed
	expect_match 'no scripts/guest.sh' "$TMP/stderr"
}

ktap_run environment lines_stay_whole_and_streams_apart bytes_pass_unchanged \
	a_closed_reader_ends_the_ranks one_failure_fails_but_ends_nobody \
	nothing_left_after_{success,ctrl_c,kill,the_supervisor_dies} labs_run_side_by_side \
	links_are_shaped links_lose_packets racks_are_connected one_armed_over_ipv6 \
	most_ranks daemons_are_configured daemons_can_be_killed_and_started \
	a_failing_daemon_shows_its_log a_guest_starts_no_other
