#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Links that delay, reorder, queue little or mark. A busy machine only makes a
# packet later, so no time has an upper bound here.
# shellcheck disable=SC2317 # ktap_run calls them by name
# shellcheck disable=SC2016 # the ranks' shells expand these

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
PATH=$INA_BUILD/bin:$PATH
export TMP

# on_host0 SCRIPT OPTION...: in a lab of two hosts and no daemon.
on_host0() {
	need_root
	need_command ping tc nft
	expect_status 0 timeout 60 ina lab run --ranks 2 --switch none --fast-path off "${@:2}" -- \
		bash -ec "((INA_RANK == 0)) || exit 0; $1"
}

# replies CONDITION: over ping's replies: their number n, the least and most time in
# ms, and how many were overtaken.
replies() {
	awk -F'[ =]' '/icmp_seq.*time=/ {
		n++; time = $(NF - 1)
		if (n == 1 || time < least) least = time
		if (time > most) most = time
		if ($6 < newest) overtaken++; else newest = $6
	} END {
		printf "n %d, least %g, most %g, overtaken %d\n", n, least, most, overtaken
		exit !('"$1"')
	}' "$TMP/stdout" >"$TMP/replies" || fail "not $1: $(<"$TMP/replies")"
}

# A ping and its reply cross four links.
every_link_delays_each_way() {
	on_host0 'ping -c5 -i0.01 -w20 10.23.0.2' --delay 12.5ms
	replies 'n >= 5 && least >= 50'
}

jitter_varies_the_delay_but_keeps_the_order() {
	on_host0 'ping -c100 -l100 -S1000000 -W20 10.23.0.2' --delay 20ms --jitter 20ms
	replies 'n == 100 && !overtaken && most - least > 10'
}

# Of 400 pings, 138 are late at least once, give or take 10.
late_packets_are_overtaken() {
	on_host0 'ping -c400 -l400 -S4000000 -W20 10.23.0.2' --reorder 10%:200ms
	replies 'n == 400 && most >= 200 && overtaken > 80 && overtaken < 200'
	on_host0 'ping -c3 -i0.01 -w20 10.23.0.2' --reorder 100%
	replies 'n >= 3 && least >= 80'
}

# With 10% loss on each of four links, 656 of 1000 pings return, give or take 15.
delayed_links_lose_packets() {
	on_host0 'ping -c1000 -l50 -i0.002 -W0.5 10.23.0.2' --loss 10% --delay 1ms
	replies 'n > 560 && n < 750'
}

# burst SECONDS OPTION...: 40 full frames at once into a link that sends 41 a second.
burst() {
	on_host0 'ping -c40 -l40 -s1472 -S1000000 -W'"$1"' 10.23.0.2 || true
		ina lab exec wire -- tc -j -s qdisc show dev host0-up >"$TMP/qdisc"' \
		--rate 100mbit --straggler host0:200:up "${@:2}"
}

# The shaper's burst lets two frames pass besides those that the queue holds.
a_queue_drops_what_exceeds_it() {
	local delay

	for delay in 0 1ms; do
		burst 0.1 --queue 8 --delay "$delay"
		jq -e '.[0] | .drops <= 31 and .drops >= 15' "$TMP/qdisc" >/dev/null || fail "$(<"$TMP/qdisc")"
	done
	burst 0.1
	jq -e '.[0].drops == 0' "$TMP/qdisc"
}

one_direction_can_be_slow() {
	on_host0 'ina lab exec wire -- tc -j qdisc' --rate 80mbit --straggler host1:10:down
	holds '[.[] | select(.kind == "tbf" and .options.rate != 1e7) | [.dev, .options.rate]] ==
		[["host1-down", 1e6]]'
}

# marked ip|ip6 TOS ADDRESS OPTION...: prints how many of 12 frames of 20 ms arrive marked.
marked() {
	on_host0 "ina lab exec host1 -- nft 'table inet t { chain in {
			type filter hook input priority 0; $1 ecn ce counter; }; }'
		ping -c12 -l12 -s1200 -Q$2 -W20 $3
		ina lab exec host1 -- nft list ruleset" --rate 500kbit --ecn 70ms "${@:4}"
	replies 'n == 12 && most > 200'
	grep -oP 'counter packets \K\d+' "$TMP/stdout"
}

# The first four frames wait for less than 70 ms, and so are not marked.
a_queue_marks_what_waits_too_long() {
	local count

	need_root
	need_command ping tc nft
	count=$(marked ip 2 10.23.0.2)
	((count >= 1 && count <= 8)) || fail "$count marks"
	[[ $(marked ip 0 10.23.0.2) == 0 ]]
	[[ -e /proc/net/if_inet6 ]] || return 0
	count=$(marked ip6 2 fd23::2 --ipv6)
	((count >= 1 && count <= 8)) || fail "$count marks over IPv6"
}

a_marking_queue_drops_too() {
	burst 2 --queue 8 --ecn 50ms
	replies 'n >= 8 && n <= 25'
}

# The job's rendezvous is TCP. Without --reorder, GSO batches cross whole.
sums_cross() {
	need_root
	need_command inad
	expect_status 0 timeout 100 ina lab run --ranks 3 --engine user --rate 100mbit --delay 1ms "$@" -- \
		ina bench -b 512K -e 512K -n 1 -w 0 --json
	holds '.results[0].wrong == 0 and .counters.merged > 0'
}

sums_cross_in_batches() { sums_cross --jitter 500us; }
sums_cross_reordered() { sums_cross --reorder 10%:3ms --queue 32 --mtu 9000; }

# The first count is of frames on the wire, the second of what host1's IP gets.
without_offloads_frames_cross_singly_and_gro_joins_them() {
	local large='meta length > 1600 counter' offloads counts

	need_root
	need_command nft
	for offloads in on off; do
		expect_status 0 timeout 100 ina lab run --ranks 2 --switch none --fast-path off --engine user \
			--rate 100gbit --offloads "$offloads" -- bash -ec "
			if ((INA_RANK)); then
				ina lab exec wire -- nft 'table bridge t { chain c {
					type filter hook forward priority 0; $large; }; }'
				nft 'table inet t { chain c { type filter hook input priority 0; $large; }; }'
			fi
			ina bench -b 4M -e 4M -n 1 -w 0 >/dev/null
			((INA_RANK == 0)) || { ina lab exec wire -- nft list ruleset; nft list ruleset; }"
		mapfile -t counts < <(grep -oP 'counter packets \K\d+' "$TMP/stdout")
		[[ $offloads == on ]] && ((counts[0] > 0)) || [[ $offloads${counts[0]} == off0 ]] ||
			fail "with offloads $offloads, ${counts[0]} batches crossed whole"
		((counts[1] > 0)) || fail "with offloads $offloads, no batch arrived"
	done
}

is_gone() {
	! ps -o stat= -p "$1" | grep -qv Z
}

the_delay_line_dies_with_the_supervisor() {
	need_root
	need_command pgrep
	expect_status 1 timeout 60 ina lab run --ranks 1 --switch none --fast-path off --delay 1ms -- bash -c '
		until pgrep -P $PPID ina-lab-delay >"$TMP/pid"; do sleep 0.05; done; kill -KILL $PPID'
	[[ -s $TMP/pid ]]
	wait_until 10 is_gone "$(<"$TMP/pid")"
}

capacity_is_stated_as_given() {
	local show=(grep -h ^endpoint /run/ina-lab/host0/inad.conf)

	need_root
	need_command inad
	expect_status 0 timeout 60 ina lab run --ranks 1 --one-armed 1 --capacity 2.5 -- "${show[@]}"
	expect_match '^endpoint = 10.23.5.1 capacity=2.5$' "$TMP/stdout"
	expect_status 0 timeout 60 ina lab run --ranks 1 --one-armed 1 --capacity none -- "${show[@]}"
	expect_match '^endpoint = 10.23.5.1$' "$TMP/stdout"
}

bad_values_are_refused() {
	local why options

	while IFS='|' read -r why options; do
		# shellcheck disable=SC2086
		expect_status 2 ina lab run --ranks 2 $options -- true
		expect_match "$why" "$TMP/stderr"
	done <<-EOF
	delay must be a time.*'10'|--delay 10
	delay must be a time.*'-1ms'|--delay -1ms
	jitter must be a time.*'11s'|--jitter 11s
	reorder must be a percentage.*'10'|--reorder 10
	reorder's time must be a time.*'soon'|--reorder 10%:soon
	reorder's time must be more than 0|--reorder 10%:0
	queue must be a number from 1|--rate 1mbit --queue 0
	queue needs a --rate|--queue 8
	ecn with a time needs a --rate|--ecn 5ms
	direction must be one of down, up|--rate 1gbit --straggler host0:2:left
	capacity must be none, or|--one-armed 1 --capacity nan
	capacity needs --one-armed|--capacity none
	offloads must be one of on, off|--offloads some
	EOF
}

ktap_run every_link_delays_each_way jitter_varies_the_delay_but_keeps_the_order \
	late_packets_are_overtaken delayed_links_lose_packets a_queue_drops_what_exceeds_it \
	one_direction_can_be_slow a_queue_marks_what_waits_too_long a_marking_queue_drops_too \
	sums_cross_{in_batches,reordered} the_delay_line_dies_with_the_supervisor \
	without_offloads_frames_cross_singly_and_gro_joins_them \
	capacity_is_stated_as_given bad_values_are_refused
