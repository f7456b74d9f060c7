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

# Where the doctor's verdict is certain, it is compared with what the kernel does.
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

# Each line has the rules of the chain INPUT, with "+" between them.
try_iptables() {
	local level tool rules

	while read -r level tool rules; do
		echo "$tool: $rules"
		printf '*filter\n:open -\n-A open -p udp -j ACCEPT\n-A INPUT %s\nCOMMIT\n' \
			"${rules// + /$'\n'-A INPUT }" | "$tool-restore"
		ina doctor --json >"$TMP/stdout" || true
		expect_json "[.findings[] | select(.check == \"firewall\" and (.text | test(\"UDP\"))).level] == [\"$level\"]"
		if [[ $level == broken ]]; then
			expect_finding broken firewall "rule . of the iptables.* INPUT rejects UDP port 23" "-j ACCEPT"
			eval "$(jq -r '.findings[] | select(.level == "broken" and .check == "firewall").cure' "$TMP/stdout" |
				sed "s/^iptables /iptables-nft /")"
			expect_status 0 ina doctor
		fi
		"$tool" -F
	done <<-EOF
	ok iptables-nft -p udp -m multiport --dports 53,24000:24100 -j REJECT
	ok iptables-nft -m comment --comment "not -j DROP" -j open + -p udp -j REJECT
	note iptables-nft -s 10.99.0.1 -p udp --dport 23000 -j REJECT
	broken iptables-nft -m conntrack --ctstate ESTABLISHED -j ACCEPT + -i lo -j ACCEPT + -j REJECT
	broken iptables-legacy -m conntrack --ctstate ESTABLISHED -j ACCEPT + -p udp ! --dport 53 -j REJECT
	EOF
}

iptables_rules() {
	local tool

	need_root
	need_command nft iptables-nft iptables-legacy
	for tool in iptables-nft iptables-legacy; do
		unshare --net "$tool" -A INPUT -p udp -m multiport --dports 1 -m conntrack --ctstate NEW \
			-m comment --comment x -j REJECT || skip "the kernel lacks modules for $tool"
	done
	in_lab try_iptables --ranks 1 --switch none --fast-path off
}

# The rates are bounded only from above, by the links: the machine may be busy.
compare_and_measure() {
	expect_status 0 ina doctor --json --hosts 'host[1-2]' --measure --seconds 0.1
	expect_finding ok hosts "configs of 3 hosts agree" ""
	expect_json '[.findings[].text | select(test("returns right sums to 3 hosts"))] | length == 1'
	expect_json '.rates | .job_hosts == 3 and .gain > 1 and .gain < 1.34 and
		(.hosts + .endpoints | length == 4 and all(.gbps > 0 and .gbps < 0.1))'

	sed -i 's/capacity=1/capacity=4/' "$INA_LAB/host2/inad.conf"
	restart host2
	finds 0 host1 note hosts "10.23.0.3 has 10.23.5.1 capacity=4, and 10.23.0.2 has 10.23.5.1 capacity=1$" same
	sed -i '/^endpoint/d' "$INA_LAB/host2/inad.conf"
	restart host2
	finds 0 host1 note hosts "10.23.0.3 has no endpoint" same
	ina lab daemon host2 stop
	expect_status 1 ina doctor --json --hosts host2
	expect_finding broken hosts "cannot ask host2" "TCP port 23001"
	expect_status 2 ina doctor --seconds 1
}

other_hosts() {
	in_lab compare_and_measure --ranks 3 --one-armed 1 --rate 10mbit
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
	a_bad_config a_firewall_on_the_switch rulesets iptables_rules other_hosts a_small_path_mtu \
	a_foreign_xdp_program
