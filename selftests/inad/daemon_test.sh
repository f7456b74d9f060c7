#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# inad's config, its operators' requests, and jobs on loopback and in the lab.

# shellcheck disable=SC2317 # ktap_run calls the cases by name
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

INAD=$INA_BUILD/selftests/inad/inad
REQUEST=$INA_BUILD/selftests/inad/request
SUM=$INA_BUILD/selftests/lib/sum_rank
TOP='version = 1\nkey_file = key\n'

configure() {
	cd "$TMP" || fail "no $TMP"
	(umask 077 && echo "a key for this test alone" >key)
	printf '%b' "$1" >conf
}

refused() {
	configure "$1"
	expect_status 2 "$INAD" --config conf --check
	expect_match "^inad: conf:$2" "$TMP/stderr"
}

# holds COMMAND JQ-CONDITION
holds() {
	"$REQUEST" "{\"command\": \"$1\"}" | jq -e "$2"
}

# start CONFIG: runs inad without privilege, from a copy that any user can reach.
start() {
	need_command jq setpriv
	configure "${TOP}socket = sock\nports = 24300-24399\n$1"
	cp "$INAD" "$SUM" "$REQUEST" .
	as=()
	if [[ $EUID == 0 ]]; then
		chown -R 65534 .
		as=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	fi
	"${as[@]}" ./inad --config conf 2>log &
	daemon=$!
	trap 'kill -9 $(jobs -p) 2>/dev/null || :; cat log' EXIT
	export INA_AGENT=$TMP/sock
	wait_until 10 grep -qw ready log
}

stop() {
	kill "$daemon"
	wait "$daemon"
}

ranks() {
	pids=()
	for rank in 0 1 2; do
		INA_SHM=off INA_RANK=$rank INA_WORLD_SIZE=3 INA_ROOT=127.0.0.1:24310 INA_JOB=7 \
			INA_ENGINE=user INA_TIMEOUT=20 INA_TUNE=port_min=24300,port_max=24399 \
			"${as[@]}" ./sum_rank "$@" >"rank$rank" &
		pids+=($!)
	done
}

bad_configs() {
	refused 'version = 2\n' '1: .*reads version 1'
	refused 'key_file = key\n[host]\n' '1: no version'
	refused "$TOP" '1: nothing to do'
	refused "${TOP}colour = red\n" '3: unknown key "colour"'
	refused "${TOP}slots = 1\n" '3: slots belongs under \[switch\]'
	refused "${TOP}ports = 2000-2003\n" '3: .*at least 8'
	refused "${TOP}[hots]\n" '3: .*neither'
	refused "${TOP}[host]\r\n\r\nendpoint = spine:1\r\n" '5: endpoint is "spine:1"'
	for name in 10.0.0.256 10.1 0x7f000001 a..b -a a,b "$(printf 'a%.0s' {1..64})"; do
		refused "${TOP}[host]\nendpoint = $name\n" '4: .*give a host name or an'
	done
	refused "${TOP}[host]\nendpoint = \"a\"\n" '4: write the value of endpoint without quotes'
	refused "${TOP}[host]\nendpoint = pool\nendpoint = Pool capacity=1\n" '5: .*twice'
	refused "${TOP}[host]\n$(printf 'endpoint = e%s\\n' {1..17})" '20: more than 16'
	refused "${TOP}[host]\nendpoint = ::1 capacity=1,5\n" '4: capacity is "1,5"'
	refused "${TOP}[host]\nendpoint = ::1\nendpoint = 0::1\n" '5: .*twice'
	refused "${TOP}[host]\nfast_path = yes\n" '4: .*give auto, on or off'
	refused "${TOP}[host]\nendpoint = ::1 capacity=1\nabove = ::2\n" '5: above needs an endpoint'
	refused "${TOP}[host]\nendpoint = ::1\nabove = ::2\nabove = ::2\n" '6: .*twice'
	refused "${TOP}[host]\n$(printf 'above = ::%s\\n' {1..8})" '11: more than 7 switches'
	refused "${TOP}[switch]\nworkers = 65\n" '4: workers is'
	refused "${TOP}[switch]\nslots = 1\nslots = 2\n" '5: .*on line 4'
	refused "${TOP}[switch]\nmode = xdp\n" '4: .*needs interfaces'
	refused "${TOP}[job 7]\n" '3: any user can pick .*\[user NAME job NUMBER\]'
	refused "${TOP}[user no-such-user]\n" '3: .*neither a user'
	refused "${TOP}[user root job x]\n" '3: the job is'
	refused "${TOP}[user root job 7]\n[User 0 Job 7]\n" '4: .*twice'
	refused "${TOP}[jobs]\nweight = 0\n" '4: weight is'
	refused "${TOP}[jobs]\nquota = 1\nquota = 2\n" '5: .*twice'
	refused "${TOP}[jobs]\nslots = 1\n" '4: unknown key "slots"'
	refused "${TOP}[switch]\nquota = 1\n" '4: quota belongs under \[jobs\]'
	chmod 644 key
	refused "${TOP}[host]\n" '2: .*chmod 600'
}

config_as_people_save_it() {
	start '\r\n[Switch] # here\r\n\tMode=USER\r\n\r\nslots = 77'
	holds status '.config.switch == {mode: "user", interfaces: [], slots: 77}'
	stop
	configure "\xef\xbb\xbf${TOP}[host]"
	expect_status 0 "$INAD" --config conf --check
}

reload() {
	start '[host]\nendpoint = 127.0.0.2\n'
	printf 'endpoint = 127.0.0.1 capacity=2.5\nfast_path = off\n' >>conf
	kill -HUP "$daemon"
	wait_until 5 grep -q reloaded log
	expect_match 'fast_path has changed, which needs a restart' log
	holds status '.config.host.fast_path and [.endpoints[].capacity] == [2.5, null]'
	printf 'endpoint = 127.0.0.3\nnonsense\n' >>conf
	kill -HUP "$daemon"
	wait_until 5 grep -q 'conf:10: .*old config stays' log
	holds status '.endpoints | length == 2'
	stop
}

merges_without_root() {
	start 'metrics = 127.0.0.1:24398\n[host]\nendpoint = 127.0.0.1\n[switch]\n'
	ranks --count 200000
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	expect_match ' wrong=0 .* endpoints_up=1 .* merged=[1-9]' rank1
	wait_until 5 holds switch '.jobs == [] and .joins.left == 3 and .counters.merged > 0'
	exec 3<>/dev/tcp/127.0.0.1/24398
	printf 'GET /metrics HTTP/1.1\r\n\r\n' >&3
	timeout 5 cat <&3 >metrics
	expect_match "^ina_switch_merged_total $(holds switch .counters.merged)\$" metrics
	expect_match '^ina_joins_left_total 3$' metrics
	expect_match '^ina_flows 0$' metrics
	expect_match '^ina_job_bytes_total.job_number="7",uid="[0-9]+". [1-9][0-9]{6}' metrics
	expect_match '^ina_switch_answered_total [1-9]' metrics
	expect_match "^ina_switch_workers $(holds switch .workers)\$" metrics
	stop
}

# The mock answers as the inad of version 1 did: a grant that ends before its version.
an_inad_of_another_version_is_named() {
	need_command perl
	cd "$TMP"
	cp "$SUM" .
	# shellcheck disable=SC2016 # Perl's variables
	perl -MSocket -e 'socket(my $inad, AF_UNIX, SOCK_SEQPACKET, 0) or die;
		bind($inad, pack_sockaddr_un("new")) && listen($inad, 3) && rename("new", "sock") or die;
		alarm 60;
		for (1..3) { accept($rank[$_], $inad); recv($rank[$_], my $flow, 65536, 0);
			send($rank[$_], pack("V a256 V", 2, "", 1), 0) }' &
	wait_until 10 test -S sock
	as=()
	INA_AGENT=$TMP/sock INA_LOG=info ranks --count 1000 2>log
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	expect_match 'no switch endpoint: inad speaks version 1, and this libina version 2' log
}

operators() {
	local tune='{"command": "tune", "job": 7, "tunables": {"window_max": 9}}'

	start '[host]\nendpoint = 127.0.0.1\n[switch]\n'
	ranks --count 100000 --repeat 100000
	wait_until 10 holds flows '[.flows[] | select(.info.counters.merged > 0)] | length == 3'
	"$REQUEST" "$tune" | jq -e '.flows == 3'
	wait_until 10 holds flows 'all(.flows[]; .info.link_window <= 9)'
	expect_status 1 "$REQUEST" "${tune/9/0}"
	expect_match 'from 1 to 1024' stderr
	if [[ $EUID == 0 ]]; then
		as=(setpriv --reuid 65533 --regid 65533 --clear-groups)
		"${as[@]}" ./request '{"command": "flows"}' | jq -e '.flows == []'
		expect_status 1 "${as[@]}" ./request "$tune"
		expect_match 'only root' stderr
	fi
	kill "${pids[@]}"
	"$REQUEST" '{"command": "probe", "endpoint": "127.0.0.1"}' | jq -e '.joined and .full'
	expect_status 1 "$REQUEST" '{"command": "probe", "endpoint": "127.0.0.2"}'
	stop
}

# Runs as each rank. Rank 0 kills and restarts two daemons under the job.
lab_rank() {
	local ina=$INA_BUILD/bin/ina node

	[[ $INA_RANK == 0 ]] || exec "$SUM" --repeat 100000
	"$SUM" --repeat 100000 &
	wait_until 10 holds flows '.flows[0].info.counters.merged > 0'
	for node in host0 switch0; do
		"$ina" lab daemon $node kill
		"$ina" lab daemon $node start
		grep 'took over' "${INA_AGENT/host0\/inad.sock/$node/inad.log}"
	done
	wait_until 10 holds flows '.flows[0] | .fast_path and .endpoints[0].joined'
	INA_AGENT=${INA_AGENT/host0/switch0} wait_until 10 holds switch \
		'.jobs[0] | .datapath == "xdp" and .size == 4 and .members == [0, 1, 2, 3]'
	"$REQUEST" '{"command": "probe", "endpoint": "10.23.2.1"}' | jq -e .full
	echo survived
	wait
}

xdp_tree_survives_restarts() {
	need_root
	need_command jq
	"$INA_BUILD/bin/ina" lab run --ranks 4 --racks 2 --rate 20mbit --engine user \
		--switch xdp --fast-path on -- "$0" rank >"$TMP/log" 2>&1 &
	trap 'kill $(jobs -p) || :; wait; cat "$TMP/log"' EXIT
	wait_until 40 grep -Eq 'survived|exited' "$TMP/log"
	expect_match survived "$TMP/log"
}

# shellcheck disable=SC2016 # the rank's shell expands
an_old_xdp_switch_goes_when_the_mode_is_auto() {
	need_root
	PATH=$INA_BUILD/bin:$PATH expect_status 0 ina lab run --ranks 1 --switch xdp -- sh -ec '
		ina lab daemon switch0 kill
		ina lab exec switch0 -- ip link | grep -c " xdp "
		sed -i /^mode/d "$INA_LAB/switch0/inad.conf"
		ina lab daemon switch0 start
		ina lab exec switch0 -- ip link | grep -c " xdp " || :'
	[[ $(xargs <"$TMP/stdout") == '1 0' ]]
}

# Rank 1 uses the inad of host0, as a rank in a container uses its host's.
other_namespace() {
	need_root
	# shellcheck disable=SC2016
	expect_status 0 "$INA_BUILD/bin/ina" lab run --ranks 2 --engine user \
		--fast-path on -- bash -c 'INA_AGENT=${INA_AGENT/host1/host0} INA_TIMEOUT=20 "$0" --count 100000' "$SUM"
	expect_match '^rank=0 .* fast_path=1 .* merged=[1-9]' "$TMP/stdout"
	expect_match '^rank=1 .* fast_path=0 .* merged=[1-9]' "$TMP/stdout"
}

if [[ ${1-} == rank ]]; then
	set -e
	lab_rank
fi
ktap_run bad_configs config_as_people_save_it reload merges_without_root operators \
	an_inad_of_another_version_is_named \
	xdp_tree_survives_restarts an_old_xdp_switch_goes_when_the_mode_is_auto other_namespace
