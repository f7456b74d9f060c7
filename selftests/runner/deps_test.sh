#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# deps.sh, on a list of its own and with apt-get and sudo replaced.
# shellcheck disable=SC2016,SC2317

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# set_up APT-STATUS
set_up() {
	need_command dpkg-query
	cd "$TMP"
	cp "$INA_SOURCE/scripts/deps.sh" .
	printf 'dpkg build\nina-absent-a demo # why\r\nina-absent-b check' >packages.txt
	printf '#!/bin/sh\necho "$@" >>calls\nexit %s\n' "$1" >apt-get
	printf '#!/bin/sh\n[ "$1" = -n ] || exec "$@"\n' >sudo
	chmod +x apt-get sudo
	PATH=$TMP:$PATH
}

sets_nest() {
	set_up 0
	[[ $(./deps.sh --list build) == "" ]]
	[[ $(./deps.sh --list demo) == ina-absent-a ]]
	[[ $(./deps.sh --list | xargs) == "ina-absent-a ina-absent-b" ]]
	[[ ! -e calls ]]
}

installs_what_is_missing() {
	set_up 0
	expect_status 0 ./deps.sh demo
	expect_match ' update$' calls
	expect_match ' install .*recommends ina-absent-a$' calls
}

names_what_it_cannot_install() {
	set_up 100
	expect_status 1 ./deps.sh
	expect_match 'ina-absent-a ina-absent-b' stderr
	expect_status 0 ./deps.sh --try
}

refuses_a_bad_line() {
	set_up 0
	printf '\nmake always\n' >>packages.txt
	expect_status 2 ./deps.sh
	expect_match 'packages.txt:4:' stderr
}

ktap_run sets_nest installs_what_is_missing names_what_it_cannot_install refuses_a_bad_line
