#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# make check-mutants: makes each break of mutants.sh in a copy of the tree, and
# fails unless a test that passes without the break fails with it.
# INA_CASE picks mutants by name. --dry-run only checks that they all apply.

set -uo pipefail

top=$(cd "$(dirname "$0")/../.." && pwd)
declare -A passed
number=0 failed=0

case ${1-} in
'') dry_run= ;;
--dry-run) dry_run=y ;;
*)
	echo "usage: mutate.sh [--dry-run]" >&2
	exit 2
	;;
esac

work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
copy=$work/tree log=$work/log
export INA_BUILD=$copy/build

# The sanitizers would only slow the builds down.
build() {
	local targets=("build/selftests/$1")

	[[ $1 != kmod/* ]] || targets+=(build/kmod/6.12/ina.ko)
	env -u MAKEFLAGS make -C "$copy" -j"$(nproc)" O=build SANITIZE= \
		"${targets[@]}" >"$log" 2>&1
}

run() {
	local guest=()

	[[ $1 != kmod/* ]] || guest=(scripts/guest.sh --kernel 6.12 --)
	(cd "$copy" && timeout 600 "${guest[@]}" "build/selftests/$1") >"$log" 2>&1
}

verdict() {
	[[ $1 == ok ]] || failed=1
	echo "$1 $((++number)) $2"
}

refuse() {
	tail -n 20 "$log" | sed 's/^/# /'
	verdict "not ok" "$1"
}

passes_unbroken() {
	[[ -n ${passed[$1]-} ]] || { build "$1" && run "$1" && passed[$1]=y; }
}

try() {
	local name=$1 test=$2 cases

	if ! build "$test"; then
		refuse "$name does not compile"
		return
	fi
	run "$test"
	mapfile -t cases < <(awk '/^not ok/ { print $4 }' "$log")
	if ((${#cases[@]})); then
		verdict ok "$name fails $test ${cases[0]} (${#cases[@]} in all)"
	else
		refuse "$name survives $test"
	fi
}

mutant() {
	local name=$1 test=$2 file=$3 old=$4 new=$5 text

	[[ -n $dry_run || $name =~ ${INA_CASE:-.} ]] || return 0
	text=$(<"${copy}/$file")
	if [[ $text != *"$old"* || $text == *"$old"*"$old"* ]]; then
		verdict "not ok" "$name no longer applies: $file must hold '$old' once"
	elif [[ ! -e $top/selftests/$test.c ]]; then
		verdict "not ok" "$name names no test"
	elif [[ -n $dry_run ]]; then
		verdict ok "$name applies"
	elif [[ $test == bpf/* && $EUID != 0 ]]; then
		verdict ok "$name # SKIP needs root"
	elif ! passes_unbroken "$test"; then
		refuse "$name: $test fails without the break"
	else
		printf '%s\n' "${text/"$old"/"$new"}" >"$copy/$file"
		try "$name" "$test"
		printf '%s\n' "$text" >"$copy/$file"
	fi
}

if [[ -n $dry_run ]]; then
	copy=$top
else
	mkdir "$copy"
	cp -a "$top"/{Kbuild,Makefile,bench,bpf,core,docs,include,kmod,scripts,selftests,userspace} "$copy" || exit 1
fi
echo "KTAP version 1"
# shellcheck source=selftests/model/mutants.sh
. "$top/selftests/model/mutants.sh"
echo "1..$number"
exit $failed
