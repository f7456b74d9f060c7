#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Each case prints facts about this build, and fails if one of record/CASE is not
# among them. With INA_RECORD=1 it then adds the new ones there, but for names
# that the user docs do not show.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/abi/common.sh
. "$(dirname "$0")/common.sh"

# absent FILE OTHER: the facts of FILE that OTHER lacks. Null is of any type.
absent() {
	awk '
	{ key = $0; sub(/ [a-z]+$/, "", key) }
	FILENAME == ARGV[1] { fact[$0]; any[key]; if ($NF == "null") null[key]; next }
	!($0 in fact || key in null || $NF == "null" && key in any)' "$2" "$1"
}

# The pages that describe ina's insides promise nothing.
user_docs() {
	find "$INA_SOURCE"/{README.md,docs} -type f ! -name '*.svg' ! -name architecture.md \
		! -name protocol.md ! -name performance.md ! -name reliability.md \
		! -name testing.md -exec cat {} +
}

# promised CASE: those facts of the standard input that belong in its record. Some
# attributes of a flow carry the insides of the module to inad.
promised() {
	awk -v kind="$1" '
	FILENAME == ARGV[1] { shown[$0]; next }
	kind == "headers" { if (!/^INA_A_FLOW_(GROUPS|LABELS|LAYOUT|MEMORY|TERMS) /) print; next }
	kind == "netlink" { if (!/ (groups|labels|layout|memory|terms)( |$)/) print; next }
	kind == "variables" { if ($NF in shown) print; next }
	kind !~ /^json/ { print; next }
	{
		count = split($(NF - 1), keys, /[].[*]+/)
		for (i = 1; i <= count; i++)
			if (keys[i] != "" && !(keys[i] in shown))
				next
		print
	}' <(user_docs | grep -oE '\w+') -
}

# Holds $TMP/facts to the record that is named like the calling case.
compare() {
	local record=$here/record/${FUNCNAME[1]}

	[[ -s $record || -n ${INA_RECORD-} ]] || fail "$record is empty; run make abi-record"
	absent "$record" "$TMP/facts" >"$TMP/lost"
	[[ ! -s $TMP/lost ]] || fail "released, and no longer so:"$'\n'"$(<"$TMP/lost")"
	[[ -n ${INA_RECORD-} ]] || return 0
	promised "${FUNCNAME[1]}" <"$TMP/facts" >"$TMP/promised"
	grep -v ' null$' "$TMP/promised" | sort -u -o "$record" - "$record"
	absent "$TMP/promised" "$record" >"$TMP/new"
	sort -u -o "$record" "$TMP/new" "$record"
}

declared() {
	need_command "${python[0]}"
	"${python[@]}" -c 'import yaml' 2>/dev/null || skip "needs python3-yaml"
	(cd "$INA_SOURCE" && "${python[@]}" "$here/declared.py" "$@") >"$TMP/facts"
}

headers() {
	need_command clang-19
	declared headers clang-19
	compare
}

netlink() {
	declared netlink
	compare
}

torch() {
	declared torch
	compare
}

symbols() {
	local library

	need_command nm readelf
	cd "$INA_BUILD/lib"
	for library in libina.so libnccl-net-ina.so libina-mpi.so libina-mpich.so; do
		[[ -e $library ]] || skip "$library was not built"
		readelf -d "$library" | sed -n "s/.*(SONAME).*\[\(.*\)\]/$library is \1/p"
		nm -D --defined-only "$library" | sed "s/.* /$library exports /; s/@@/@/"
	done >"$TMP/facts"
	compare
}

# The module's tests hold /sys/kernel/ina to that document.
kernel() {
	cd "$INA_SOURCE"
	ina tune --json | jq -r '.tunables[] | "tunable \(.name)"' >"$TMP/facts"
	sed -n 's/^What:\s*//p' docs/ABI/sysfs-kernel-ina >>"$TMP/facts"
	sed -nE 's/^(TRACE_EVENT\(|DEFINE_EVENT\(\w+, )(\w+).*/tracepoint \2/p' kmod/*.h >>"$TMP/facts"
	compare
}

# options COMMAND...: with the words that each takes, if it has a choice.
options() {
	local line option

	LD_PRELOAD=$INA_BUILD/selftests/abi/spy_options.so "$@" --spy >"$TMP/options" 2>&1 || return 0
	while read -r line; do
		echo "$line"
		[[ $line == "$* --"*" value" ]] || continue
		option=${line% *} option=${option##* }
		"$@" "$option" '?' --help 2>&1 | sed -n "s/.*must be one of \(.*\), not.*/\1/p" |
			tr -s ', ' '\n' | sed "s/^/$* $option /" || true
	done <"$TMP/options"
}

commands() {
	local command inner

	need_network
	cd "$TMP"
	{
		options inad
		for command in $(ina --help | awk '/^  [a-z]/ { print $1 }'); do
			options ina "$command"
			[[ $command != sim ]] || continue
			for inner in $(ina "$command" --help | awk '/^  [a-z]/ { print $1 }'); do
				options ina "$command" "$inner"
			done
		done
		ina --version | sed 's/ .*/ --version/'
		ina sim --help | sed -nE 's/^  ([a-z]+)  .*/ina sim \1/p'
	} >facts
	compare
}

# reads NAME=VALUE...: the variables that libina reads in that environment.
reads() {
	env -i "$@" INA_TIMEOUT=0.001 LD_PRELOAD="$INA_BUILD/selftests/abi/spy_variables.so" \
		"$INA_BUILD/selftests/abi/rank" barrier 2>&1 | sed -n 's/^getenv /libina reads /p' || true
}

# Only libina's are seen in use; the others' are found in the source.
variables() {
	local part

	need_network
	{
		reads INA_RANK=0 INA_WORLD_SIZE=1
		reads RANK=0 WORLD_SIZE=2 MASTER_ADDR=127.0.0.1
		reads OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 SLURM_NODELIST=127.0.0.1
		reads SLURM_PROCID=0 SLURM_NTASKS=2 SLURM_NODELIST=127.0.0.1
		for part in mpi nccl torch tools/{lab,cli,operate,bench}; do
			grep -rhoE --include='*.c' --include='*.py' \
				'"(INA|CUDA|NCCL|PET|SLURMD?|LOCAL)_[A-Z_]+"' "$INA_SOURCE/userspace/$part" |
				sed "s/\"//g; s/^/${part#*/} uses /" || true
		done
	} | sed -E 's/^(operate|bench) /cli /' |
		grep -Ev 'INA_(GUEST|BUILD)|PET_(TEE|REDIRECTS)' >"$TMP/facts"
	compare
}

# takes SECTION LINES COMMAND...: the keys that it lists after a wrong one.
takes() {
	printf 'version = 1\n%s\nunknown = 1\n' "$2" >"$TMP/wrong"
	expect_status 2 "${@:3}" "$TMP/wrong"
	sed -E 's/.*(takes|give) //; s/,| or//g' "$TMP/stderr" | tr ' ' '\n' | sed "s/^/$1 /"
}

keys() {
	local section

	{
		for section in '' '[host]' '[switch]' '[jobs]'; do
			takes "inad.conf ${section:-top}" "$section" inad --check --config
		done
		for section in '' '[network]' '[job NAME]' '[background]'; do
			takes "scenario ${section:-top}" "$section" ina sim
		done
	} >"$TMP/facts"
	compare
}

# shape NAME COMMAND...: each key of its JSON, with its type. * is a node's name.
shape() {
	"${@:2}" >reply
	jq -r --arg name "$1" 'paths as $path | "\($name) \($path | map(
		if type == "number" then "[]" else "." + sub("^n[0-9]$"; "*") end) |
		add) \(getpath($path) | type)"' reply >>facts
}

json_of_planners() {
	need_command jq
	enter_samples
	shape 'cluster show' ina cluster show cluster.json --json
	shape 'cluster export' ina cluster export cluster.json
	shape place ina place "${cluster[@]}" --gpus 6 --gbps 10 --json
	shape 'place defrag' ina place defrag "${cluster[@]}" --jobs jobs.json --free 3 --json
	shape 'place replay' ina place replay "${cluster[@]}" --trace trace.csv --json
	shape 'place replay all' ina place replay "${cluster[@]}" --trace trace.csv --policy all --json
	shape route ina route "${cluster[@]}" --workers 'n[1-3]' --json
	shape 'route check' ina route check route.plan "${cluster[@]}" --json
	shape path ina path --topology host.xml --json
	shape 'path --hosts' ina path --topology host.xml --hosts 2 --json
	shape plan ina plan --offline "${cluster[@]}" --gpus 6 --topology host.xml --json -- true
	shape sim ina sim scenario.conf --json
	compare
}

# launch RANK COMMAND...
launch() {
	INA_RANK=$1 INA_WORLD_SIZE=2 INA_ROOT=127.0.0.1 INA_JOB=7 INA_SHM=off \
		INA_TUNE=port_min=24000,port_max=24099 exec "${@:2}"
}

start_idle_job() {
	need_command jq
	enter_samples
	rm inad.sock.plans
	start_inad
	launch 0 rank idle &
	launch 1 rank idle &
	wait_until 60 job_is_known
}

# What an engine has once told, inad keeps.
job_is_known() {
	ina job --json | jq -e '[.flows[] | select(.info.counters.messages == 3 and
		.endpoints[0].joined)] | length == 2'
}

shapes_of_hosts() {
	local request=$INA_BUILD/selftests/inad/request command

	shape job ina job --json
	shape top ina top --once --interval 0.1 --json
	shape tune ina tune --json
	shape 'route apply' ina route apply route.plan "${cluster[@]}" --key-file key --port 24001 --json
	shape switch ina switch --json
	for command in '"status"' '"flows"' '"switch"' '"probe", "endpoint": "127.0.0.1"' \
		'"tune", "job": 7, "tunables": {"window_max": 64}' \
		'"tenancy", "job": 7, "uid": 0, "tenancy": {"weight": 400}, "reset": false'; do
		shape "inad ${command%%,*}" "$request" "{\"command\": $command}"
	done
	shape 'route withdraw' ina route withdraw "${cluster[@]}" --key-file key --port 24001 --json
	INA_AGENT=none shape doctor eval 'ina doctor --json || (($? == 1))'
	INA_RANK=0 INA_WORLD_SIZE=1 shape bench ina bench -b 8 -e 8 -n 1 --json
}

# On a busy machine, a report can lack what an engine was too late to say.
json_of_hosts() {
	start_idle_job
	for _ in {1..5}; do
		shapes_of_hosts
		[[ -n $(absent "$here/record/json_of_hosts" facts) ]] || break
	done
	compare
}

metrics() {
	start_idle_job
	exec 3<>/dev/tcp/127.0.0.1/9623
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3
	timeout 30 cat <&3 | awk -F '[{}, ]' '
	/^# TYPE/ { print $3 " is a " $4 }
	/^ina_/ { for (i = 2; i < NF; i++) if (sub(/=.*/, "", $i)) print $1 " has " $i }' >facts
	compare
}

ktap_run symbols headers torch netlink kernel commands variables keys json_of_planners \
	json_of_hosts metrics
