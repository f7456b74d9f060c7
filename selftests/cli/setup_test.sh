#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The files that ina setup writes, and those that it leaves alone. Its systemctl is
# a mock that fails; package/guide.sh goes on to a running inad.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

prepare() {
	cd "$TMP" || fail "no $TMP"
	mkdir bin etc
	printf '#!/bin/sh\necho "the mock will not $*" >&2\nexit 1\n' >bin/systemctl
	chmod +x bin/systemctl
	PATH=$TMP/bin:$INA_BUILD/bin:$PATH
	echo 'a key for this test alone' >key
	sed "s|@SYSCONFDIR@/ina|$TMP/etc|" "$INA_SOURCE/userspace/inad/inad.conf.in" >etc/inad.conf
}

# setup STATUS REGEX OPTION...
setup() {
	expect_status "$1" ina setup --folder "$TMP/etc" "${@:3}"
	expect_match "$2" stderr
}

writes() {
	setup 1 'are written, but .*the mock will not enable inad$' "$@"
	inad --config etc/inad.conf --check
}

bad_input_changes_nothing() {
	prepare
	cp -r etc before
	setup 2 'give --key and --endpoint' --key key
	setup 2 'cannot read absent' --key absent --endpoint pool
	setup 2 'no key of 16 to 4096 bytes' --key - --endpoint pool
	setup 2 'give a host name' --key key --endpoint $'pool\n[switch]'
	setup 2 'give a host name' --key key --endpoint 224.0.0.1
	setup 2 'given twice' --key key --endpoint ::1 --endpoint 0::1
	setup 2 'give host links' --key key --endpoint pool --capacity 1,5
	setup 2 'at most 16' --key key --endpoint=e{0..16}
	diff -r before etc
}

another_key_or_config_is_never_lost() {
	prepare
	writes --key - --endpoint pool --endpoint fd00::1 --capacity 2.5 <key
	expect_match '^endpoint = fd00::1 capacity=2.5$' etc/inad.conf
	cmp key etc/cluster.key
	writes --key key --endpoint pool --endpoint fd00::1 --capacity 2.5
	cp -r etc before
	echo 'another key for this test' >other
	setup 1 'inad.conf differs; --replace' --key key --endpoint pool
	setup 1 'cluster.key differs; --replace' --key other --endpoint pool
	diff -r before etc
	writes --key other --endpoint pool --replace
	cmp other etc/cluster.key
	cmp before/cluster.key etc/cluster.key.old
	cmp before/inad.conf etc/inad.conf.old
}

ktap_run bad_input_changes_nothing another_key_or_config_is_never_lost
