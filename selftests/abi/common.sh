# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests use them
#
# Sourcing this moves a test into a network of its own, where it can: the
# samples and the peers name their ports.

if [[ -z ${INA_OWN_NETWORK-} ]] && unshare --map-root-user --net true 2>/dev/null; then
	INA_OWN_NETWORK=1 exec unshare --map-root-user --net "$0" "$@"
fi

# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export LC_ALL=C
here=$INA_SOURCE/selftests/abi
samples=$here/samples
python=(/usr/bin/python3 -B)
PATH=$INA_BUILD/bin:$INA_BUILD/selftests/abi:$PATH

need_network() {
	[[ -n ${INA_OWN_NETWORK-} ]] || skip "needs user and network namespaces"
	need_command ip "${python[0]}"
	ip link set lo up
}

make_key() {
	(umask 077; echo "the cluster key of these tests" >key)
}

# Enters a copy of the samples.
enter_samples() {
	cp "$samples"/* "$TMP"
	cd "$TMP" || exit
	make_key
	cluster=(--cluster cluster.json --cluster overlay.json)
	export INA_AGENT=inad.sock INA_ENGINE=user
}

# An inad with the sample config. It ends with the case, as do other jobs.
start_inad() {
	need_network
	trap 'kill -KILL $(jobs -p); wait' EXIT
	inad --config inad.conf 2>inad.log &
	wait_until 30 grep -qsw ready inad.log
}
