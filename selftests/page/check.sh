#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina plan's pages, as Chromium lays them out. `make check-page` runs this.
# With PAGES=DIR it keeps each page there, and a screenshot of it.
# shellcheck disable=SC2317 # ktap_run calls the cases

# shellcheck source=selftests/lab/whole.sh
. "$(dirname "$0")/../lab/whole.sh"

browse() {
	timeout 300 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$TMP/profile" "$@" 2>"$TMP/stderr"
}

# is_legible OPTION...: the page of that plan.
is_legible() {
	local name=${FUNCNAME[1]}

	need_planners
	need_command chromium
	make_plan --html "$TMP/plan.html" "$@"
	echo "<script>$(<"$INA_SOURCE/selftests/page/overlaps.js")</script>" |
		cat "$TMP/plan.html" - >"$TMP/checked.html"
	[[ -z ${PAGES-} ]] || cp "$TMP/plan.html" "$PAGES/$name.html"
	[[ -z ${PAGES-} ]] ||
		browse --window-size=1100,2200 --screenshot="$PAGES/$name.png" "$TMP/plan.html"
	browse --dump-dom "$TMP/checked.html" | sed '1,/<pre id="faults">$/d' >"$TMP/faults"
	expect_match '^0 faults in [1-9][0-9]* labels' "$TMP/faults"
}

generate() {
	ina cluster generate "$@" >"$TMP/cluster.json"
}

the_example() {
	is_legible "${cluster[@]}" --gpus 24 --topology "$topology"
}

fast_links() {
	generate leaf-spine --leaves 4 --spines 2 --hosts 6 --host-gbps 400 --uplink-gbps 1600 \
		--aggregate-gbps 12800
	is_legible --cluster "$TMP/cluster.json" --gpus-per-host 8 --gpus 192
}

slow_links_and_long_names() {
	printf 'SwitchName=%s\n' 'WWW-leaf-1.example Nodes=MW-gpu-node-[01-09].example' \
		'WWW-leaf-2.example Nodes=MW-gpu-node-[10-22].example' \
		'top Switches=WWW-leaf-[1-2].example' >"$TMP/topology.conf"
	is_legible --cluster "$TMP/topology.conf" --gpus-per-host 4 --gpus 80 --host-gbps 0.0000123 \
		--uplink-gbps 0.0000456 --aggregate 'MW-gpu-node-[21-22].example=0.00001' \
		--hosts 'MW-gpu-node-[01-20].example' --topology "$topology"
}

a_fat_tree() {
	generate fat-tree --k 4 --host-gbps 100 --uplink-gbps 100 --aggregate-gbps 300
	is_legible --cluster "$TMP/cluster.json" --gpus-per-host 1 --gpus 14
}

ktap_run the_example fast_links slow_links_and_long_names a_fat_tree
