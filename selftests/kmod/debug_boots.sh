#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The cases of make check-debug that need a boot of their own.
# shellcheck disable=SC2317 # ktap_run calls the cases by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

guest=("$INA_SOURCE/scripts/guest.sh" --kernel debug --timeout 1800)

# plant STATEMENT: a boot with a module that does it to a new object must fail.
plant() {
	echo 'obj-m := planted.o' >"$TMP/Kbuild"
	cat >"$TMP/planted.c" <<-EOF
	#include <linux/module.h>
	#include <linux/slab.h>

	static int *volatile object;

	static int planted_init(void)
	{
		for (int i = 0; i < 8; i++) {
			object = kzalloc(64, GFP_KERNEL);
			$1;
		}
		return 0;
	}
	module_init(planted_init);
	MODULE_DESCRIPTION("A fault for the debug kernel to find");
	MODULE_LICENSE("GPL");
	EOF
	env -i PATH="$PATH" make -s -C "$("$INA_SOURCE/scripts/kernel.sh" debug)/build" M="$TMP" modules
	INA_MODULE=$TMP/planted.ko expect_status 1 "${guest[@]}" -- true
	expect_match 'logged a fault' "$TMP/stderr"
}

a_planted_leak_fails_the_run() {
	plant 'object = NULL'
	expect_match 'kmemleak has found leaks' "$TMP/stderr"
	expect_match '\[planted\]' "$TMP/stderr"
}

a_planted_use_after_free_fails_the_run() {
	plant 'kfree(object); *object = 1'
	expect_match 'KASAN: slab-use-after-free in .*\[planted\]' "$TMP/stderr"
}

a_host_with_ipv6_disabled_refuses_an_ipv6_root() {
	expect_status 1 "${guest[@]}" --append ipv6.disable=1 -- \
		env INA_WORLD_SIZE=2 INA_RANK=1 INA_ROOT='[::1]:23100' "$INA_BUILD/examples/socket"
	expect_match 'this host has no IPv6' "$TMP/stderr"
	! grep 'guest.sh:' "$TMP/stderr" || fail "the guest has failed"
}

ktap_run a_planted_leak_fails_the_run a_planted_use_after_free_fails_the_run \
	a_host_with_ipv6_disabled_refuses_an_ipv6_root
