#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Help, wrong usage and exit statuses.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
PATH=$INA_BUILD/bin:$INA_BUILD/bench:$PATH

# refused REGEX COMMAND...
refused() {
	expect_status 2 timeout 10 "${@:2}"
	expect_match "$1" "$TMP/stderr"
	[[ ! -s $TMP/stdout ]] || fail "wrong usage wrote to stdout: ${*:2}"
}

every_command_has_help() {
	local command commands

	expect_status 0 ina --help
	mapfile -t commands < <(awk '/^  [a-z]/ { print $1 }' "$TMP/stdout")
	[[ ${commands[*]} == *bench*lab* ]]
	for command in "${commands[@]}" lab\ {run,exec,daemon}; do
		# shellcheck disable=SC2086
		expect_status 0 ina $command --help
		expect_match "^Usage: ina $command" "$TMP/stdout"
	done
	expect_status 0 ina bench -h
	expect_status 0 ina --version
	expect_match '^ina [0-9]+\.[0-9]+' "$TMP/stdout"
}

unknown_words() {
	refused '^Usage: ina COMMAND' ina
	refused "^ina: unknown command 'nonsense'" ina nonsense
	refused "^ina lab: unknown command 'walk'" ina lab walk
	refused "unknown option '--nonsense'" ina lab run --nonsense
	refused "unknown option '-z'" ina bench -z
	refused "unexpected argument 'extra'" ina bench extra
	refused '--ranks needs a value' ina lab run --ranks
}

lab_values() {
	local option value

	while read -r option value; do
		refused "^ina lab run: $option must be .*'$value'" \
			ina lab run --ranks 2 "$option" "$value" -- true
	done <<-EOF
	--ranks 0
	--ranks 257
	--ranks -1
	--ranks 2x
	--ranks 18446744073709551618
	--rate 100
	--rate 0mbit
	--rate nanmbit
	--loss 1
	--loss 101%
	--loss -1%
	--loss 0.000001%
	--mtu 100
	--slots 0
	--one-armed 17
	--switch hardware
	--fast-path yes
	--engine dpdk
	EOF
}

lab_combinations() {
	refused '--ranks is missing' ina lab run -- true
	refused 'command to run is missing' ina lab run --ranks 2 --
	refused '--racks 3 needs' ina lab run --ranks 2 --racks 3 -- true
	refused '--ipv6 needs an --mtu' ina lab run --ranks 2 --ipv6 --mtu 1000 -- true
	refused 'only inside' ina lab exec host0 -- true
	refused 'only inside' ina lab daemon host0 kill
	refused 'one of kill, stop, start' ina lab daemon host0 pause
}

bench_values() {
	refused "-b must be a size .*'8Q'" ina bench -b 8Q
	refused "-e must be a size .*at most" ina bench -e 99999G
	refused '-b must not be more than -e' ina bench -b 2M -e 1M
	refused '-i must be more than 0' ina bench -i 0
	refused '-n must be a number from 1' ina bench -n 0
	refused '-d must be one of .*float' ina bench -d int8
	refused '-o must be one of sum' ina bench -o prod
	refused '--size must be a positive multiple' compare --size 6
	refused '--rate must be a rate' compare --rate fast
}

lab_needs_root() {
	local as_user=()

	cp "$INA_BUILD/bin/ina" "$TMP"
	chmod 755 "$TMP/ina"
	((EUID)) || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	expect_status 1 "${as_user[@]}" "$TMP/ina" lab run --ranks 1 -- true
	expect_match 'needs root.*sudo' "$TMP/stderr"
}

full_output_fails() {
	expect_status 1 sh -c 'ina --help >/dev/full'
	expect_match 'cannot write' "$TMP/stderr"
}

ktap_run every_command_has_help unknown_words lab_values lab_combinations \
	bench_values lab_needs_root full_output_fails
