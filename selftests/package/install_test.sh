#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# make install and make uninstall, and what they put in place.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/package/common.sh
. "$(dirname "$0")/common.sh"

make_here() {
	fresh_make -C "$INA_SOURCE" O="$INA_BUILD" "$@" >/dev/null
}

a_clone_installs_and_works_without_its_sources() {
	local prefix="$TMP/a prefix"

	need_command git pkg-config
	[[ -e $INA_SOURCE/.git ]] || skip "this is not a git checkout"
	git clone -q "file://$INA_SOURCE" "$TMP/clone"
	fresh_make -C "$TMP/clone" install PREFIX="$prefix" CFLAGS=-O0
	[[ -z $(git -C "$TMP/clone" status --porcelain) ]] || fail "the build changed the clone"
	rm -rf "$TMP/clone"
	cd "$TMP"

	PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig expect_working_library "$prefix/lib/libina.so.1"
	two_ranks "$prefix/bin/ina" bench -b 1M -e 1M -n 2 -w 0 --json
	expect_match '"wrong": 0' "$TMP/ranks"
	"$prefix/bin/inad" --version
}

destdir_takes_all_and_is_named_in_nothing() {
	local file

	make_here install DESTDIR="$TMP/stage" PREFIX=/usr
	for file in etc/ina/inad.conf usr/{bin/ina{,d},include/{ina,linux}/ina.h} \
		usr/lib/{libina.so{,.1},libnccl-net-ina.so,pkgconfig/ina.pc,systemd/system/inad.service} \
		usr/share/{ina/ina.lua,man/{man3/libina.3,man7/ina.7,man8/inad.8}}; do
		[[ -s $TMP/stage/$file ]] || fail "/$file is missing"
	done
	expect_status 1 grep -rIE "$TMP|@[A-Z]+@|rpath" "$TMP/stage"
}

uninstall_leaves_no_file() {
	make_here install install-dkms DESTDIR="$TMP/stage"
	[[ -e $TMP/stage/usr/local/bin/inad ]]
	make_here uninstall uninstall-dkms DESTDIR="$TMP/stage"
	find "$TMP/stage" ! -type d -o -name 'ina*' | diff /dev/null -
}

an_edited_config_is_kept() {
	local config=$TMP/etc/ina/inad.conf

	make_here install PREFIX="$TMP"
	echo "endpoint = 10.1.2.3" >>"$config"
	cp "$config" "$TMP/edited"
	make_here install PREFIX="$TMP"
	cmp "$config" "$TMP/edited"
	make_here uninstall PREFIX="$TMP"
	cmp "$config" "$TMP/edited"
}

the_sample_config_needs_only_its_key() {
	local config=$TMP/etc/ina/inad.conf

	make_here install PREFIX="$TMP"
	expect_status 2 "$TMP/bin/inad" --config "$config" --check
	expect_match 'cannot read key_file' "$TMP/stderr"
	sh -c "$(sed -n 's/^#  *(umask/(umask/p' "$config")"
	expect_status 0 "$TMP/bin/inad" --config "$config" --check
	sed -i 's/^#\([[a-z]\)/\1/' "$config"
	expect_status 0 "$TMP/bin/inad" --config "$config" --check
}

a_relative_prefix_is_refused() {
	expect_status 2 make_here install DESTDIR="$TMP/stage" PREFIX=here
	expect_match 'absolute path' "$TMP/stderr"
	[[ ! -e $TMP/stage ]]
}

the_exports_are_the_headers_calls_and_versioned() {
	make_here install PREFIX="$TMP"
	cc -E -P "$TMP/include/ina/ina.h" | grep -oE '\bina_[a-z_0-9]+\(' | tr -d '(' |
		sort >"$TMP/declared"
	expect_match '^ina_allreduce$' "$TMP/declared"
	nm -D --defined-only "$TMP/lib/libina.so" | awk '$2 != "A" { print $3 }' >"$TMP/exported"
	expect_status 1 grep -v '@@INA_[0-9.]*$' "$TMP/exported"
	sed 's/@.*//' "$TMP/exported" | sort | diff "$TMP/declared" -
}

each_header_compiles_alone() {
	local header

	make_here install PREFIX="$TMP"
	for header in "$TMP"/include/*/*.h; do
		cc -std=c11 -Wall -Wextra -Werror -I"$TMP/include" -fsyntax-only -x c "$header"
	done
}

systemd_accepts_the_unit() {
	need_command systemd-analyze
	make_here install PREFIX="$TMP/a prefix"
	systemd-analyze verify --man=no "$TMP/a prefix/lib/systemd/system/inad.service" 2>&1 |
		diff /dev/null -
	((PIPESTATUS[0] == 0))
}

ktap_run a_clone_installs_and_works_without_its_sources \
	destdir_takes_all_and_is_named_in_nothing uninstall_leaves_no_file \
	an_edited_config_is_kept the_sample_config_needs_only_its_key \
	a_relative_prefix_is_refused the_exports_are_the_headers_calls_and_versioned \
	each_header_compiles_alone systemd_accepts_the_unit
