#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Follows docs/guides/kubernetes.md against a real control plane, which listens on the
# loopback of a namespace. Nodes are namespaces too, and kubelet.py runs their pods.
# shellcheck disable=SC2317 # ktap_run and isolate call them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/machines.sh
. "$(dirname "$0")/../machines.sh"

here=$INA_SOURCE/selftests/kubernetes
nodes=(host{0..3} spare{0..2})
patience=600

start_control_plane() {
	local token=$SRANDOM$SRANDOM

	export KUBECONFIG=$TMP/kubeconfig KUBECACHEDIR=$TMP/cache
	openssl genrsa -out accounts.key 2048 2>/dev/null
	echo "$token,admin,1,system:masters" >tokens
	etcd --data-dir /run/etcd --unsafe-no-fsync &>etcd.log &
	kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 \
		--advertise-address 10.24.0.254 --cert-dir certs --token-auth-file tokens \
		--authorization-mode RBAC --service-cluster-ip-range 10.96.0.0/24 \
		--service-account-issuer https://test --service-account-key-file accounts.key \
		--service-account-signing-key-file accounts.key \
		--disable-admission-plugins TaintNodesByCondition &>apiserver.log &
	wait_until "$patience" test -s certs/apiserver.crt
	kubectl config set-cluster test --server https://127.0.0.1:6443 \
		--certificate-authority certs/apiserver.crt
	kubectl config set-credentials admin --token "$token"
	kubectl config set-context test --cluster test --user admin
	kubectl config use-context test
	wait_until "$patience" is_ready
	kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
		--controllers daemonset,job,endpointslice,serviceaccount &>controllers.log &
	kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 &>scheduler.log &
}

is_ready() {
	sleep 1
	kubectl get --raw /readyz &>/dev/null
}

# Node N routes 10.244.N.0/24, where its pods are.
add_nodes() {
	local name number=0 other

	for name in "${nodes[@]}"; do
		add_machine "$name" $((++number))
		ip netns exec "$name" sysctl -qw net.ipv4.ip_forward=1
		ip route add "10.244.$number.0/24" via "10.24.0.$number"
		for ((other = 1; other <= ${#nodes[@]}; other++)); do
			((other == number)) || ip -n "$name" route add "10.244.$other.0/24" via "10.24.0.$other"
		done
		cat <<-EOF
		---
		apiVersion: v1
		kind: Node
		metadata:
		  name: $name
		  labels: {kubernetes.io/hostname: $name, kubernetes.io/os: linux}
		status:
		  addresses: [{type: InternalIP, address: 10.24.0.$number}]
		  allocatable: {cpu: "8", memory: 8Gi, pods: "10"}
		  capacity: {cpu: "8", memory: 8Gi, pods: "10"}
		  conditions: [{type: Ready, status: "True"}]
		EOF
	done | kubectl create -f -
}

# In place of the images: this machine's files, and the build in a folder.
start_kubelet() {
	mkdir image
	cp -r "$INA_BUILD"/{bin/ina,bin/inad,lib/libina.so.1} "$INA_SOURCE"/examples/train_digits.py \
		"$INA_SOURCE/userspace/torch/ina_torch" image
	/usr/bin/python3 "$here/kubelet.py" "$TMP" &>kubelet.log &
}

follow() {
	(cd "$INA_SOURCE" && bash -exo pipefail -c "$1")
}

# metric ADDRESS NAME
metric() {
	exec 3<>"/dev/tcp/$1/9623"
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3
	sed -n "s/^$2 //p" <&3
}

endpoint_on() {
	kubectl -n ina get pods -l app.kubernetes.io/name=ina-endpoint \
		--field-selector "spec.nodeName=$1" -o 'jsonpath={.items[*].status.podIP}'
}

# agents_list SPARE-NODE...: every host's agent has exactly their endpoints.
agents_list() {
	local want name

	sleep 1
	want=$(for name; do endpoint_on "$name" | grep . || echo none; done)
	for name in host{0..3}; do
		[[ $(INA_AGENT=$TMP/nodes/$name/run/ina/inad.sock "$INA_BUILD/bin/ina" switch --json |
			jq -r '.endpoints[].address') == "$want" ]] || return 1
	done
}

cluster() {
	local name

	cd "$TMP"
	trap '(($? == 0)) || tail -n 8 ./*.log pods/*/log | cut -c -300' EXIT
	start_network
	overlay etc
	set_file /etc/nsswitch.conf 'passwd: files' 'group: files' 'hosts: files'
	start_control_plane
	add_nodes
	start_kubelet
	(cd "$INA_SOURCE" && kubectl kustomize examples/kubernetes) |
		kubectl apply --dry-run=client --validate=strict -f -
	follow "$(guide_block kubernetes-install)"
	wait_until "$patience" agents_list spare0 spare1

	follow "$(guide_block kubernetes-job)"
	cat pods/digits-0-*/log >job
	expect_match '^accuracy [0-9]' job
	expect_match '^ina: .*[1-9][0-9.]*% of [0-9]+ fragments' job
	for name in spare0 spare1; do
		expect_match "endpoint $(endpoint_on "$name"):23000 is in use" job
		(($(metric "$(endpoint_on "$name")" ina_switch_merged_total) > 0))
	done

	follow "$(guide_block kubernetes-endpoints)"
	wait_until "$patience" agents_list spare1 spare2
	[[ $(metric 10.24.0.1 "ina_endpoint_failing{endpoint=\"$(endpoint_on spare2)\"}") == 0 ]]
}

the_guide_merges_a_job_of_pods() {
	need_command etcd kube-apiserver kube-controller-manager kube-scheduler kubectl \
		dnsmasq jq openssl setpriv
	/usr/bin/python3 -c 'import importlib.util as u; assert u.find_spec("torch") and u.find_spec("sklearn")' ||
		skip "needs python3-torch and python3-sklearn"
	isolate cluster
}

resume_isolated "$@"
ktap_run the_guide_merges_a_job_of_pods
