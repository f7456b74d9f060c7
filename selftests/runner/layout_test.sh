#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# scripts/layout.py accepts a small, well-formed tree, and objects to each fault in it.
# shellcheck disable=SC2317

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# put FILE LINE...
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >>"$1"
}

# Each case starts from a tree that passes.
plant() {
	need_command python3
	cd "$TMP"
	put userspace/util/text.h '/* May use: core. */'
	put userspace/control/client.h '/* May use: util. */'
	put userspace/inad/host/flow.h '/* May use: inad/log, control. */' '#include "inad/log/log.h"'
	put userspace/inad/log/log.h '/* May use: util. */' '#include <util/text.h>'
	"$INA_SOURCE/scripts/layout.py" obj
}

objects() {
	expect_status 1 "$INA_SOURCE/scripts/layout.py" obj
	expect_match "$1" "$TMP/stdout"
}

wrong_direction() {
	plant
	put userspace/util/text.c '#include "control/client.h"'
	objects 'util/text uses control/client .*direction'
}

bench_includes_a_test() {
	plant
	put selftests/cases.h ''
	put bench/main.c '#include "../selftests/cases.h"'
	objects 'bench/main uses selftests/cases .*direction'
}

circle_of_includes() {
	plant
	put userspace/inad/host/flow.c '#include "probe.h"'
	put userspace/inad/host/probe.h '#include "flow.h"'
	objects 'a circle: .*inad/host/probe uses inad/host/flow'
}

# A shared header hides such a circle from the includes.
circle_of_calls() {
	local name

	plant
	put userspace/util/a.c 'void b(void); void a(void) { b(); }'
	put userspace/util/b.c 'void a(void); void b(void) { a(); }'
	mkdir -p obj/userspace/util
	for name in a b; do
		cc -c -o "obj/userspace/util/$name.o" "userspace/util/$name.c"
	done
	objects 'a circle: .*util/a uses util/b \(b\)'
}

circle_of_folders() {
	plant
	put userspace/inad/host/probe.h ''
	put userspace/inad/log/limit.c '#include "inad/host/probe.h"'
	objects 'a circle: .*inad/log/ uses inad/host/'
}

full_folder() {
	plant
	touch userspace/util/{1..24}.c
	"$INA_SOURCE/scripts/layout.py"
	touch userspace/util/25.h
	objects 'userspace/util has 26 C files'
}

no_main_header() {
	plant
	put userspace/plan/base.h ''
	objects 'userspace/plan needs one main header'
}

unlisted_use() {
	plant
	put userspace/inad/log/log.c '#include "control/client.h"'
	objects 'inad/log/log uses control/client .*does not list'
}

ktap_run wrong_direction bench_includes_a_test circle_of_includes circle_of_calls \
	circle_of_folders full_folder no_main_header unlisted_use
