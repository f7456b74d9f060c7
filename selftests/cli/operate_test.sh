#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina job, switch, tune and top, with libina's engine as owner.
# shellcheck disable=SC2317 # ktap_run and in_lab call them by name

# shellcheck source=selftests/cli/operate.sh
. "$(dirname "$0")/operate.sh"

# refused REGEX ARGUMENT...
refused() {
	expect_status 2 timeout 10 ina "${@:2}"
	expect_match "$1" "$TMP/stderr"
	[[ ! -s $TMP/stdout ]] || fail "wrong usage wrote to stdout: ${*:2}"
}

help_and_manual() {
	local command flag

	cat "$INA_SOURCE"/docs/reference/{ina,lab,clusters,tenancy}.md >"$TMP/manual"
	for command in bench doctor job\ {list,show,new,set,del} lab\ {run,exec,daemon} \
		switch top tune; do
		# shellcheck disable=SC2086
		expect_status 0 ina $command --help
		expect_match "^Usage: ina $command" "$TMP/stdout"
		expect_match "ina $command|\`${command#* }[ \`]" "$TMP/manual"
		grep -Eo -e '--[a-z][a-z0-9_-]+' "$TMP/stdout" | sort -u | while read -r flag; do
			expect_match "\`[^\`]*${flag}[ \`]" "$TMP/manual"
		done
	done
}

bad_input() {
	local new=(job new 7 --size 2 --user 0 --root 127.0.0.1 --key-file) many=() i

	refused "number is missing" job show
	refused "job must be a number" job del 4294967296
	refused "needs --size, --root, --user and --key-file" job new 7 --size 2
	refused "cannot read $TMP/none" "${new[@]}" "$TMP/none"
	refused "is too long" "${new[@]}" /dev/zero
	printf '\xef\xbb\xbf\r\n' >"$TMP/key"
	refused "is empty" "${new[@]}" "$TMP/key"
	refused "neither a user's name" "${new[@]}" - --user no-such-user
	for i in node1 0.0.0.0 224.0.0.1 '[::1' '[]:1' : ''; do
		refused "not one host's address|the port is" "${new[@]}" - --root "$i"
	done
	refused "give --endpoint or NAME=VALUE" job set 7
	refused 'the port is "0"' job set 7 --endpoint 127.0.0.1:0
	refused "in host links" job set 7 --endpoint 127.0.0.1,capacity=nan
	refused "given twice" job set 7 --endpoint 127.0.0.1 --endpoint 127.0.0.1:5
	refused "none goes with no other" job set 7 --endpoint none --endpoint 127.0.0.1
	for i in {1..17}; do
		many+=(--endpoint "127.0.0.$i")
	done
	refused "more than 16 endpoints" job set 7 "${many[@]}"
	refused 'no tunable is called "windo"' tune windo
	refused "from 1 to 1024" tune window_max=0
	refused "not of the form NAME=VALUE" tune window_min window_max=9
	refused "window_min would be 9, above window_max" tune --job 7 window_min=9 window_max=8
	refused "port_min is the host's" tune --job 7 port_min=2000
	refused "--interval must be" top --interval nan
	refused "--count must be" top --count 0
	refused 'called "\\x1b\[2J\\xc2\\x9b"' tune $'\e[2J\xc2\x9b'
}

with_neither_module_nor_inad() {
	need_command jq
	[[ ! -e /sys/kernel/ina ]] || skip "the module is loaded"
	export INA_AGENT=$TMP/none
	expect_status 0 ina job
	expect_match "inad is not running" "$TMP/stdout"
	expect_status 0 ina job --json
	expect_json '. == {module: false, inad: false, flows: [], jobs: []}'
	expect_status 1 ina job show 7
	expect_match "no job 7" "$TMP/stderr"
	expect_status 1 ina job del 7
	expect_match "needs the module" "$TMP/stderr"
	expect_status 1 ina switch --json
	expect_match "no answer from inad" "$TMP/stderr"
	expect_status 0 ina tune
	expect_match "^window_max +1024 +1024 +1-1024 +largest link window" "$TMP/stdout"
	INA_TUNE=window_max=64 expect_status 0 ina tune window_max --json
	expect_json '.tunables | length == 1 and .[0].value == 64 and .[0].default == 1024'
	expect_status 1 ina tune window_max=64 rto_min_us=500
	expect_match "INA_TUNE=window_max=64,rto_min_us=500$" "$TMP/stderr"
	expect_status 0 ina top --count 2 --interval 0.1
	[[ $(grep -c STRAGGLER "$TMP/stdout") == 2 && $(<"$TMP/stdout") != *$'\e'* ]]
	# shellcheck disable=SC2016
	timeout 10 bash -c 'ina top --interval 0.1 | head -n 1'
}

watch_job() {
	start_job user user user user
	expect_status 0 ina job
	expect_match "^ +7 +0 +4 root +${pid[0]} engine open +yes +1 of 1$" "$TMP/stdout"
	expect_status 0 ina job show "$job"
	expect_match "endpoint +10.23.2.1, in use$" "$TMP/stdout"
	expect_status 0 as_nobody job --json
	expect_json '.inad and .flows == []'

	expect_status 0 ina switch
	expect_match "^endpoint 10.23.2.1: joins acknowledged" "$TMP/stdout"
	expect_status 0 on switch0 ina switch
	expect_match "^job 7: ranks 0-3 of 4, merged in XDP" "$TMP/stdout"
	expect_match "^  parent 10.23.4.1:23000 .* ranks 2-3$" "$TMP/stdout"
	expect_status 0 on spine ina switch --json
	expect_json '.switch | .slots == 2048 and .workers > 0 and .counters.answered > 0 and
		([.jobs[0].neighbours[].ranks] | sort) == [[0, 1], [2, 3]]'

	expect_status 0 ina top --json --count 2 --interval 0.5
	expect_json '.samples | length == 2 and (.[1].flows[0] | .gbps > 0 and .gbps < 0.025 and
		.merged_share > 0.5 and .xdp_share > 0 and .loss_share < 0.1 and .rtt_us > 0)'
}

a_tree_at_work() {
	in_lab watch_job --ranks 4 --racks 2 --rate 20mbit --switch xdp --fast-path on
}

stop_each_rank() {
	local rank

	start_job user user user
	for rank in 1 2; do
		kill -STOP "${pid[rank]}"
		wait_until 10 names_straggler "$rank" host0 "host$((3 - rank))"
		expect_status 0 on "$witness" ina top --once --interval 0.2
		expect_match " $rank \(100%\)$" "$TMP/stdout"
		expect_status 0 on "host$rank" ina top --once --interval 0.1
		expect_match "\(silent\)$" "$TMP/stdout"
		kill -CONT "${pid[rank]}"
		wait_until 10 reports '.samples[0].flows[0].gbps > 0' ina top --interval 0.2
	done
}

top_names_a_stopped_rank() {
	in_lab stop_each_rank --ranks 3 --rate 20mbit
}

lose_packets() {
	start_job user user
	wait_until 10 reports '.samples[0].flows[0] | .loss_share > 0 and .merged_share == 0' \
		ina top --interval 0.5
}

top_shows_loss() {
	in_lab lose_packets --ranks 2 --rate 20mbit --loss 2% --switch none
}

tune_windows() {
	start_job user user
	expect_status 1 as_nobody tune --job "$job" window_max=9
	expect_status 1 ina tune --job 8 window_max=9
	expect_match "no job 8" "$TMP/stderr"
	expect_status 0 ina tune --job "$job" window_min=3 window_max=3 --json
	expect_json '[.tunables[].value] == [3, 3]'
	wait_until 10 window_is host0 3
	reports '.flows[0].info.link_window > 3' on host1 ina job
	ina job set "$job" window_min=17 window_max=17
	wait_until 10 window_is host0 17
	expect_status 1 ina job set "$job" --endpoint none
	expect_match "only from inad's config" "$TMP/stderr"
}

tune_changes_a_running_job() {
	in_lab tune_windows --ranks 2 --rate 20mbit
}

ktap_run help_and_manual bad_input with_neither_module_nor_inad a_tree_at_work \
	top_names_a_stopped_rank top_shows_loss tune_changes_a_running_job
