#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina route and ina route check, on networks whose best rates are known.
# shellcheck disable=SC2317 # ktap_run calls them by name
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

ina=$INA_BUILD/bin/ina
paper=(--workers 'w[1-6]' --reducers 's[1-2]')

# holds JQ-EXPRESSION, of the last command's output
holds() {
	jq -e "def near(\$x): (. - \$x | fabs) < 0.005 * \$x; $1" "$TMP/stdout" >/dev/null ||
		fail "not $1: $(jq -c 'del(.loads)' "$TMP/stdout" | head -c 3000)"
}

# network NODES LINKS: a node is NAME or NAME=GBPS, and a link A-B=GBPS. Capital
# names are switches. GBPS is the ingress of s1, s2, ..., and else what it merges.
network() {
	need_command jq
	pkg-config --exists clp || skip "needs coinor-libclp-dev"
	jq -n --arg nodes "$1" --arg links "$2" '
		def items: [splits("\\s+") | split("=")];
		def rate($key): if .[1] then {($key): (.[1] | tonumber)} else {} end;
		($nodes | items | map({name: .[0]} +
			rate(if .[0][:1] == "s" then "ingress_gbps" else "aggregate_gbps" end))) as $all |
		{version: 1,
		 hosts: $all | map(select(.name >= "a")),
		 switches: $all | map(select(.name < "a")),
		 links: $links | items | map({ends: .[0] | split("-")} + rate("gbps"))}' >"$TMP/cluster"
}

paper_network() {
	network "w1 w2 w3 w4 w5 w6 s1=4 s2=4 V1=6 V2=6" \
		"w1-V1=6 w2-V1=6 w3-V1=6 w4-V1=6 w5-V2=6 w6-V2=6 s1-V1=6 s2-V2=6 V1-V2=6"
}

# diamond NODES: two ways of equal length, of 2 by A and of 10 by B.
diamond() {
	network "w1 w2 s1 IN OUT $1" "w1-IN=20 w2-IN=20 s1-OUT=20 IN-A=2 A-OUT=2 IN-B=10 B-OUT=10"
}

change() {
	jq "$1" "$TMP/cluster" >"$TMP/changed"
	mv "$TMP/changed" "$TMP/cluster"
}

route() {
	expect_status 0 "$ina" route --cluster "$TMP/cluster" --json "$@"
}

# refused REGEX OPTION...
refused() {
	expect_status 2 "$ina" route --cluster "$TMP/cluster" "${@:2}"
	expect_match "$1" "$TMP/stderr"
}

# spoiled STATUS REGEX JQ-FILTER, which changes $TMP/plan; $t is its first tree's path
spoiled() {
	jq "[\"jobs\", 0, \"reducers\", 0] as \$t | $3" "$TMP/plan" >"$TMP/spoiled"
	expect_status "$1" "$ina" route check "$TMP/spoiled" --cluster "$TMP/cluster"
	expect_match "$2" "$TMP/stderr"
}

paper_example() {
	paper_network
	route "${paper[@]}" --svg "$TMP/plan.svg"
	holds '.rate >= 8 / 3 and .bound >= .rate and (.bound | near(8 / 3))'
	holds '.baselines | (.lbmm | near(4 / 3)) and (.atp | near(2.4)) and .inart >= 2.5 and .inart < 2.67'
	holds '.bottleneck | test("^(merging at V|ingress of s)[12]$")'
	expect_match 'bottleneck: ' "$TMP/plan.svg"
	route --workers 'w[1-6]' --reducers s2 --method atp
	holds '(.rate | near(2)) and .method == "atp"'
	expect_status 0 "$ina" route --cluster "$TMP/cluster" "${paper[@]}"
	expect_match '^rate +2.667 ' "$TMP/stdout"
	expect_match 'V[12] merges .* and sends to ' "$TMP/stdout"
}

the_manuals_commands_run() {
	paper_network
	awk '/^```/ { fences++; next } fences == 1' "$INA_SOURCE/docs/reference/merge-points.md" >"$TMP/commands"
	PATH=$INA_BUILD/bin:$PATH expect_status 0 env -C "$TMP" sh -e commands
	expect_match '^the plan holds' "$TMP/stdout"
}

same_seed_same_plan() {
	paper_network
	"$ina" cluster generate fat-tree --k 4 --host-gbps 20 --uplink-gbps 20 \
		--aggregate-gbps 9 >"$TMP/cluster"
	for run in a b; do
		route --workers 'h[1-10]' --reducers 'h[15-16]' --seed 7 --output "$TMP/$run"
	done
	cmp "$TMP/a" "$TMP/b"
}

merges_at_several_levels() {
	network "w1 w2 w3 w4 s1 L1=20 L2=20 TOP=20" \
		"w1-L1=10 w2-L1=10 w3-L2=10 w4-L2=10 L1-TOP=10 L2-TOP=10 s1-TOP=10"
	route --workers 'w[1-4]' --reducers s1
	holds '.rate == 10 and .bound == 10 and .baselines.atp == 5'
	holds '.jobs[0].reducers[0] | .workers.w3.merged_at == ["L2", "TOP"] and .results.TOP == ["L1", "L2"]'
}

results_need_the_way_down() {
	network "w1 w2 s1 V=100" "w1-V=10 w2-V=10 s1-V=10"
	change '.links[0].background_gbps = [0, 7]'
	route --workers 'w[1-2]' --reducers s1
	holds '.rate == 3 and .bound == 3 and .bottleneck == "link V -> w1"'
}

ranks_as_reducers_and_one_armed() {
	network "w1 w2 w3 w4 e1 V" "w1-V=6 w2-V=6 w3-V=6 w4-V=6 e1-V=24"
	route --workers 'w[1-4]'
	holds '.rate == 4 and .bound == 4'
	change '.hosts[4].aggregate_gbps = 24'
	route --workers 'w[1-4]'
	holds '.rate == 6 and .baselines.atp == 4'
}

paths_are_chosen_only_at_endpoints() {
	diamond "A B"
	route --workers 'w[1-2]' --reducers s1 --routing ecmp
	holds '.rate == 2'
	route --workers 'w[1-2]' --reducers s1 --routing fixed
	holds '.rate == {A: 1, B: 5}[.jobs[0].reducers[0].workers.w1.path[2]]'
	expect_match 'routing ecmp' "$TMP/stderr"
	diamond "A=0.1 B=0.1"
	route --workers 'w[1-2]' --reducers s1 --routing ecmp
	holds '.rate == 5 and .baselines.lbmm == 5'
}

default_holds_on_every_path() {
	diamond "A B"
	route --workers 'w[1-2]' --reducers s1 --output "$TMP/plan"
	holds '.routing == "any" and .rate == 1 and .bound == 1 and (.bottleneck | test("A"))'
	expect_match 'worst choice' "$TMP/stderr"
	# Whichever way is the narrow one, the checker loads it.
	spoiled 1 'link .*A.* would carry 2.2 ' '.jobs[0].rate = 1.1'
	change '.links[3, 4].gbps = 10 | .links[5, 6].gbps = 2'
	spoiled 1 'link .*B.* would carry 2.2 ' '.jobs[0].rate = 1.1'
	diamond "A=0.1 B=0.1"
	route --workers 'w[1-2]' --reducers s1
	holds '.rate == 5 and .jobs[0].reducers[0].results.s1 == ["B"]'
	[[ ! -s $TMP/stderr ]] || fail "a plan of single paths has a note: $(<"$TMP/stderr")"
}

# A flow that may come by either of two links still enters the host once.
ingress_counts_a_tied_hop_once() {
	network "w1 w2 s1=4 A B" "w1-A=9 w1-B=9 w2-A=9 w2-B=9 s1-A=9 s1-B=9"
	route --workers 'w[1-2]' --reducers s1
	holds '.rate == 2 and .bottleneck == "ingress of s1"'
}

large_job_is_near_its_bound() {
	paper_network
	"$ina" cluster generate fat-tree --k 8 --host-gbps 20 --uplink-gbps 20 \
		--aggregate-gbps 9 >"$TMP/cluster"
	route --workers 'h[1-128]'
	holds '.rate >= 0.85 * .bound and .rate > (.baselines | [.[]] | max)'
}

shares_gather_on_few_reducers() {
	paper_network
	"$ina" cluster generate leaf-spine --leaves 1 --hosts 80 --host-gbps 10 >"$TMP/cluster"
	change '.links[17, 60].gbps = 500'
	route --workers 'h[1-80]'
	holds '(.rate | near(10)) and .baselines.atp < 5.1'
	holds '.jobs[0].reducers | map(select(.columns > 0).name) == ["h18", "h61"]'
	expect_status 0 "$ina" route --cluster "$TMP/cluster" --workers 'h[1-20]'
	expect_match 'reducer h18: 100.0%' "$TMP/stdout"
	expect_match 'without a share: 19' "$TMP/stdout"
}

jobs_are_max_min_fair() {
	network "a1 a2 b1 b2 c1 c2 s1=1 s2 s3 V=100 OUT" \
		"a1-V=20 a2-V=20 b1-V=20 b2-V=20 c1-V=20 c2-V=20 V-OUT=9 s1-OUT s2-OUT s3-OUT"
	route --job slow --workers 'a[1-2]' --reducers s1 --workers 'b[1-2]' --reducers s2 \
		--workers 'c[1-2]' --reducers s3
	holds '.rate == 1 and .bound == 1 and (.jobs[1:] | all(.rate | near(4)))'
	holds '.jobs | map(.name) == ["slow", "job2", "job3"]'
	holds '.jobs | .[0].bottleneck == "ingress of s1" and (.[1].bottleneck | test("OUT"))'
}

faults_are_named() {
	paper_network
	refused 'w7 is an unknown host' --workers 'w[1-7]'
	refused 's3 is an unknown host' --workers 'w[1-6]' --reducers s3
	refused 'workers is missing'
	refused 'nothing to route' --workers w1
	refused "two jobs are named 'x'" --job x --workers w1,w2 --job x --workers w3,w4
	change '.links[8].background_gbps = 6'
	refused 'rate is zero: the link V[12] -> V[12] ' "${paper[@]}"
	change 'del(.links[0])'
	refused "worker 'w1' is cut off" "${paper[@]}"
	refused "worker 'w1' is cut off" --workers 'w[1-4]'
	refused "reducer 'w1' is cut off" --workers 'w[2-4]' --reducers w1
	change '.links[0].gbps = 0'
	refused 'w2' --workers 'w[2-4]'
	network "w1 w2 V" "w1-V w2-V"
	refused 'nothing limits .* --host-gbps' --workers w1,w2
}

a_node_needs_one_hosts_address() {
	network "w1 w2 V" "w1-V=1 w2-V=1"
	change '.hosts[].address = "0.0.0.0"'
	(umask 077 && head -c 32 /dev/urandom >"$TMP/key")
	expect_status 2 "$ina" route withdraw --cluster "$TMP/cluster" --key-file "$TMP/key" --port 23001
	expect_match 'w1 has no address: 0.0.0.0 is not one host' "$TMP/stderr"
}

# shellcheck disable=SC2016 # $t is jq's
checker_catches_spoiled_plans() {
	network "w1 w2 w3 s1=8 IN=18 OUT=100 FAR" "w1-IN=9 w2-IN=9 w3-IN=9 s1-OUT=9 IN-OUT=6 IN-FAR FAR-OUT"
	route --workers 'w[1-3]' --reducers s1 --method atp --output "$TMP/plan"
	spoiled 2 'workers disagrees with the hops' 'setpath($t + ["workers", "w1", "merged_at"]; [])'
	spoiled 2 "has no 'nowhere'" '.jobs[0].workers[0] = "nowhere"'
	spoiled 2 version '.version = 99'
	jq 'del(.jobs[0].reducers[0] | .share, .workers, .results)' "$TMP/plan" >"$TMP/bare"
	mv "$TMP/bare" "$TMP/plan"
	expect_status 0 "$ina" route check "$TMP/plan" --cluster "$TMP/cluster" --json
	holds '.valid and .rate == 6'

	spoiled 1 'merging at IN would carry 18.018' '.jobs[0].rate *= 1.001'
	spoiled 1 'link .* would carry 18 ' 'setpath($t + ["hops", 3, "merged"]; false)'
	spoiled 1 "flow of 'w2' ends at 'w2'" 'delpaths([$t + ["hops", 1]])'
	spoiled 1 "'w1' has a hop too many" 'setpath($t + ["hops", 4]; getpath($t + ["hops", 0]))'
	# Following this for each worker would take hours, and 2 GB for each.
	spoiled 1 "'w1'" '.jobs[0].workers = [range(1000) | "w1"] | setpath($t + ["hops"];
		[{path: [range(100000) | "w1"]}, (range(2000) | {path: ["w2", "IN"]})])'
	spoiled 1 "'w1' merges, but is no endpoint" 'setpath($t + ["hops", 0, "merged"]; true)'
	spoiled 1 'neither the reducer nor an endpoint' 'setpath($t + ["hops", 0, "path"]; ["w1", "IN", "FAR"])'
	spoiled 1 "no link to 's1'" 'setpath($t + ["hops", 3, "path"]; ["IN", "s1"])'
	spoiled 1 "leaves the network's route" 'setpath($t + ["hops", 3, "path"]; ["IN", "FAR", "OUT", "s1"])'
	spoiled 1 'in a loop' 'setpath($t + ["hops", 3, "path"]; ["IN", "OUT"]) |
		setpath($t + ["hops", 4]; {path: ["OUT", "IN"]})'
	spoiled 1 '0 columns' 'setpath($t + ["columns"]; 0)'
	change '.hosts[3].ingress_gbps = 5'
	spoiled 1 'ingress of s1 would carry 6 ' .
}

checker_knows_the_fixed_route() {
	diamond "A B"
	route --workers 'w[1-2]' --reducers s1 --routing fixed --output "$TMP/plan"
	spoiled 1 "leaves the network's route at 'IN'" '.jobs[0].rate = 1 |
		walk(if . == "A" then "B" elif . == "B" then "A" else . end)'
}

hosts_keep_to_sixteen_endpoints() {
	paper_network
	"$ina" cluster generate leaf-spine --leaves 19 --hosts 2 --host-gbps 20 >"$TMP/cluster"
	change '.switches[:18][].aggregate_gbps = 100'
	expect_status 1 "$ina" route --cluster "$TMP/cluster" --workers 'h[1-36]' --reducers h37 --method atp
	expect_match "'h37' has more endpoints than the 16" "$TMP/stderr"
	route --workers 'h[1-36]' --reducers h37
	holds '.rate >= 10 and (.jobs[0].reducers[0].results.h37 | length) <= 2'
}

ktap_run paper_example the_manuals_commands_run same_seed_same_plan \
	merges_at_several_levels \
	results_need_the_way_down ranks_as_reducers_and_one_armed \
	paths_are_chosen_only_at_endpoints default_holds_on_every_path \
	ingress_counts_a_tied_hop_once large_job_is_near_its_bound \
	shares_gather_on_few_reducers jobs_are_max_min_fair faults_are_named \
	a_node_needs_one_hosts_address checker_catches_spoiled_plans \
	checker_knows_the_fixed_route hosts_keep_to_sixteen_endpoints
