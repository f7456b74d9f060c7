#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina doctor, in labs with real faults.
# shellcheck disable=SC2317 # ktap_run and in_lab call them by name

# shellcheck source=selftests/cli/operate.sh
. "$(dirname "$0")/operate.sh"

restart() {
	ina lab daemon "$1" stop
	ina lab daemon "$1" start
}

# healthy CHECK HOST-TEXT SWITCH-TEXT
healthy() {
	finds 0 host0 ok endpoint "10.23.2.1 .* 1408 bytes|fd23::201 .* MTU 1500" ""
	expect_finding ok config "host0/inad.conf is valid" ""
	expect_finding ok "$1" "$2" ""
	expect_json '.broken == 0 and all(.findings[]; .level == "ok" or .check == "module")'
	finds 0 switch0 ok endpoint "10.23.4.1|fd23::401" ""
	expect_finding ok "$1" "$3" ""
	expect_status 0 as_nobody doctor --json
	expect_finding note firewall unchecked root
}

a_healthy_tree_passes() {
	need_command nft
	in_lab 'healthy xdp "auto uses batched sockets" "workers = [1-8]"' --ranks 2 --racks 2
	in_lab 'healthy interface "eth0 is free for XDP" "host0 has native XDP"' \
		--ranks 2 --racks 2 --ipv6 --switch xdp --fast-path on
}

without_inad() {
	finds 0 host0 note inad "not set up" "inad.conf"
}

what_is_absent_is_a_note() {
	in_lab without_inad --ranks 1 --switch none --fast-path off
}

change_key() {
	(umask 077; echo "not the cluster's key" >"$TMP/key")
	sed -i "s|^key_file.*|key_file = $TMP/key|" "$INA_LAB/host0/inad.conf"
	restart host0
	finds 1 host0 broken endpoint "keys differ" "same key_file"
	expect_status 0 ina switch
	expect_match "joins refused: .*keys differ" "$TMP/stdout"
	expect_status 0 on host1 ina doctor
}

a_wrong_key() {
	in_lab change_key --ranks 2
}

kill_daemons() {
	ina lab daemon switch0 kill
	finds 1 host0 broken endpoint "10.23.2.1 accepts no join" "port 23001"
	finds 1 switch0 broken inad "no answer" "restart inad"
	ina lab daemon switch0 start
	expect_status 0 ina doctor
}

a_dead_switch() {
	in_lab kill_daemons --ranks 1
}

spoil_config() {
	printf 'slot\302\2332Js = 1\n' >>"$INA_LAB/host0/inad.conf"
	finds 1 host0 broken config "inad.conf:[0-9]+: " "reload"
	expect_status 1 env LC_ALL=C grep '[^ -~]' <(cat "$TMP/stdout"; ina doctor)
	ina lab daemon host0 stop
	expect_status 1 ina doctor --json --config "$INA_LAB/host0/inad.conf"
	expect_finding broken inad "no answer" "restart inad"
	expect_finding broken config "inad.conf:[0-9]+: " "reload"
}

a_bad_config() {
	in_lab spoil_config --ranks 1
}

drop_data() {
	on switch0 nft 'table inet t { chain in { type filter hook input priority 0;
		udp dport 23000 drop; }; }'
	finds 1 host0 broken endpoint "accepts joins but returns no data" "23000-23999"
	finds 1 switch0 broken firewall "handle 2 .* inet t in drops UDP port 23000" \
		"udp dport 23000-23999 accept"
}

a_firewall_on_the_switch() {
	need_command nft
	in_lab drop_data --ranks 1 --switch user
}

# Where the verdict is sure, it is held against what the kernel does.
try_rulesets() {
	local level policy rules

	while read -r level policy rules; do
		echo "policy $policy: $rules"
		nft flush ruleset
		nft "table inet t {
			set ina { type inet_service; flags interval; elements = { 23000-23999 }; }
			chain open { udp dport @ina accept; }
			chain shut { tcp dport 22 accept; reject; }
			chain in { type filter hook input priority 0; policy $policy; $rules; }
		}"
		ina doctor --json >"$TMP/stdout" || true
		expect_json "[.findings[] | select(.check == \"firewall\" and (.text | test(\"UDP\"))).level] == [\"$level\"]"
		[[ $level == note ]] ||
			expect_json "[.findings[] | select(.check == \"endpoint\").level] == [\"$level\"]"
	done <<-EOF
	ok accept tcp dport 23000-23999 drop; udp dport { 53, 24000 } drop
	ok accept ip saddr 10.99.0.1 drop; udp dport < 23000 drop
	ok drop udp dport 23000-23999 accept
	ok drop ip saddr 10.23.0.0/16 udp dport >= 23000 accept
	ok drop jump open; jump shut
	broken drop iif lo accept; ip protocol icmp accept; udp dport 23000-23001 accept
	broken accept jump shut; jump open
	broken accept udp dport != 53 counter drop
	ok accept ip6 nexthdr udp drop
	broken drop ip6 saddr fd23::/16 udp dport 23000-23999 accept
	note drop ct state vmap { established : accept, new : jump open }
	note drop iifname eth0 accept
	note accept ip saddr 10.99.0.1 udp dport 23456 drop
	EOF

	nft flush ruleset
	nft 'table inet t { chain in { type filter hook input priority 0; policy drop;
		udp dport 23000-23999 accept; tcp dport 22 accept; }; }'
	finds 0 host0 note firewall "policy .* drops TCP port 23001" "tcp dport 23001 accept"
	nft insert rule inet t in tcp dport 23001 accept
	expect_status 0 ina doctor --json
	expect_json '[.findings[] | select(.check == "firewall").level] == ["ok"]'

	nft flush chain inet t in
	nft 'add table inet t { flags dormant; }'
	expect_status 0 ina doctor --json
	expect_json 'all(.findings[]; .text | test("drops TCP|XDP will stop") | not)'
}

rulesets() {
	need_command nft
	in_lab try_rulesets --ranks 1 --switch user --fast-path off
}

narrow_path() {
	on switch0 ip link set host0 mtu 1200
	finds 1 host0 broken endpoint "path's MTU is below this host's 1500" INA_MTU
	ip link set eth0 mtu 1200
	finds 0 host0 ok endpoint "at MTU 1200" ""
}

a_small_path_mtu() {
	in_lab narrow_path --ranks 1
}

take_hook() {
	"$INA_BUILD/selftests/lab/other_xdp" eth0
	finds 1 host0 broken interface "eth0 has another XDP program, other " bpftool
	echo "interfaces = eth0 eth9" >>"$INA_LAB/host0/inad.conf"
	restart host0
	finds 1 host0 broken interface "eth0 has another XDP program, other " bpftool
	expect_finding broken interface "eth9, which does not exist" interfaces
}

a_foreign_xdp_program() {
	[[ -x $INA_BUILD/selftests/lab/other_xdp ]] || skip "needs libbpf"
	in_lab take_hook --ranks 1 --fast-path on
}

ktap_run a_healthy_tree_passes what_is_absent_is_a_note a_wrong_key a_dead_switch \
	a_bad_config a_firewall_on_the_switch rulesets a_small_path_mtu a_foreign_xdp_program
