# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Cases that run jobs of sum_rank in a lab. A case begins with `lab OPTION...`,
# and the rest of it runs inside, on host0. The script ends with `lab_run`.
#
# Conditions are arithmetic over the names that sum_rank prints.

# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
PATH=$INA_BUILD/bin:$PATH

sum_rank=$INA_BUILD/selftests/lib/sum_rank
# shellcheck disable=SC2034 # for the cases
mostly_merged='merged * 10 >= fragments * 8'
# The time-out in seconds for waits. It is longer in a guest, whose CPU is emulated.
patience=${INA_GUEST:+120}
[[ ${INA_GUEST-} != debug ]] || patience=600
: "${patience:=30}"
export INA_TIMEOUT=$patience INA_LOG=info

# The job that the functions below act on. Its rank R writes $TMP/$job.R.out
# and $TMP/$job.R.err.
job=job
declare -A pid

# lab_run CASE...: ktap_run, or in a lab the one case that started it.
lab_run() {
	if [[ -n ${LAB_CASE-} ]]; then
		set -eE
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $?: $BASH_COMMAND" >&2' ERR
		trap 'lab_end $?' EXIT
		"$LAB_CASE"
		exit
	fi
	LAB_KEPT=$(mktemp -d) || exit 1
	export LAB_KEPT
	: >"$LAB_KEPT/notes"
	trap 'cat "$LAB_KEPT/notes"; rm -r "$LAB_KEPT"' EXIT
	ktap_run "$@"
}

lab_end() {
	set +e
	trap - ERR
	[[ $1 != [04] ]] || return 0
	tail -n 2 "$TMP"/*.[0-3].out 2>/dev/null | cut -c -600
	grep -s "" "$TMP"/*.[0-3].err "$INA_LAB"/{host[01],[se]*}/inad.log |
		sed "s,^[^:]*/\\(tmp\\|ina-lab\\)/,,"
}

# shellcheck disable=SC2154,SC2016 # ktap_run sets them; the ranks' shells expand
lab() {
	local status=0

	[[ -z ${LAB_CASE-} ]] || return 0
	need_root
	need_command inad nft
	export TMP ktap_dir
	LAB_CASE=$ktap_name timeout $((patience * 5)) ina lab run --engine user "$@" -- \
		sh -c 'case $INA_AGENT in */host0/*) exec "$0" ;; esac' "$0" || status=$?
	[[ ! -e $ktap_dir/skip ]] || status=4
	exit $status
}

# xdp_lab OPTION...: with XDP everywhere, and sums whose words it can merge.
xdp_lab() {
	export INA_FLOATS=fixed
	lab --switch xdp --fast-path on "$@"
}

# For cases that count resends or what is merged, and lose nothing: a rank that a
# busy machine delays must not be mistaken for packet loss.
no_early_time_outs() {
	export INA_TUNE=${INA_TUNE:+$INA_TUNE,}rto_min_us=250000
}

# note TEXT: a measurement, shown after the last case.
note() {
	echo "# $LAB_CASE: $*" >>"$LAB_KEPT/notes"
}

on() {
	ina lab exec "$1" -- "${@:2}"
}

# ip_on NODE COMMAND...: each argument is one command of ip's.
ip_on() {
	printf '%s\n' "${@:2}" | on "$1" ip -batch -
}

# filter RULE...: replaces the tests' rules for all links. Needs a wire.
filter() {
	local rule

	{
		echo 'add table bridge test; flush table bridge test'
		echo 'add chain bridge test links { type filter hook forward priority 1; }'
		for rule; do
			echo "add rule bridge test links $rule"
		done
	} | on wire nft -f -
}

# configure NODE SED-SCRIPT: restarts the node's inad with a changed config.
configure() {
	ina lab daemon "$1" stop
	sed -i "$2" "$INA_LAB/$1/inad.conf"
	ina lab daemon "$1" start
}

# configure_switch NODE LINE...: adds the lines to its [switch], which is last.
configure_switch() {
	printf '%s\n' "${@:2}" >>"$INA_LAB/$1/inad.conf"
	configure "$1" ''
}

# switch_counter NODE NAME
switch_counter() {
	need_command jq
	on "$1" ina switch --json | jq -e ".switch.counters.$2"
}

daemon_pid() {
	need_command jq
	on "$1" "$INA_BUILD/selftests/inad/request" '{"command": "status"}' | jq .pid
}

# power_off NODE: its inad and its XDP programs go, with all that they knew.
power_off() {
	ina lab daemon "$1" kill
	rm -f "$INA_LAB/bpf/$1"/*
}

serve_metrics() {
	configure "$1" '1a metrics = 127.0.0.1:9423'
}

scrape() {
	on "$1" bash -c 'exec 3<>/dev/tcp/127.0.0.1/9423
		printf "GET /metrics HTTP/1.0\r\n\r\n" >&3; cat <&3'
}

# metrics NODE CONDITION: over the node's metrics, less "ina_" and "_total".
metrics() {
	scrape "$1" | sed -nE 's/_total / /; s/^ina_(\w+) /\1=/p' >"$TMP/metrics-$1.out"
	satisfies "$(<"$TMP/metrics-$1.out")" "$2"
}

expect_metrics() {
	metrics "$@" || fail "not true of $1: $2: $(<"$TMP/metrics-$1.out")"
}

# satisfies "NAME=VALUE..." CONDITION. An unknown name ends the case.
satisfies() {
	[[ $1 == *=* ]] || return 1
	# shellcheck disable=SC2086
	local - $1
	set -u
	(($2))
}

# start_rank RANK COMMAND...: ${engines[@]} are the owners, taken in turn.
engines=(user)
start_rank() {
	# The last job's lines must be gone before the caller looks for this one's.
	: >"$TMP/$job.$1.out"
	INA_RANK=$1 INA_ENGINE=${engines[$1 % ${#engines[@]}]} \
		ina lab exec "${host:-host$1}" -- "${@:2}" >"$TMP/$job.$1.out" 2>"$TMP/$job.$1.err" &
	pid[$job.$1]=$!
}

# start_job SUM_RANK-ARGUMENT...
start_job() {
	local r

	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		start_rank $r "$sum_rank" "$@"
	done
}

# expect_ends STATUS: waits for all ranks.
expect_ends() {
	local r status

	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		status=0
		wait "${pid[$job.$r]}" || status=$?
		[[ $status == "$1" ]] || fail "rank $r of $job ended with status $status"
	done
}

end_job() {
	expect_ends 0
}

run_job() {
	start_job "$@"
	end_job
}

# result RANK [NAME]: sets $result to the rank's last line, or one value of it.
result() {
	local lines

	mapfile -t lines <"$TMP/$job.$1.out"
	result=${lines[-1]}
	[[ -z ${2-} ]] || result=${result#* "$2"=} result=${result%% *}
}

expect_ranks() {
	local r

	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		result $r
		satisfies "$result" "$1" || fail "not true of rank $r: $1: $result"
	done
}

# expect_total NAME: the counter is above 0 on some rank.
expect_total() {
	local r

	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		result $r "$1"
		((result == 0)) || return 0
	done
	fail "$1 is 0 on every rank"
}

# loopback_hash SUM_RANK-ARGUMENT...: prints the hash of the sum by libina's engine
# on loopback, which has no inad, no switch, no loss and no groups.
loopback_hash() {
	local all="$INA_WORLD_SIZE ${INA_FLOATS-} $*" job=loopback kept r

	kept=$LAB_KEPT/${all//[^[:alnum:]]/}
	if [[ ! -e $kept ]]; then
		for ((r = 0; r < INA_WORLD_SIZE; r++)); do
			host=host0 start_rank $r env -u INA_REQUIRE INA_ENGINE=user INA_SHM=off \
				INA_AGENT="$TMP/none" INA_ROOT=127.0.0.1:23100 "$sum_rank" "$@"
		done
		end_job
		result 0 hash
		echo "$result" >"$kept"
	fi
	cat "$kept"
}

# expect_hash HASH: of the last job, whose ranks have compared theirs.
expect_hash() {
	result 0 hash
	[[ $result == "$1" ]] || fail "hash $result, not $1"
}

# expect_same_bits SUM_RANK-ARGUMENT...: runs a job, and compares with loopback.
expect_same_bits() {
	local flat

	flat=$(loopback_hash "$@")
	run_job "$@"
	expect_hash "$flat"
}

# expect_real_gradients LABEL: the same for each step in $INA_GRADIENTS, on 8 ranks.
expect_real_gradients() {
	local first

	for first in "$INA_GRADIENTS"/step*-rank0.f32; do
		expect_same_bits "${first%0.f32}%d.f32"
		result 0 error
		awk "BEGIN { exit !($result < 1e-7) }" || fail "$first: error $result"
		note "$1, ${first##*/}: $(grep -o 'error=.* same=1' "$TMP/$job.0.out")"
	done
}

need_gradients() {
	[[ -n ${INA_GRADIENTS-} ]] || skip "INA_GRADIENTS names no folder of stepS-rankR.f32"
}

# mark: sets $mark to the time in ms. Only later sums count for await.
# shellcheck disable=SC2034 # conditions use it
mark() {
	mark=$((${EPOCHREALTIME/[.,]/} / 1000))
}

# A job of short sums, back to back, until end_stream.
stream=(--count 100000 --until "${TMP-}/stop")
start_stream() {
	mark
	start_job "${stream[@]}"
}

end_stream() {
	: >"$TMP/stop"
	end_job
}

all_ranks_summed() {
	local r line lines

	took=0
	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		kill -0 "${pid[$job.$r]}" || fail "rank $r of $job has ended"
		[[ -e $TMP/$job.$r.out ]] || return 1
		mapfile -t -s "${seen[r]:-0}" lines <"$TMP/$job.$r.out"
		for line in "${lines[@]}"; do
			[[ $line == *endpoint_failures=?* ]] || return 1
			if satisfies "$line" "began > mark && ($1)"; then
				satisfies "$line" 'took = ended - mark > took ? ended - mark : took'
				continue 2
			fi
			seen[r]=$((${seen[r]:-0} + 1))
		done
		return 1
	done
}

# await CONDITION: until every rank has made a sum since the mark of which it is
# true. Sets $took to the ms from the mark to the end of the last of those.
await() {
	local seen=()

	wait_until "$patience" all_ranks_summed "$1"
}

# expect_return CONDITION: true again within ten seconds of the mark.
expect_return() {
	await "$1"
	note "back after $took ms"
	((took < 10000)) || fail "true only after $took ms: $1"
}

# expect_no_stall: ends the stream. No sum waited for a lease, of 4 s, to run out.
expect_no_stall() {
	end_stream
	result 0 longest_ms
	note "longest sum $result ms"
	expect_ranks 'longest_ms < 3000'
}
