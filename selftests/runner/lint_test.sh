#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Each linter objects to a file that deserves it, in a tree with only that file.
# shellcheck disable=SC2016,SC2317

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# objects LINTER FILE TEXT REGEX
objects() {
	(cd "$INA_SOURCE" && cp --parents -t "$TMP" Makefile Kbuild kmod/build.mk \
		.clang-format .clang-tidy .checkpatch.conf .ruff.toml .mypy.ini selftests/lib.sh \
		scripts/{check.mk,kernel.sh,lint.sh})
	mkdir -p "$TMP/userspace/util" "$TMP/include"
	echo 'TARGETS += $(call objects,userspace/util/x.c)' >"$TMP/userspace/util/build.mk"
	printf '%b\n' "$3" >"$TMP/$2"
	expect_status 1 env INA_BUILD="$TMP/build" INA_CASE="^$1\$" "$TMP/scripts/lint.sh" "$TMP/$2"
	expect_match "$4" "$TMP/stdout"
}

spdx() {
	objects spdx userspace/util/x.c 'int x;' 'no SPDX line'
}

clang_format() {
	need_command clang-format-19
	objects clang_format userspace/util/x.c 'int  x;' 'should be clang-formatted'
}

checkpatch() {
	objects checkpatch userspace/util/x.c 'static int x = 0;' INITIALISED_STATIC
}

shell() {
	need_command shellcheck
	objects shell x.sh '#!/bin/sh\nrm $1' SC2086
}

clang_tidy() {
	need_command clang-tidy-19
	objects clang_tidy userspace/util/x.c 'int f(void) { int *p = 0; return *p; }' NullDereference
}

sparse_userspace() {
	need_command sparse
	objects sparse_userspace userspace/util/x.c '#include <stdio.h>\nint x;' 'be static'
}

sparse_module() {
	need_command sparse
	objects sparse_module kmod/x.c \
		'#include <linux/module.h>\nMODULE_LICENSE("GPL");\n__be16 port = 1;' 'base types'
}

python_style() {
	command -v ruff >/dev/null || need_command micromamba
	objects python_style x.py 'import os' F401
	objects python_style x.py 'x=1' 'x = 1'
}

python_types() {
	need_command mypy
	objects python_types userspace/util/x.py 'def f(x): pass' no-untyped-def
}

ktap_run spdx clang_format checkpatch shell clang_tidy sparse_userspace sparse_module \
	python_style python_types
