#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina path: topologies, profiles, the real back ends, and NCCL's graph.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

ina=$INA_BUILD/bin/ina
fake_cuda=(env "LD_LIBRARY_PATH=$INA_BUILD/selftests/path")

rings() {
	expect_status 0 timeout 120 "$ina" path --json --topology "$@"
}

# refused REGEX, of the file on standard input
refused() {
	cat >"$TMP/bad.xml"
	expect_status 2 timeout 20 "$ina" path --topology "$TMP/bad.xml"
	expect_match "$1" "$TMP/stderr"
}

# pci BUS CLASS [CHILDREN]
pci() {
	printf '<pci busid="0000:%02x:00.0" class="0x%s00" link_speed="16.0 GT/s PCIe" link_width="16">%s</pci>\n' \
		"$1" "$2" "${3-}"
}

nic() {
	pci "$1" 0207 "<nic><net name=\"ib$2\" dev=\"$2\" speed=\"50000\"/></nic>"
}

# Two sockets, each with a switch; the GPUs' bus ids go to and fro between them.
two_sockets() {
	local node gpu below

	echo '<system version="1">'
	for node in 0 1; do
		below=$(nic $((100 + node)) "$node")
		for ((gpu = node; gpu < ${1-4}; gpu += 2)); do
			below+=$(pci $((gpu + 1)) 0302 "<gpu dev=\"$gpu\"/>")
		done
		echo "<cpu numaid=\"$node\" affinity=\"0000000$node,0000000$((3 - 3 * node))\">"
		pci $((200 + node)) 0604 "$below"
		echo '</cpu>'
	done
	echo '</system>'
} >"$TMP/host.xml"

two_gpus() {
	echo "<system version=\"1\"><cpu numaid=\"0\">$(pci 1 0302)$(pci "${1-2}" 0302)</cpu></system>" >"$TMP/host.xml"
}

beats_bus_order() {
	two_sockets
	rings "$TMP/host.xml" --svg "$TMP/host.svg"
	holds '[.gpus, .nics, .numa_nodes, .method, .fabric] == [4, 2, 2, "modelled", null]'
	holds '[.rings[].gpus] == [[0, 2, 1, 3]] and .gbps == 128 and .bound == 128'
	holds '.baselines.bus_order == 48'
	holds '.ranks[2] == {gpu: 1, bus: "0000:02:00.0", numa: 1, cpus: "32", nic: 1, interface: "ib1"}'
	xmllint --noout "$TMP/host.svg"

	rings "$TMP/host.xml" --gpus 1,3
	holds '[.rings[].gpus] == [[1, 3]] and .gbps == 192'
	rings "$TMP/host.xml" --gpus 2
	holds '.rings == [] and [.ranks[].gpu] == [2]'
	expect_status 2 "$ina" path --topology "$TMP/host.xml" --gpus 2-4
	expect_match 'no GPU 4' "$TMP/stderr"
	rings "$TMP/host.xml" --budget 0
	holds '.gbps >= .baselines.like_nccl and .single_ring.bound == null'
}

# NCCL counts sockets and RDMA devices each from 0, and uses the latter.
nics_of_two_kinds_share_a_number() {
	local first='<nic><net name="eno1" dev="0" speed="100000"/></nic>' second

	for second in "$(nic 9 0)" "$(pci 9 0200 '<nic><net name="ens9" dev="2" speed="50000"/>
			<net name="ib0" dev="0" port="1" speed="50000"/></nic>')"; do
		echo "<system version=\"2\"><cpu numaid=\"0\">$(pci 1 0302)$(pci 2 0302)$(pci 7 0200 "$first")
			$(pci 8 0200 "${first/dev=\"0/dev=\"1}")$second</cpu></system>" >"$TMP/host.xml"
		rings "$TMP/host.xml"
		holds '.nics == 1 and all(.ranks[]; .nic == 0 and .interface == "ib0")'
		expect_match 'share a number' "$TMP/stderr"
	done
	sed -i 's/ port="1"//; s/dev="2"/dev="0"/' "$TMP/host.xml"
	rings "$TMP/host.xml"
	holds '.nics == 2 and .ranks[0].interface == "eno1"'
}

each_nic_gets_a_ring() {
	two_sockets
	rings "$TMP/host.xml" --hosts 3
	holds '.gbps == 100 and .single_ring == {gbps: 50, bound: 50} and (.hosts | length) == 3'
	holds '[.rings[].hops[0].from] | sort == ["nic0", "nic1"]'
	rings "$TMP/host.xml" --gpus 0 --topology "$TMP/host.xml" --gpus 1,3 --rails --rings 1
	holds '[.hosts[].rings[0].gpus | sort] == [[0], [1, 3]]'
	holds '[.hosts[].rings[0].hops] | .[0][-1].to == .[1][0].from and .[1][-1].to == .[0][0].from'
}

hwloc_of_both_versions() {
	local version network

	for version in 2 3; do
		network=$((version == 2 ? 2 : 16))
		cat >"$TMP/host.xml" <<-EOF
		<?xml version="1.0" encoding="UTF-8"?>
		<!DOCTYPE topology SYSTEM "hwloc2.dtd">
		<topology version="$version.0"><object type="Machine" nodeset="0x6">
		<object type="Package" nodeset="0x4"><object type="NUMANode" os_index="2" subtype="DRAM" cpuset="0x1,,0x30"/>
		<object type="Bridge"><object type="Bridge" pci_busid="0000:00:01.0" pci_type="0604 [8086:1]" pci_link_speed="7.876923">
		 <object type="PCIDev" pci_busid="0000:09:00.0" pci_type="0302 [10de:20b0]" pci_link_speed="15.753846"/></object>
		 <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0300 [10de:2204]" pci_link_speed="15.753846"/>
		 <object type="PCIDev" pci_busid="0000:04:00.0" pci_type="0300 [1a03:2000]"/>
		 <object type="PCIDev" pci_busid="0000:05:00.0" pci_type="0200 [8086:2]">
		  <object type="OSDev" name="eno1" osdev_type="$network"/></object>
		</object></object></object>
		<distances2hetero name="XGMIBandwidth"/></topology>
		EOF
		rings "$TMP/host.xml"
		holds '[.gpus, .nics, .gbps, .fabric] == [2, 1, 48, "xGMI"]'
		holds '.note | test("PCIe rings are not this host.s limit")'
		holds '.ranks[0] == {gpu: 0, bus: "0000:03:00.0", numa: 2, cpus: "4-5,64", nic: 0, interface: "eno1"}'
	done
	mv "$TMP/stdout" "$TMP/clean"
	rings <(printf '\xef\xbb\xbf\r\n'; sed 's/$/\r/' "$TMP/host.xml")
	cmp "$TMP/stdout" "$TMP/clean"
	# A mask with an empty word at an end says nothing.
	rings <(sed 's/nodeset="0x6"/nodeset=",0x2,0x4"/; s/0x1,,0x30/0x1,/' "$TMP/host.xml")
	holds '.ranks[0] | .numa == 2 and .cpus == null'
}

only_real_links_are_nvlink() {
	two_sockets
	rings <(sed 's|<gpu dev="0"/>|<gpu dev="0"><nvlink target="0000:01:00.0"/></gpu>|' "$TMP/host.xml")
	holds '.fabric == null'
	rings <(sed 's|<gpu dev="0"/>|<gpu dev="0"><nvlink target="0000:02:00.0"/></gpu>|' "$TMP/host.xml")
	holds '.fabric == "NVLink"'
}

bad_files_are_named() {
	two_sockets
	head -c 300 "$TMP/host.xml" | refused 'bad.xml:[0-9]+: the XML is cut short'
	sed 's/version="1"/version="7"/' "$TMP/host.xml" | refused 'bad.xml:1: version 7 is unknown'
	sed 's/dev="2"/dev="0"/' "$TMP/host.xml" | refused 'two devices are gpu0'
	echo "<system><cpu>$(nic 1 0)</cpu></system>" | refused 'has no GPU'
	echo '<system><cpu><pci busid="0:1"/></cpu></system>' | refused 'does not say which of its 1 PCI'
	echo "<system>$(pci 1 0302)</system>" | refused 'under no CPU'
	{ echo '<system>'; yes '<cpu>' | head -100000; } | refused 'nested past the limit of 64'
	echo '<!DOCTYPE s [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><system>&b;</system>' | refused 'declares an entity'
	echo '<graphs version="1"/>' | refused 'graph of channels, not a topology'
	refused 'empty' </dev/null
}

# The rules of NCCL's own parser, which is stricter than XML.
# As NCCL 2.30 dumps two hosts that NVLink joins.
a_dump_of_several_hosts() {
	local hash gpu

	for hash in 0x1a 0x2b; do
		echo "<cpu host_hash=\"$hash\" numaid=\"0\">"
		for gpu in 0 1; do
			echo "<pci busid=\"0000:0$gpu:00.0\" link_speed=\"16.0 GT/s PCIe\" link_width=\"0\">"
			echo "<gpu dev=\"$gpu\"/></pci>"
		done
		echo '<nic><net name="gin" dev="7" net="0" gin="1"/><net name="eth3" dev="3"/></nic></cpu>'
	done | sed '1i<system version="1">
		$a</system>' >"$TMP/host.xml"
	rings "$TMP/host.xml"
	holds '[.gpus, .nics, .gbps, .ranks[0].nic, .ranks[0].interface] == [2, 1, 192, 3, "eth3"]'
	expect_match 'several hosts, and its first is read' "$TMP/stderr"
}

nccl_can_read_the_graph() {
	local key

	two_sockets 12
	rings "$TMP/host.xml" --hosts 2 --nccl-graph "$TMP/graph.xml"
	jq -r '.rings[].hops | .[].from, .[-1].to' "$TMP/stdout" >"$TMP/planned"
	xmllint --noout "$TMP/graph.xml"
	expect_status 1 grep -vE '^ *(<[a-z]+( [a-z]+="[^"]+")*/?>|</[a-z]+>)$' "$TMP/graph.xml"
	for key in id=\"0 pattern=\"4 nchannels=\"2 crossnic speed{intra,inter} type{intra,inter} samechannels; do
		expect_match "<graph .*$key" "$TMP/graph.xml"
	done
	sed -nE 's/.*<(gpu|net) dev="(.*)".*/\1 \2/p' "$TMP/graph.xml" |
		while read -r kind dev; do
			# Old releases go by the prefix, and new ones take hexadecimal.
			((dev == 16#${dev#0x})) || fail "releases disagree on $dev"
			echo "${kind/net/nic}$((dev))"
		done >"$TMP/order"
	cmp "$TMP/planned" "$TMP/order"
}

memory_is_measured_and_kept() {
	two_gpus
	rings "$TMP/host.xml" --measure memory --profile "$TMP/profile.json"
	holds '.gbps > 0 and (.method | startswith("measured by memory"))'
	jq -e '.version == 1 and .sets["gpu0>gpu1:write gpu1>gpu0:write"] > 0' "$TMP/profile.json"
	mv "$TMP/stdout" "$TMP/first"
	rings "$TMP/host.xml" --profile "$TMP/profile.json"
	cmp "$TMP/stdout" "$TMP/first"

	jq '.processor = "Another"' "$TMP/profile.json" >"$TMP/other.json"
	expect_status 2 "$ina" path --topology "$TMP/host.xml" --measure memory --profile "$TMP/other.json"
	expect_match 'other hardware: the processor is Another there' "$TMP/stderr"
	expect_status 2 "$ina" path --topology "$TMP/host.xml" --profile <(echo '{"version": 2}')
	expect_match 'version 2 is unknown' "$TMP/stderr"
	two_gpus 7
	expect_status 2 "$ina" path --topology "$TMP/host.xml" --profile "$TMP/profile.json"
	expect_match 'other hardware: gpu1 is .*0000:02:00.0.* there, and .*0000:07:00.0.* here' "$TMP/stderr"
}

has_sets() {
	jq -e '.sets | length > 0' "$TMP/profile.json" &>/dev/null
}

a_killed_profile_resumes() {
	local command=("$ina" path --json --topology "$TMP/host.xml" --measure cuda --profile "$TMP/profile.json")

	two_gpus
	"${fake_cuda[@]}" FAKE_CUDA_COPY_US=150000 "${command[@]}" &>/dev/null &
	wait_until 120 has_sets
	kill -KILL $! || true
	wait $! || true
	cp "$TMP/profile.json" "$TMP/part.json"
	expect_status 0 timeout 120 "${fake_cuda[@]}" "${command[@]}"
	holds '.method == "measured with CUDA" and .gbps == .bound'
	jq -es '.[0].sets as $all | .[1].sets | (length < ($all | length)) and all(to_entries[]; .value == $all[.key])' \
		"$TMP/profile.json" "$TMP/part.json"
}

cuda_without_peers_bounces() {
	two_gpus
	expect_status 0 timeout 120 "${fake_cuda[@]}" FAKE_CUDA_NO_PEERS=1 "$ina" path --json \
		--topology "$TMP/host.xml" --measure cuda
	holds '[.rings[0].hops[].kind] == ["bounce", "bounce"] and .baselines.bus_order == 0'
	two_gpus 7
	expect_status 1 "${fake_cuda[@]}" "$ina" path --topology "$TMP/host.xml" --measure cuda
	expect_match 'CUDA does not see GPU 1, at 0000:07:00.0' "$TMP/stderr"
}

this_machine() {
	local gpus

	gpus=$(nvidia-smi -L 2>/dev/null | grep -c ^GPU) || true
	if ((gpus < 2)); then
		"$ina" path --measure model &>"$TMP/said" || expect_match 'this machine: it has no GPU' "$TMP/said"
		skip "measuring with CUDA needs two GPUs, and there are $gpus"
	fi
	expect_status 0 timeout 250 "$ina" path --measure cuda --budget 60 --json
	holds ".gpus == $gpus and .gbps > 0 and .gbps >= .baselines.like_nccl"
}

published_files() {
	local file counts

	[[ -d ${INA_DATA-}/hosts ]] || skip "INA_DATA does not name a folder with hosts/"
	while read -r file counts; do
		# shellcheck disable=SC2231 # the name is a pattern
		for file in "$INA_DATA"/hosts/$file.xml; do
			rings "$file"
			holds "[.gpus, .nics, .numa_nodes, .fabric] == $counts"
			holds '.gbps >= (.baselines | map(.) | max) and .gbps == .bound'
		done
	done <<-EOF
	hwloc?-dgx2 [16, 0, 2, "NVLink"]
	hwloc?-24em64t-pci [3, 3, 2, null]
	hwloc?-power8 [4, 0, 2, "NVLink"]
	nccl-aws-p4d [8, 4, 2, null]
	nccl-azure-ncv4 [4, 1, 4, null]
	nccl-azure-ndv4 [8, 8, 4, null]
	rccl-3p-pcie [3, 1, 2, null]
	rccl-8p-pcie [8, 1, 1, null]
	rccl-8p-pcie-2nic [8, 2, 1, null]
	rccl-8p-rome-pcie [8, 1, 2, null]
	EOF
	refused 'does not say which of its 9' <"$INA_DATA/hosts/nccl-aws-g5.xml"
	rings "$INA_DATA/hosts/nccl-azure-ncv4.xml" --nccl-graph "$TMP/graph.xml"
	diff <(sed -n '1,4s/"[^"]*"//gp' "$TMP/graph.xml") \
		<(sed -n '1,4s/"[^"]*"//gp' "$INA_DATA/hosts/nccl-azure-ncv4-graph.xml")
}

ktap_run beats_bus_order each_nic_gets_a_ring hwloc_of_both_versions \
	only_real_links_are_nvlink bad_files_are_named a_dump_of_several_hosts \
	nics_of_two_kinds_share_a_number nccl_can_read_the_graph \
	memory_is_measured_and_kept a_killed_profile_resumes cuda_without_peers_bounces \
	this_machine published_files
