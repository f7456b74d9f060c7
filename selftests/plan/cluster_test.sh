#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina cluster: every format, as people write it, and what is wrong with it.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

ina=$INA_BUILD/bin/ina

show() {
	expect_status 0 "$ina" cluster show --json "$@"
}

exported() {
	expect_status 0 "$ina" cluster export "$@"
}

# refused REGEX TEXT
refused() {
	printf '%b' "$2" >"$TMP/bad"
	expect_status 2 timeout 20 "$ina" cluster show "$TMP/bad"
	expect_match "$1" "$TMP/stderr"
}

write_slurm_files() {
	cat >"$TMP/slurm.conf" <<-'EOF'
	ClusterName=test   # a comment
	PriorityDecayHalfLife= 7-0
	nodename=DEFAULT	Sockets=2 CoresPerSocket=4 RealMemory=1000 gres=gpu:a100:4
	NodeName=n[001-003,010] \
	    NodeAddr=10.0.0.[1-4]
	NodeName=DEFAULT RealMemory=2000
	NODENAME=a[1-2],b[3-4] Gres=gpu:2080ti:2,gpu:v100:1,mps:200 Reason="two words"
	#NodeName=gone Gres=gpu:8
	Include more.conf
	DownNodes=b4 State=DRAIN
	PartitionName=all Nodes=ALL
	EOF
	echo 'NodeName=r[1-2]x[8-9] CPUs=3 Gres=gpu' >"$TMP/more.conf"
	cat >"$TMP/topology.conf" <<-'EOF'
	SwitchName=top Switches=s[0-1] LinkSpeed=900

	switchname=s0 nodes=n[001-003,010],\
	    r[1-2]x[8-9]
	SwitchName=s1	Nodes=a[1-2],b[3-4]
	EOF
}

slurm_files_read_as_in_slurm() {
	write_slurm_files
	show "$TMP/topology.conf" "$TMP/slurm.conf"
	holds '[.hosts, .switches, .links, .racks, .gpus, .free_gpus] == [12, 3, 14, 2, 32, 29]'
	exported "$TMP/topology.conf" "$TMP/slurm.conf"
	holds '.hosts[3] == {name: "n010", address: "10.0.0.4", gpus: 4, gpu_type: "a100", cpus: 8, memory_mib: 1000}'
	holds '.hosts[7] == {name: "b4", gpus: 3, cpus: 8, memory_mib: 2000, drained: true,
			     gpu_types: [{gpu_type: "2080ti", gpus: 2}, {gpu_type: "v100", gpus: 1}]}'
	holds '.hosts[10] == {name: "r2x8", gpus: 1, cpus: 3, memory_mib: 2000}'
	holds 'all(.links[]; has("gbps") | not)'
	expect_match 'assumed: 14 of 14 links have no rate' "$TMP/stderr"
}

# Each line is as Slurm's own parser takes it.
slurm_conf_in_its_corners() {
	mkdir "$TMP/nodes"
	cat >"$TMP/slurm.conf" <<-'EOF'
	ClusterName=Lab
	DownNodes=b
	Include nodes/%c.conf
	SwitchName=s Nodes=a,b,c
	SwitchName=later
	EOF
	cat >"$TMP/nodes/lab.conf" <<-'EOF'
	NodeName=a Gres=gpu:2 RealMemory=2k Gres=gpu:4 Topology=tree:s
	Include nodes/more.conf
	EOF
	cat >"$TMP/nodes/more.conf" <<-'EOF'
	NodeName=b Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 CoreSpecCount=1
	NodeName=c CPUs=16 CpuSpecList=0-2,8
	EOF
	echo 'NodeName=a Name=gpu File=/dev/nvidia[0-3]' >"$TMP/gres.conf"
	exported "$TMP"/*.conf
	holds '.hosts == [{name: "a", gpus: 4, memory_mib: 2048}, {name: "b", cpus: 14, drained: true},
			  {name: "c", cpus: 12}]'
	expect_match 'gres.conf, which are not read' "$TMP/stderr"
	expect_match 'a Topology, which is not read' "$TMP/stderr"
	expect_match 'slurm.conf:5: the switch later .* is left empty' "$TMP/stderr"
}

scontrol_of_newer_releases() {
	exported <(printf 'NodeName=%s CPUTot=8 Gres=gpu:4,shard:16 %s\n' \
		a 'State=MIXED GresUsed=gpu:(null):1(IDX:3),shard:(null):3(2/4,0/4,1/4,0/4)' \
		b 'State=MIXED GresUsed=gpu:0,shard:2,mps:0' \
		c 'State=IDLE+DYNAMIC_FUTURE GresUsed=gpu:a100:0(IDX:N/A),shard:a100:0(0/4,0/4,0/4,0/4)' \
		d 'State=IDLE+CLOUD+POWER_DOWN+POWERED_DOWN' e State=IDLE+BLOCKED)
	holds '[.hosts[] | .free_gpus // .gpus] == [1, 3, 4, 4, 4]'
	holds '.hosts[0] | .shards_per_gpu == 4 and .free_shares == [0.5, 0.75]'
	holds '[.hosts[] | select(.drained).name] == ["e"]'
}

each_type_of_gpu_has_its_own_count() {
	printf 'NodeName=%s CPUTot=8 Gres=gpu:a100:2(S:0),gpu:1g.5gb:7(S:1) %s\n' \
		a 'GresUsed=gpu:a100:0(IDX:N/A),gpu:1g.5gb:3(IDX:2-4)' \
		b AllocTRES=gres/gpu=3,gres/gpu:a100=1,gres/gpu:1g.5gb=2 c AllocTRES=gres/gpu=1 >"$TMP/nodes"
	show "$TMP/nodes"
	holds '.gpu_types == {a100: 6, "1g.5gb": 21}'
	exported "$TMP/nodes"
	holds '[.hosts[].gpu_types | map(.free_gpus // .gpus)] == [[2, 4], [1, 5], [1, 6]]'
	mv "$TMP/stdout" "$TMP/once"
	exported "$TMP/once"
	cmp "$TMP/stdout" "$TMP/once"
	exported "$TMP/nodes" <(echo '{"version": 1, "hosts": [{"name": "a", "free_gpus": 1},
		{"name": "b", "gpu_type": "x"}, {"name": "c", "gpu_types": [{"gpus": 2, "free_shares": [0.3]}]}]}')
	holds '(.hosts[0].gpu_types | map(.free_gpus)) == [0, 1] and
	       (.hosts[1] | [.gpu_type, .gpus, .gpu_types]) == ["x", 9, null] and
	       (.hosts[2] | [.gpus, .free_gpus, .free_shares]) == [2, 1, [0.3]]'
	set -- '{"version": 1, "hosts": [{"name": "a", "gpus": 2,'
	refused 'a: gpu_types add up to 3 gpus' "$1"' "gpu_types": [{"gpus": 3}]}]}'
	refused 'a gpu_type of its own' "$1"' "gpu_types": [{"gpus": 1}, {"gpus": 1}]}]}'
	refused 'a: free_shares must be .* 0.999' "$1"' "free_shares": [1]}]}'
	refused 'together are more' "$1"' "free_gpus": 2, "free_shares": [0.5]}]}'
}

topology_yaml_reads_like_topology_conf() {
	cat >"$TMP/yaml" <<-'EOF'
	# ours
	---
	- topology: blocks
	  cluster_default: false
	  block:
	    block_sizes: [2]
	    blocks: [{block: b1, nodes: "n[1-2]"}, {block: b2, nodes: n3}]
	- topology: main
	  cluster_default: true
	  tree:
	    switches:
	      - switch: top
	        children: s[1-2]
	      - {switch: s1, nodes: 'n[1-2]', children: null}
	      - switch: s2
	        nodes: n3,n4
	EOF
	exported <(printf 'SwitchName=%s\n' 'top Switches=s[1-2]' 's1 Nodes=n[1-2]' 's2 Nodes=n3,n4')
	mv "$TMP/stdout" "$TMP/conf"
	exported "$TMP/yaml"
	cmp "$TMP/stdout" "$TMP/conf"
	expect_match '2 topologies, and only main is read' "$TMP/stderr"
	show <(sed /true/d "$TMP/yaml")
	holds '[.hosts, .blocks, .switches] == [3, 2, 0]'
	show <(printf -- '- topology: t\n  flat: true\n') <(echo 'NodeName=n[1-3]')
	holds '[.hosts, .racks, .switches] == [3, 1, 0]'
	refused 'bad:12: the switch top has an unknown child, s3' "$(sed 's/s\[1-2/s[1-3/' "$TMP/yaml")"
	refused 'bad:15: "nodes" must be one host list' "$(sed 's/n3,n4/[n3, n4]/' "$TMP/yaml")"
	refused 'bad:1: .*rings and tori are not read' '- topology: t\n  ring: {rings: []}\n'
	refused 'bad:2: not valid YAML' '- topology: t\n\tflat: true\n'
	refused 'bad:1: .*nested past the limit' "- $(printf '[%.0s' {1..99})"
	refused 'from kubectl, give -o json' 'apiVersion: v1\nitems: []\n'
}

write_scontrol() {
	cat >"$TMP/nodes" <<-'EOF'
	NodeName=g1 Arch=x86_64 CoresPerSocket=4
	   CPUAlloc=3 CPUEfctv=8 CPUTot=8 CPULoad=N/A
	   Gres=gpu:a100:4(S:0,1)
	   GresUsed=gpu:a100:3(IDX:0,2-3)
	   NodeAddr=g1 NodeHostName=g1
	   OS=Linux 6.1.0 #1 SMP
	   RealMemory=1000 AllocMem=250 FreeMem=N/A Sockets=2 Boards=1
	   State=MIXED ThreadsPerCore=1
	   AllocTRES=

	NodeName=g2 CPUAlloc=1 CPUTot=8 Gres=gpu:4 State=MIXED CfgTRES=cpu=8,gres/gpu=4 AllocTRES=cpu=1,gres/gpu=1
	NodeName=g3 CPUAlloc=1 CPUTot=8 Gres=gpu:4 State=MIXED CfgTRES=cpu=8 AllocTRES=cpu=1
	NodeName=g4 CPUAlloc=0 CPUTot=8 Gres=gpu:4 State=IDLE+DRAIN Reason=was State=IDLE [root]
	NodeName=g5 CPUAlloc=0 CPUTot=8 Gres=gpu:4 State=IDLE+CLOUD+POWERED_DOWN
	NodeName=c1 CPUAlloc=0 CPUTot=8 Gres=(null) State=DOWN*
	EOF
	cat >"$TMP/switches" <<-'EOF'
	SwitchName=s0 Level=0 LinkSpeed=1 Nodes=g[1-3]
	SwitchName=s1 Level=0 LinkSpeed=1 Nodes=g[4-5],c1
	SwitchName=s2 Level=1 LinkSpeed=1 Nodes=g[1-5],c1 Switches=s[0-1]
	EOF
}

scontrol_gives_what_is_free() {
	write_scontrol
	exported "$TMP/switches" "$TMP/nodes"
	holds '[.hosts[] | .free_gpus // .gpus] == [1, 3, 0, 4, 4, null]'
	holds '[.hosts[] | select(.drained).name] == ["g4", "c1"]'
	holds '.hosts[0] | .free_cpus == 5 and .free_memory_mib == 750'
	holds '.links | length == 8'
	expect_match 'all GPUs count as taken.*: g3$' "$TMP/stderr"
	mv "$TMP/stdout" "$TMP/apart"
	exported <(cat "$TMP/nodes" "$TMP/switches")
	cmp "$TMP/stdout" "$TMP/apart"
}

missing_networks_are_assumed_aloud() {
	printf 'BlockName=b1 Nodes=n[1-4]\nBlockName=b2 Nodes=n[5-8]\nBlockSizes=4\n' >"$TMP/blocks"
	show "$TMP/blocks" --gpus-per-host 4
	holds '[.hosts, .switches, .blocks, .racks, .gpus] == [8, 0, 2, 2, 32]'
	holds 'any(.assumptions[]; test("each block has one"))'

	show <(printf 'SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2\n')
	holds '.switches == 2 and any(.assumptions[]; test("2 parts"))'
	show <(echo NodeName=one Gres=gpu:8)
	holds '.switches == 0 and any(.assumptions[]; test("one switch joins all"))'
	show <(echo 'NodeName=n[1-2]') <(echo 'SwitchName=a Nodes=n1,typo')
	holds '.hosts == 2'
	expect_match ':1: no NodeName defines typo' "$TMP/stderr"
	expect_match 'cut off: n2$' "$TMP/stderr"
}

overlays_and_flags_supply_the_rest() {
	write_scontrol
	cat >"$TMP/overlay.json" <<-'EOF'
	{"version": 1,
	 "hosts": [{"names": "g[1-2]", "ingress_gbps": 40, "gpus": 8}, {"name": "spare", "aggregate_gbps": 50, "gups": 1}],
	 "links": [{"ends": ["s2", "s0"], "gbps": 10, "background_gbps": [1, 2]},
	           {"ends": ["spare", "s1"], "gbps": 25}, {"ends": ["s1", "spare"], "gbps": 25}]}
	EOF
	exported "$TMP/overlay.json" "$TMP/switches" "$TMP/nodes" \
		--host-gbps 100 --uplink-gbps 400 --aggregate 's[0-1]=9'
	holds '.hosts[0] | [.ingress_gbps, .gpus, .free_gpus] == [40, 8, 5]'
	holds '[.switches[].aggregate_gbps] == [9, 9, null]'
	holds '[.links[].gbps] == [100, 100, 100, 100, 100, 100, 10, 400, 50]'
	holds '.links[6] == {ends: ["s0", "s2"], gbps: 10, background_gbps: [2, 1]}'
	expect_match 'the key "gups" is unknown' "$TMP/stderr"

	mv "$TMP/stdout" "$TMP/once.json"
	exported "$TMP/once.json"
	cmp "$TMP/stdout" "$TMP/once.json"
	expect_status 2 "$ina" cluster show "$TMP/once.json" --aggregate s9=1
	expect_match 'no switch or host s9' "$TMP/stderr"
}

tables_of_nodes() {
	exported <(printf 'Our nodes\nmodel;"gpu";note;sn;cpu_milli\nT4;2;"a;b";n1;1500\n;;;;\n;0;;n2;\n')
	holds '.hosts == [{name: "n1", gpus: 2, gpu_type: "T4", cpus: 1.5}, {name: "n2"}]'
	# A small file needs little memory, whatever the largest may be.
	(ulimit -v 100000 && exported <(printf 'sn,gpu\nn1,1\n'))
	# As pandas writes it, with an index that has no title.
	exported <(printf '\tsn\tgpu\n0\tn1\t2\n\tsn\tgpu\n1\tn2\t4\n')
	holds '.hosts == [{name: "n1", gpus: 2}, {name: "n2", gpus: 4}]'
	exported <(printf 'SN,GPU,GPU %%,Cpu Milli\nn1,2,50,1500\n')
	holds '.hosts == [{name: "n1", gpus: 2, cpus: 1.5}]'
	exported <(printf 'sn,"note\r\n(free)",gpu,cpu_milli\r\nn1,"a,\r\n\r\n""b""",2.0,6.4000E+04\r\n')
	holds '.hosts == [{name: "n1", gpus: 2, cpus: 64}]'
	refused "bad:4: gpu is 'x'" 'sn,gpu,note\nn1,1,"a\nb"\nn2,x,"c\nd"\n'
	refused 'bad:2: a quote is not closed' 'sn,gpu,note\nn1,1,"a\nn2,1,"b"\n'
	refused 'bad:2: cpu_milli .* a comma may group' 'sn,gpu,cpu_milli\nn1,1,"64,000"\n'
	refused "bad:3: gpu is 'many'" 'sn,gpu\nn1,1\nn2,many\n'
	refused 'needs the columns sn and gpu' 'name,gpu\nn1,1\n'
	refused 'bad:3: a row of totals' 'sn,gpu\nn1,1\nTotal,1\n'
	refused 'bad:2: cpu_milli .* may group thousands' 'sn;gpu;cpu_milli\nn1;1;64.000\n'
}

saved_files_read_like_clean_ones() {
	local file change

	write_slurm_files
	write_scontrol
	"$ina" cluster generate fat-tree --k 2 >"$TMP/native"
	for file in slurm.conf topology.conf nodes native; do
		"$ina" cluster export "$TMP/$file" >"$TMP/clean" 2>/dev/null
		for change in 'sed s/$/\r/' 'sed 1s/^/\xef\xbb\xbf\n/' 'head -c -1' 'iconv -t UTF-16'; do
			$change "$TMP/$file" >"$TMP/saved"
			exported "$TMP/saved"
			cmp "$TMP/stdout" "$TMP/clean" || fail "$file differs after $change"
		done
	done
}

bad_slurm_files_are_named() {
	refused 'bad:2: the switch b has an unknown child, c' 'SwitchName=a Nodes=n1\nSwitchName=b Switches=a,c\n'
	refused 'bad:[23]: the switch [bc] lies below itself, in a loop' \
		'SwitchName=a Nodes=n1\nSwitchName=b Switches=c\nSwitchName=c Switches=a,b\n'
	refused 'bad:1: a is linked to itself' 'SwitchName=a Switches=a\n'
	refused 'bad:2: the switch a is defined twice' 'SwitchName=a Nodes=n1\nSwitchName=a Nodes=n2\n'
	refused 'bad:1: .*both Nodes and Switches' 'SwitchName=a Nodes=n1 Switches=b\n'
	refused 'bad:2: the node n2 is defined twice' 'NodeName=n[1-2]\nNodeName=n2\n'
	refused "bad:1: .*'n\[3-1\]', a range runs backwards" 'NodeName=n[3-1]\n'
	refused "bad:1: 'n2' is not of the form" 'SwitchName=a Nodes=n1, n2\n'
	refused 'bad:1: NodeName runs into the next' 'NodeName=n1\xc2\xa0Gres=gpu:4\n'
	refused 'bad:1: the GPU count in Gres' 'NodeName=n Gres=gpu:a100:many\n'
	refused 'bad:1: .*limit of 131072 names' 'NodeName=n[0-99999999999]x[1-999999]\n'
	refused 'bad:1: the GPU count in Gres is 0.5, not a whole' 'NodeName=n Gres=gpu:a100:0.5\n'
	refused 'bad:1: n has more than 1000000000000 CPUs' 'NodeName=n Sockets=99999999999 CoresPerSocket=99999999999\n'
	refused 'bad:1: .*limit of 512 MiB' "NodeName=n[1-99999] Gres=$(printf 'mps:1,%.0s' {1..9999})"
	refused 'bad:[0-9]+: .*limit of 512 MiB' "NodeName=DEFAULT Feature=$(printf '%0999999d' 0)\n$(seq -f NodeName=n%g 999)"
	refused 'bad:1: .*more than 255 blanks' "SwitchName=s Nodes=\"n[1-99999][$(printf '%9999d' 1)]\""
	refused 'included files' 'Include bad\n'
	refused 'names no host' ''
	refused 'bad: .*NUL bytes' 'Node\0Name'
}

bad_native_files_are_named() {
	local start='{"version": 1, "hosts": [{"name": "a"}], "switches": [{"name": "s"}]'

	refused 'bad:2: not valid JSON' '{"version": 1,\n "hosts": [}'
	refused 'bad:1: not valid JSON: it allows no comments' '// ours\n{"version": 1}'
	refused 'bad:2: .*no comma before the closing' '{"version": 1,\n}'
	refused 'write numbers without quotes' '{"version": "1"}'
	# shellcheck disable=SC2016
	refused 'begins with Markdown' '```json\n{"version": 1}\n```'
	refused 'no version number' '{"hosts": []}'
	refused 'version 2 is unknown' '{"version": 2}'
	refused 'a and t: t is an unknown host' "$start"', "links": [{"ends": ["a", "t"]}]}'
	refused 'between a and s has a rate of zero' "$start"', "links": [{"ends": ["a", "s"], "gbps": 0}]}'
	refused 'a and s has a background of 3' "$start"', "links": [{"ends": ["a", "s"], "gbps": 2, "background_gbps": 3}]}'
	refused 's and a: its parallel links add up to more' \
		"$start"', "links": [{"ends": ["a", "s"], "gbps": 1e9}, {"ends": ["s", "a"], "gbps": 1}]}'
	refused 'a has a rate of zero in ingress' '{"version": 1, "hosts": [{"name": "a", "ingress_gbps": 0}]}'
	refused 'a: free_gpus is more than' '{"version": 1, "hosts": [{"name": "a", "gpus": 1, "free_gpus": 2}]}'
	refused 'a: gpus must be a whole number' '{"version": 1, "hosts": [{"name": "a", "gpus": "4"}]}'
	refused 'a is listed twice' '{"version": 1, "hosts": [{"name": "a"}, {"name": "a"}]}'
	refused 'host number 1 needs a "name"' '{"version": 1, "hosts": [4]}'
	refused 'printable' '{"version": 1, "hosts": [{"name": "\\u001b[2J"}]}'
}

generators_have_the_textbook_counts() {
	show <("$ina" cluster generate fat-tree --k 6 --aggregate-gbps 9)
	holds '[.hosts, .switches, .links, .racks, .endpoints] == [54, 45, 162, 18, 45]'
	expect_status 0 "$ina" cluster generate fat-tree --k 6
	holds '[.links[].ends[] | select(startswith("h") | not)] | group_by(.) | all(length == 6)'
	show <("$ina" cluster generate leaf-spine --leaves 64 --hosts 8 --spines 4)
	holds '[.hosts, .switches, .links, .gpus] == [512, 68, 768, 4096]'
	expect_status 2 "$ina" cluster generate fat-tree --k 5
	expect_status 2 "$ina" cluster generate fat-tree --k 1024
	expect_match 'the limits are' "$TMP/stderr"
}

names_stay_text_in_drawings() {
	need_command xmllint
	echo '{"version": 1, "hosts": [{"name": "<b>&\"x"}]}' >"$TMP/c.json"
	show "$TMP/c.json" --svg "$TMP/c.svg"
	[[ $(xmllint --xpath 'string(//*[local-name()="title"])' "$TMP/c.svg") == '<b>&"x' ]]
}

published_files() {
	local files hosts switches gpus

	[[ -d ${INA_DATA-}/clusters ]] || skip "INA_DATA does not name a folder with clusters/"
	cd "$INA_DATA"
	while read -r hosts switches gpus files; do
		# shellcheck disable=SC2086
		show $files
		holds "[.hosts, .switches, .gpus] == [$hosts, $switches, $gpus]"
	done <<-EOF
	16 6 0 clusters/azure-tree-topology.conf
	72 0 0 clusters/azure-block-topology.conf
	10 5 0 clusters/tara-topology.conf clusters/tara-slurm.conf
	1 0 8 clusters/lambda-slurm.conf
	1213 0 6212 traces/alibaba-gpu-nodes.csv
	EOF
}

ktap_run slurm_files_read_as_in_slurm slurm_conf_in_its_corners \
	scontrol_gives_what_is_free scontrol_of_newer_releases \
	each_type_of_gpu_has_its_own_count topology_yaml_reads_like_topology_conf \
	missing_networks_are_assumed_aloud overlays_and_flags_supply_the_rest \
	tables_of_nodes saved_files_read_like_clean_ones bad_slurm_files_are_named \
	bad_native_files_are_named generators_have_the_textbook_counts \
	names_stay_text_in_drawings published_files
