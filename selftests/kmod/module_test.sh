#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The module on a link, under libina, and as an operator meets it.
#
#   namespace $a                      namespace $b
#   rank 0   eth0 10.0.0.1 ---------- eth0 10.0.0.2   rank 1
#                 fd00::1                  fd00::2
# shellcheck disable=SC2317 # ktap_run calls the cases by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

example=$INA_BUILD/examples/socket
sum_rank=$INA_BUILD/selftests/lib/sum_rank
a=ina-kmod-a-$$ b=ina-kmod-b-$$
export INA_WORLD_SIZE=2 INA_ROOT=10.0.0.1:23100 INA_KEY=key INA_TIMEOUT=90 INA_ENGINE=module

remove_link() {
	local name

	# shellcheck disable=SC2046
	kill $(jobs -p) 2>/dev/null || true
	for name in $a $b; do
		[[ ! -e /run/netns/$name ]] || ip netns del "$name"
	done
}

address() {
	printf '%s\n' "link set lo up" "link set eth0 up" "addr add 10.0.0.$2/24 dev eth0" \
		"addr add fd00::$2/64 dev eth0 nodad" | ip -n "$1" -batch -
}

make_link() {
	trap remove_link EXIT
	printf '%s\n' "netns add $a" "netns add $b" \
		"link add eth0 netns $a type veth peer eth0 netns $b" | ip -batch -
	address "$a" 1
	address "$b" 2
}

# start RANK COMMAND...: its output goes to $TMP/RANK, and its id to ${pid[RANK]}.
start() {
	local names=("$a" "$b")

	INA_RANK=$1 nsenter --net="/run/netns/${names[$1]}" "${@:2}" &>"$TMP/$1" &
	pid[$1]=$!
}

# expect_end RANK STATUS
expect_end() {
	local status=0

	wait "${pid[$1]}" || status=$?
	[[ $status == "$2" ]] || fail "rank $1 ended with $status: $(<"$TMP/$1")"
}

run_both() {
	start 0 "$@"
	start 1 "$@"
	expect_end 0 0
	expect_end 1 0
}

# grown COUNTER FROM
grown() {
	(($(<"/sys/kernel/ina/counters/$1") > $2))
}

start_endless_job() {
	local before

	before=$(</sys/kernel/ina/counters/messages)
	start 0 "$sum_rank" --count 20000 --repeat 1000000
	start 1 "$sum_rank" --count 20000 --repeat 1000000
	wait_until 90 grown messages $((before + 20))
}

unused() {
	[[ $(</sys/module/ina/refcnt) == 0 ]]
}

has_socket() {
	[[ $(readlink "/proc/${pid[0]}"/fd/*) == *socket:* ]]
}

generated_files_match_spec() {
	local made=$INA_BUILD/selftests/kmod/generated file

	[[ -e $made/made ]] || fail "$made is missing; run make tests"
	[[ -d $made/kmod ]] || skip "needs python3-yaml and python3-jsonschema"
	for file in include/uapi/linux/ina_netlink.h kmod/netlink/spec.h kmod/netlink/spec_ops.c; do
		diff -u "$INA_SOURCE/$file" "$made/$file" ||
			fail "$file differs from the spec; run selftests/kmod/generate.sh"
	done
}

sysfs_is_documented() {
	sed -n 's/^What:\s*//p' "$INA_SOURCE/docs/ABI/sysfs-kernel-ina" | sort >"$TMP/documented"
	find /sys/kernel/ina -type f | sort | diff -u "$TMP/documented" -
}

tracepoints_fire() {
	local trace=/sys/kernel/tracing/instances/ina-$$ event

	make_link
	mkdir "$trace"
	trap 'remove_link; rmdir /sys/kernel/tracing/instances/ina-$$' EXIT
	echo 1 >"$trace/events/ina/enable"
	INA_ROOT='[fd00::1]:23100' run_both "$example"
	expect_match 'rank 1 of 2: .* 3 6 9 \.\.\., 0 wrong' "$TMP/1"
	INA_TIMEOUT=1 start 0 "$sum_rank" --count 1
	expect_end 0 1
	echo 0 >"$trace/events/ina/enable"
	grep -v 'type=\(CONTRIBUTION\|RESULT\)' "$trace/trace" >"$TMP/trace"
	for event in 'state: .* rank=1 state=OPEN' 'message_posted: .* bytes=400000' \
		'message_completed: .* bytes=400000' 'packet_in: .* type=HELLO .*\[fd00::2\]' \
		'packet_out: .* type=WELCOME' 'fault: .* errno=110 rank 1 did not join'; do
		expect_match "ina_$event" "$TMP/trace"
	done
}

# Only packets that left as ECT(0) are marked, so this shows both directions.
# Rank 0 drops the first batch of contributions (type 0x20) that reaches it in
# each family, however many datagrams that holds. Newer kernels let nft write
# the IPv6 header only from its first byte, which "ip6 ecn set" does not.
loss_and_congestion_marks() {
	local root family resent ecn

	need_command nft
	make_link
	ip netns exec "$a" nft -f - <<-EOF
	table inet wire {
		chain in {
			type filter hook input priority 0
			meta nfproto ipv4 udp dport 23100 @th,64,8 0x20 numgen inc mod 1000000 == 0 drop
			meta nfproto ipv6 udp dport 23100 @th,64,8 0x20 numgen inc mod 1000000 == 0 drop
			ip ecn ect0 ip ecn set ce
			ip6 ecn ect0 @nh,0,16 set 0x6030
		}
	}
	EOF
	for family in 10.0.0.1 '[fd00::1]'; do
		root=$family:23100
		resent=$(</sys/kernel/ina/counters/resent) ecn=$(</sys/kernel/ina/counters/ecn)
		INA_ROOT=$root run_both "$example"
		grown resent "$resent" || fail "nothing was sent again to $root"
		grown ecn "$ecn" || fail "no mark was seen at $root"
	done
}

libina_mixes_both_owners() {
	make_link
	INA_LOG=info start 0 "$sum_rank" --count 100000
	INA_ENGINE=user start 1 "$sum_rank" --count 100000
	expect_end 0 0
	expect_end 1 0
	expect_match '^ina:.*module' "$TMP/0"
}

libina_names_the_limit_on_sockets() {
	local limit=/sys/kernel/ina/limits/user_sockets

	make_link
	# shellcheck disable=SC2064 # the value of now
	trap "remove_link; echo $(<"$limit") >$limit" EXIT
	echo 1 >"$limit"
	start 0 "$example"
	wait_until 90 has_socket
	start 1 "$sum_rank" --count 1
	expect_end 1 1
	expect_match 'raise user_sockets' "$TMP/1"
}

a_bound_device_overrides_routing() {
	make_link
	printf '%s\n' "link add decoy up type veth peer void" "link set void up" \
		"route add 10.0.0.1/32 dev decoy" | ip -n "$b" -batch -
	INA_IFNAME=eth0 run_both "$sum_rank" --count 1000
}

# Each rank's packets arrive on the interface that the other has not named.
two_interfaces_in_one_subnet() {
	make_link
	ip link add eth1 netns "$a" up type veth peer eth1 netns "$b"
	ip -n "$a" addr add 10.0.0.11/24 dev eth1
	ip -n "$b" addr add 10.0.0.12/24 dev eth1
	ip -n "$b" link set eth1 up
	INA_IFNAME=eth0 start 0 "$sum_rank" --count 1000
	INA_IFNAME=eth1 start 1 "$sum_rank" --count 1000
	expect_end 0 0
	expect_end 1 0
}

# Routes are cached, and the job outlives the route that it began with.
a_job_follows_a_new_route() {
	local i=0 name

	make_link
	start_endless_job
	ip link add eth1 netns "$a" up type veth peer eth1 netns "$b"
	for name in $b $a; do
		printf '%s\n' "link set eth1 up" "route add 10.0.0.$((++i))/32 dev eth1" |
			ip -n "$name" -batch -
	done
	tc -n "$b" qdisc add dev eth0 root netem loss 100%
	wait_until 90 grown messages $(($(</sys/kernel/ina/counters/messages) + 10))
}

an_interface_goes_down() {
	local name

	make_link
	INA_JOB=7 start_endless_job
	# The time-out is short only once the ranks have started.
	for name in $a $b; do
		INA_AGENT=$TMP/none nsenter --net="/run/netns/$name" \
			"$INA_BUILD/bin/ina" job set 7 timeout_ms=4000
	done
	ip -n "$b" link set eth0 down
	expect_end 0 1
	expect_end 1 1
	expect_match 'rank 1 \(10.0.0.2:[0-9]+\) sent nothing' "$TMP/0"
}

the_module_answers_for_a_rank_behind_an_icmp_filter() {
	need_command nft
	make_link
	ip netns exec "$a" nft 'add table ip t; add chain ip t out { type filter hook output priority 0; }
		add rule ip t out ip protocol icmp drop'
	start 0 "$INA_BUILD/examples/survive"
	start 1 "$INA_BUILD/examples/survive"
	wait_until 90 grep -q summing "$TMP/1"
	kill -KILL "${pid[0]}"
	# Rank 1 has a quorum only if it knows that rank 0 has ended.
	wait_until 90 grep -q 'summing: rank 0 of 1' "$TMP/1"
	expect_match 'failed: rank 0 ' "$TMP/1"
}

# The ranks die with no link left, so their sockets linger unanswered.
namespaces_and_module_go_under_a_job() {
	[[ -n ${INA_MODULE-} ]] || skip "INA_MODULE does not name the module to load again"
	make_link
	start_endless_job
	expect_status 1 rmmod ina
	expect_match 'in use' "$TMP/stderr"
	ip -n "$a" link del eth0
	ip netns del "$a"
	ip netns del "$b"
	kill -KILL "${pid[@]}"
	wait
	wait_until 90 unused
	rmmod ina
	[[ ! -e /sys/kernel/ina ]] || fail "sysfs is still there"
	! grep -E '\[ina\]|ina_pages' /proc/vmallocinfo || fail "memory is left"
	insmod "$INA_MODULE"
	INA_WORLD_SIZE=1 INA_RANK=0 "$example"
}

# As when memory is short. On loopback a datagram is longer than a page.
jumbo_datagrams_fit_where_refills_give_single_pages() {
	local setting=/proc/sys/net/core/high_order_alloc_disable

	[[ -n ${INA_GUEST-} ]] || skip "changes a setting of the whole machine"
	echo 1 >"$setting"
	"$INA_BUILD/selftests/kmod/sum_test" -t more_than_a_window >"$TMP/sums" || true
	echo 0 >"$setting"
	expect_match 'pass:1 fail:0' "$TMP/sums"
}

ktap_run generated_files_match_spec sysfs_is_documented tracepoints_fire \
	loss_and_congestion_marks libina_mixes_both_owners a_bound_device_overrides_routing \
	libina_names_the_limit_on_sockets an_interface_goes_down \
	the_module_answers_for_a_rank_behind_an_icmp_filter namespaces_and_module_go_under_a_job \
	a_job_follows_a_new_route two_interfaces_in_one_subnet \
	jumbo_datagrams_fit_where_refills_give_single_pages
