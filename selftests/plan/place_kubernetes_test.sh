#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina cluster and ina place on nodes and pods as kubectl prints them.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/plan/place.sh
. "$INA_SOURCE/selftests/plan/place.sh"

# objects JQ-LIST: writes them to $TMP/cluster.json.
objects() {
	# shellcheck disable=SC2016
	jq -n 'def node($name; $has): {kind: "Node", metadata: {name: $name},
		  status: {allocatable: $has, conditions: [{type: "Ready", status: "True"}]}};
	       def asks($amounts): {resources: {requests: $amounts}};
	       def pod($name; $node; $amounts): {kind: "Pod", metadata: {name: $name, namespace: "ml"},
		  spec: {nodeName: $node, containers: [asks($amounts)]}, status: {phase: "Running"}};
	       def share($milli; $index): .metadata.annotations = {"alibabacloud.com/gpu-count": "1",
		  "alibabacloud.com/gpu-milli": $milli, "alibabacloud.com/gpu-index": $index};
	       def gpus($count): {"nvidia.com/gpu": $count};
	       {apiVersion: "v1", kind: "List", items: ('"$1)}" >"$TMP/cluster.json"
}

exported() {
	expect_status 0 ina cluster export "$@"
}

pods_take_what_the_scheduler_counts() {
	objects '[
	  (node("a"; gpus("4") + {cpu: "31500m", memory: "65536000Ki", "nvidia.com/mig-1g.5gb": "7"}) |
	   .metadata.labels["nvidia.com/gpu.product"] = "A100" |
	   .status.addresses = [{type: "Hostname", address: "a"}, {type: "InternalIP", address: "10.0.0.1"}]),
	  (pod("p"; "a"; {cpu: "2", memory: "1Gi"}) | .spec.containers += [{resources: {limits: gpus("1")}}] |
	   .spec.initContainers = [asks({cpu: "500m"}) + {restartPolicy: "Always"}, asks({cpu: "4"})] |
	   .spec.overhead = {memory: "1048576e0"}),
	  pod("slices"; "a"; {"nvidia.com/mig-1g.5gb": "2"}),
	  (pod("done"; "a"; gpus("2")) | .status.phase = "Succeeded"),
	  pod("pending"; null; gpus("2")), pod("elsewhere"; "z"; gpus("2"))]'
	exported "$TMP/cluster.json"
	holds '.hosts == [{name: "a", address: "10.0.0.1", gpus: 11, free_gpus: 8, cpus: 31.5, free_cpus: 27,
		memory_mib: 64000, free_memory_mib: 62975, gpu_types: [{gpu_type: "A100", gpus: 4, free_gpus: 3},
		{gpu_type: "1g.5gb", gpus: 7, free_gpus: 5}]}]'
	mv "$TMP/stdout" "$TMP/whole"
	jq '{kind: "PodList", items: [.items[1:][] | del(.kind)]}' "$TMP/cluster.json" >"$TMP/pods"
	jq '.items[0]' "$TMP/cluster.json" >"$TMP/node"
	exported "$TMP"/{pods,node,pods}
	cmp "$TMP/stdout" "$TMP/whole"
	exported "$TMP/node"
	expect_match 'no pods are given' "$TMP/stderr"
	expect_status 2 ina cluster show "$TMP/pods"
	expect_match 'pods but no nodes' "$TMP/stderr"

	gives '.kubernetes == [{node: "a", limits: {"nvidia.com/gpu": "3", cpu: "6"}, annotations: {}}]' \
		--gpus 3 --cpus-per-gpu 2
	expect_status 0 ina place --cluster "$TMP/cluster.json" --gpus 5 --gpu-type 1g.5gb
	expect_match '^a  limits: nvidia.com/mig-1g.5gb=5$' "$TMP/stdout"
	sed -i 's/31500m/many/' "$TMP/cluster.json"
	refuses 2 "a: cpu is 'many', not a quantity" --gpus 1
}

nodes_that_take_no_job() {
	objects '[(node("cordoned"; gpus("8")) | .spec.unschedulable = true),
	  (node("silent"; gpus("8")) | .status.conditions[0].status = "Unknown"),
	  (node("full"; gpus("8")) | .spec.taints = [{key: "node.kubernetes.io/disk-pressure", effect: "NoSchedule"}]),
	  (node("usual"; gpus("1")) | .spec.taints = [{key: "nvidia.com/gpu", effect: "NoSchedule"}]),
	  (node("kept"; {"amd.com/gpu": "2"}) | .spec.taints = [{key: "team", effect: "NoExecute"}]),
	  (node("sliced"; gpus("8")) | .metadata.labels = {"nvidia.com/gpu.product": "T4", "nvidia.com/gpu.replicas": "4"})]'
	gives '.hosts == {usual: 1, kept: 2} and .kubernetes[1].limits == {"amd.com/gpu": "2"}' --gpus 3
	expect_match 'tolerates the taints.*: kept$' "$TMP/stderr"
	refuses 1 'only 3 whole GPUs are free' --gpus 4
	gives '.hosts == {sliced: 4}' --gpus 4 --gpu-type T4-SHARED
}

shares_add_up_on_their_gpu() {
	objects '[node("whole"; gpus("1")), node("a"; {"alibabacloud.com/gpu-count": "3"}),
	  (pod("p"; "a"; {}) | share("300"; "0")), (pod("q"; "a"; {}) | share("500"; "2")),
	  (pod("r"; "a"; {}) | share("450"; "0"))]'
	exported "$TMP/cluster.json"
	holds '.hosts[1] == {name: "a", gpus: 3, free_gpus: 1, free_shares: [0.25, 0.5]}'
	gives '.kubernetes == [{node: "a", limits: {}, annotations:
		{"alibabacloud.com/gpu-count": "1", "alibabacloud.com/gpu-milli": "400"}}] and
	       .why[1] == "That GPU has 0.5 free."' --gpus 0.4
}

pods_move_if_a_controller_restarts_them() {
	objects '[node("a", "b"; gpus("4")), pod("bare"; "a"; gpus("1")),
	  (pod("owned"; "b"; gpus("3")) | .metadata.ownerReferences = [{kind: "Job", controller: true}])]'
	gives '.moves == [{job: "ml/owned", from: {b: 3}, to: {a: 3}}]' defrag --free 1
	sed -i 's/"Job"/"DaemonSet"/' "$TMP/cluster.json"
	refuses 1 pinned defrag --free 1
}

pods_are_a_trace() {
	# shellcheck disable=SC2016
	objects 'def at($time): "2024-02-29T00:\($time):00Z"; def ran($from; $to):
		.metadata.creationTimestamp = at($from) | .status = {phase: "Succeeded", startTime: at($from),
		containerStatuses: [{state: {terminated: {finishedAt: at($to)}}}]};
	  [node("a"; gpus("4")), (pod("p"; "a"; gpus("3")) | ran(10; 20)),
	   (pod("q"; "a"; gpus("2")) | ran(15; 35)), pod("waits"; null; gpus("1"))]'
	gives '.jobs == 2 and .rows.never_started == 1 and .mean_wait_s == 150 and .duration_s == 1800' \
		replay --trace "$TMP/cluster.json"
	sed -i 's/T00:35:00Z/ 06:05:00+05:30/' "$TMP/cluster.json"
	gives '.duration_s == 1800' replay --trace "$TMP/cluster.json"
	sed -i 's/06:05/soon/' "$TMP/cluster.json"
	refuses 2 'ml/q: finishedAt is not a time' replay --trace "$TMP/cluster.json"
}

ktap_run pods_take_what_the_scheduler_counts nodes_that_take_no_job shares_add_up_on_their_gpu \
	pods_move_if_a_controller_restarts_them pods_are_a_trace
