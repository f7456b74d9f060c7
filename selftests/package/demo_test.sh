#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# make demo where it cannot have everything. The lab's, the benchmark's and the
# module's own tests cover the parts of the whole demo.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/package/common.sh
. "$(dirname "$0")/common.sh"

as_user() {
	if [[ $EUID == 0 ]]; then
		setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
	else
		"$@"
	fi
}

expect_a_trained_model() {
	awk '$1 == "step" { last = $4; if (!steps++) first = $4 }
	     END { exit !(steps > 2 && last < first / 2) }' "$TMP/stdout" ||
		fail "the loss did not fall: $(cat "$TMP/stdout")"
	expect_match '^Left out: the network of namespaces' "$TMP/stdout"
	expect_match '^Done in [0-9]+ s\.' "$TMP/stdout"
}

a_compiler_and_make_are_enough() {
	local tool

	mkdir -m 777 "$TMP/path" "$TMP/source"
	cp -R "$INA_SOURCE"/{Kbuild,Makefile,bench,bpf,core,debian,docs,examples,include,kmod} \
		"$INA_SOURCE"/{scripts,userspace} "$TMP/source"
	chmod -R a+rX "$TMP/source"
	# No pkg-config, so no optional library, and no apt or sudo.
	for tool in ar as awk cat cc dirname find fold grep head ld ln make mkdir mktemp nproc \
		printf rm sh tail timeout uname; do
		ln -s "$(type -P "$tool")" "$TMP/path"
	done
	expect_status 0 as_user env -i PATH="$TMP/path" timeout 180 make -C "$TMP/source" demo
	expect_a_trained_model
	expect_match '^Left out: merging' "$TMP/stdout"
	expect_match ' 0\.0% of [0-9]+ fragments were merged' "$TMP/stdout"
}

# Copies the build to where any user can run it.
copy_build() {
	[[ -x $INA_BUILD/bin/inad ]] || skip "inad was not built"
	cp -R "$INA_BUILD"/{bin,lib,examples} "$INA_SOURCE/scripts/demo.sh" "$TMP"
	chmod -R a+rX "$TMP"
	cd "$TMP"
	export INA_BUILD=$TMP
}

without_root_the_userspace_switch_merges() {
	copy_build
	expect_status 0 as_user env TMPDIR=/tmp timeout 120 ./demo.sh true
	expect_a_trained_model
	expect_match ' [1-9][0-9.]+% of [0-9]+ fragments were merged' "$TMP/stdout"
}

root_without_namespaces_falls_back() {
	need_root
	copy_build
	expect_status 0 setpriv --bounding-set -sys_admin timeout 120 ./demo.sh true
	expect_match '^The lab does not work here' "$TMP/stdout"
	expect_a_trained_model
}

after_sudo_the_build_is_still_its_owners() {
	need_root
	cd "$TMP"
	(cd "$INA_SOURCE" && cp --parents Makefile {bpf,docs,userspace/*}/build.mk \
		scripts/{check,demo}.mk "$TMP")
	ln -s "$(type -P true)" scripts/deps.sh
	printf '#!/bin/sh\nmkdir -p build/bin\nexit 1\n' | install /dev/stdin scripts/demo.sh
	chown 65534 .
	expect_status 2 env -i PATH="$PATH" HOME="$TMP" SUDO_UID=65534 make demo
	[[ $(stat -c %u build/bin) == 65534 ]]
}

ktap_run a_compiler_and_make_are_enough without_root_the_userspace_switch_merges \
	root_without_namespaces_falls_back after_sudo_the_build_is_still_its_owners
