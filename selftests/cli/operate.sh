# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# For the tests of the operator's commands, here and in the guest.

# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
PATH=$INA_BUILD/bin:$PATH
nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)
job=7

# expect_json FILTER: of the last command's output.
expect_json() {
	jq -e "$1" "$TMP/stdout" >/dev/null || fail "not $1: $(<"$TMP/stdout")"
}

# reports FILTER COMMAND...: a condition for wait_until.
reports() {
	"${@:2}" --json | jq -e "$1" >/dev/null
}

on() {
	ina lab exec "$1" -- "${@:2}"
}

# finds STATUS NODE LEVEL CHECK TEXT CURE: ina doctor on NODE exits with STATUS and
# has such a finding. TEXT and CURE are regexes.
finds() {
	expect_status "$1" on "$2" ina doctor --json
	expect_finding "${@:3}"
}

expect_finding() {
	expect_json "any(.findings[]; .level == \"$1\" and .check == \"$2\" and
		(.text | test(\"$3\")) and (.cure // \"\" | test(\"$4\")))"
	expect_json 'all(.findings[]; .level == "ok" or .cure)'
}

# in_lab FUNCTION OPTION...: runs FUNCTION once, on host0 of a new lab.
in_lab() {
	need_root
	need_command jq
	export TMP ktap_dir
	timeout 200 ina lab run "${@:2}" -- bash -c "
		((INA_RANK == 0)) || exit 0
		$(declare -p nobody job; declare -f)
		set -e
		$1"
}

# start_job ENGINE...: an endless job with those owners. Sets ${pid[RANK]}.
start_job() {
	local rank=0 engine

	trap 'kill -KILL "${pid[@]}"' EXIT
	for engine; do
		INA_RANK=$rank INA_ENGINE=$engine INA_JOB=$job ina lab exec "host$rank" -- \
			ina bench -b 256K -e 256K -n 1000000 -w 0 -c 0 >/dev/null &
		pid[rank++]=$!
	done
	wait_until 60 reports '.flows[0].info.counters.messages > 4' ina job
}

# window_is NODE N
window_is() {
	reports ".flows[0].info.link_window == $2" on "$1" ina job show "$job"
}

# names_straggler RANK NODE...: ina top names RANK on one of the nodes, which is left
# in $witness. The reducer of the awaited fragment sends no query, so may not know.
names_straggler() {
	for witness in "${@:2}"; do
		reports ".samples[0].flows[0] | .stragglers == [$1] and .waiting_share == 1 and .gbps == 0" \
			on "$witness" ina top --interval 0.2 && return
	done
	return 1
}

# as_nobody ARGUMENT...: ina, from where that user can run it.
as_nobody() {
	[[ -e $TMP/ina ]] || install "$INA_BUILD/bin/ina" "$TMP"
	"${nobody[@]}" "$TMP/ina" "$@"
}
