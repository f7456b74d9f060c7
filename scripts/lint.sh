#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The linters, one KTAP case each.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../selftests/lib.sh"

usage() {
	cat <<-EOF
	usage: lint.sh [--format] [FILE...]

	Checks the files, or the whole tree. --format rewrites C and Python instead.
	INA_CASE=REGEX picks among spdx, clang_format, checkpatch, shell, clang_tidy,
	sparse_userspace, sparse_module, layout, python_style and python_types.
	Generated headers come from \$INA_BUILD.
	EOF
}

all_files() {
	if [[ -e .git ]] && git ls-files --cached --others --exclude-standard; then
		return
	fi
	find . \( -name .git -o -name __pycache__ -o -path ./build \
		-o -path "./${INA_BUILD#"$PWD"/}" \) -prune -o -type f -printf '%P\n'
}

# pick REGEX leaves the matching files in $picked.
pick() {
	mapfile -t picked < <(printf '%s\n' "${files[@]}" | grep -E "$1")
	((${#picked[@]})) || skip "no such files"
}

# in_parallel N COMMAND... runs it on the picked files, N at a time.
in_parallel() {
	printf '%s\0' "${picked[@]}" | xargs -0 -P "$(nproc)" -n "$@"
}

quiet_make() {
	MAKEFLAGS='' make -s O="$INA_BUILD" ${INA_CACHE:+CACHE="$INA_CACHE"} "$@"
}

# Prints "FILE FLAGS" for each picked file that the build compiles for
# userspace. The flags come from make, quoted for a shell.
compile_flags() {
	quiet_make -nBk V=1 tests >"$TMP/commands" || fail "make cannot list its commands"
	printf '%s\n' "${picked[@]}" | awk '
	NR == FNR { wanted[$0]; next }
	/ -MMD .* -c -o / && !/-target[ =]bpf/ && $NF in wanted && !seen[$NF]++ {
		$1 = $NF
		sub(/ -MMD .*/, "")
		gsub(/ -Werror( |$)/, " ")
		print
	}' - "$TMP/commands" >"$TMP/flags"
	[[ -s $TMP/flags ]] && return
	((!whole_tree)) || fail "make lists no command that compiles a file"
	skip "the build compiles none of these files"
}

spdx() {
	local file want status=0

	pick '\.(c|cc|h|sh|mk|py|lua|yaml|map|[1-8])$|(^|/)(Makefile|Kbuild)$|^\.ci/'
	for file in "${picked[@]}"; do
		case $file in
		kmod/* | bpf/* | Kbuild) want='GPL-2\.0' ;;
		*) want='GPL-2\.0.* OR BSD-[23]-Clause' ;;
		esac
		head -n 3 "$file" | grep -Eq "SPDX-License-Identifier: \(*$want" && continue
		echo "$file: no SPDX line with its folder's licence at the top; see LICENSE"
		status=1
	done
	return "$status"
}

clang_format() {
	need_command clang-format-19
	pick '\.([ch]|cc)$'
	in_parallel 20 clang-format-19 --dry-run -Werror --ferror-limit=3
}

checkpatch() {
	local tools

	need_command perl
	pick '\.[ch]$'
	tools=$(scripts/kernel.sh tools)
	in_parallel 8 perl "$tools/scripts/checkpatch.pl" --file
}

shell() {
	need_command shellcheck
	pick '\.sh$|^\.ci/run$'
	in_parallel 10 shellcheck -f gcc -x -P SCRIPTDIR:SCRIPTDIR/..:.
}

clang_tidy() {
	need_command clang-tidy-19
	pick '\.cc?$'
	compile_flags
	# The harness's macros jump and fork in ways that the analyzer cannot follow.
	sed -E 's|^selftests/[^ ]*|& --checks=-clang-analyzer-*|;
		s|^([^ ]+( --checks=[^ ]+)?)|clang-tidy-19 --quiet \1 -- -w|' "$TMP/flags" |
		xargs -d '\n' -P "$(nproc)" -n 1 sh -fc 2> >(grep -v ' generated\.$' >&2 || true)
}

# Fails on what sparse says of our own files. System headers are not ours to fix.
sparse_findings() {
	if grep -E '^[^/][^ ]*:[0-9]+:[0-9]+: (warning|error):' "$1" | sort -u | grep .; then
		return 1
	fi
}

sparse_userspace() {
	local file flags parsed=0

	need_command sparse
	pick '^(core|userspace|examples|bench)/.*\.c$'
	compile_flags
	: >"$TMP/found"
	# libc does not annotate htons(), and its initialisers use 0 for NULL.
	while read -r file flags; do
		sh -fc "sparse -gcc-base-dir $(cc -print-file-name=) -D__STDC_NO_VLA__ \
			-Wno-bitwise -Wno-non-pointer-null -Wno-transparent-union -Wno-vla \
			-Wno-memcpy-max-count -Wno-universal-initializer $flags $file" \
			>"$TMP/one" 2>&1 || true
		# Past a system header that it cannot parse, sparse reports nonsense.
		grep -Eq '^/[^ ]*: error:' "$TMP/one" && continue
		cat "$TMP/one" >>"$TMP/found"
		parsed=$((parsed + 1))
	done <"$TMP/flags"
	((parsed)) || skip "sparse cannot parse the headers that these files include"
	sparse_findings "$TMP/found"
}

sparse_module() {
	need_command sparse
	pick '^kmod/.*\.[ch]$'
	quiet_make sparse-module >"$TMP/output" 2>&1 || fail "$(cat "$TMP/output")"
	sed -nE "s|^$(realpath -m "$INA_BUILD")/kmod/sparse/||p" "$TMP/output" >"$TMP/found"
	sparse_findings "$TMP/found"
}

# Objects show calls between files. The module's are those of its guest.
layout() {
	((whole_tree)) || skip "looks only at the whole tree"
	scripts/layout.py "$INA_BUILD/obj" "$INA_BUILD/kmod/6.12"
}

# Debian 12 has no ruff, and what ruff asks for changes with its release.
find_ruff() {
	local release=0.16.9 home

	home=${INA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ina}/ruff-$release
	ruff=$home/bin/ruff
	[[ ! -x $ruff ]] || return 0
	if command -v micromamba >/dev/null; then
		timeout 600 micromamba create -qy --no-deps -p "$home" -c conda-forge "ruff=$release" >&2
	else
		ruff=$(command -v ruff) || ruff=
	fi
}

python_style() {
	pick '\.py$'
	find_ruff
	[[ -n $ruff ]] || skip "needs ruff, or micromamba to fetch it"
	"$ruff" check --no-cache --output-format concise "${picked[@]}"
	"$ruff" format --no-cache --diff "${picked[@]}"
}

python_types() {
	need_command mypy
	pick '^(userspace|bench|examples|scripts)/.*\.py$'
	mypy --cache-dir "$INA_BUILD/mypy" "${picked[@]}"
}

format=
case ${1-} in
-h | --help) usage; exit 0 ;;
--format) format=y; shift ;;
-*) usage >&2; exit 2 ;;
esac

files=() whole_tree=$(($# == 0))
for file; do
	[[ -f $file ]] || { echo "lint.sh: $file is not a file" >&2; exit 2; }
	files+=("$(realpath --relative-to="$INA_SOURCE" -- "$file")")
done
INA_BUILD=$(realpath -m "$INA_BUILD")
cd "$INA_SOURCE" || exit 1
if ((whole_tree)); then
	while IFS= read -r file; do
		[[ ! -f $file ]] || files+=("$file")
	done < <(all_files)
fi

if [[ -n $format ]]; then
	printf '%s\n' "${files[@]}" | grep -E '\.([ch]|cc)$' | xargs -rd '\n' clang-format-19 -i || exit
	mapfile -t picked < <(printf '%s\n' "${files[@]}" | grep '\.py$')
	((${#picked[@]})) || exit 0
	find_ruff || exit
	exec "${ruff:-ruff}" format --no-cache -q "${picked[@]}"
fi
ktap_run spdx clang_format checkpatch shell clang_tidy sparse_userspace sparse_module \
	layout python_style python_types
