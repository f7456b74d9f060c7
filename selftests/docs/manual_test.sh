#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The manual's links, commands and man pages, and that check.py finds what it should.
# shellcheck disable=SC2016,SC2317 # backquotes are Markdown; cases are called by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

check=(/usr/bin/python3 "$INA_SOURCE/selftests/docs/check.py")
record=$INA_SOURCE/selftests/abi/record

# check_sources CHECK
check_sources() {
	local files

	need_command git "${check[0]}"
	cd "$INA_SOURCE"
	[[ -e .git ]] || skip "this is not a git checkout"
	mapfile -t files < <(git -c safe.directory="$PWD" ls-files)
	"${check[@]}" "$1" "${files[@]}"
}

links_resolve() {
	check_sources links
}

mentioned_pages_exist() {
	check_sources mentions
}

commands_are_run_or_need_hardware() {
	check_sources commands
}

the_walk_names_real_code() {
	local page=docs/design/one-block.md function file steps=0

	cd "$INA_SOURCE"
	while read -r function file; do
		expect_match "^[a-zA-Z].*\b$function\(" "$file"
		((++steps))
	done < <(sed -nE 's/^\| [0-9]+ \| `(\w+)` \| `([^`]+)`.*/\1 \2/p' "$page")
	((steps >= 1 && steps <= 12)) || fail "$page has $steps steps"
	while read -r file; do
		[[ -e $file ]] || fail "$page names $file, which does not exist"
	done < <(grep -oP '`\K\w+/[^`]*(?=`)' "$page")
}

# judged CHECK FAULT LINE...: a README of those lines has that fault, or with '' none.
judged() {
	need_command "${check[0]}"
	cd "$TMP"
	printf '%s\n' "${@:3}" >README.md
	expect_status $((${#2} > 0)) "${check[@]}" "$1" README.md
	[[ -z $2 ]] || expect_match "^README.md:[0-9]+: .*$2" stdout
}

the_checker_finds_dead_links() {
	local folder=docs

	judged links '' '## A `job`, too' '[a](#a-job-too) [b](README.md) [c](https://x.invalid)'
	judged links 'no file' '[a](gone.md)'
	judged links 'no heading' '# Here' '[a](README.md#there)'
	judged links 'no heading' '```sh' '# comment' '```' '[a](#comment)'
	judged mentions 'does not exist' "See $folder/page.md."
	mkdir "$folder"
	touch "$folder/page.md"
	judged mentions '' "See $folder/page.md."
}

the_checker_finds_commands_that_nothing_runs() {
	local block=('```sh' 'make demo' '```')

	printf '%s\n' 'guide_block one' '# guide_block two' 'guide_block three-more' \
		'make -s demo' >"$TMP/test.sh"
	judged commands '' '<!-- one: test.sh -->' "${block[@]}"
	judged commands '' '<!-- make: test.sh -->' "${block[@]}"
	judged commands '' 'This **needs GPUs**:' '' "${block[@]}"
	judged commands 'no test runs' "${block[@]}"
	judged commands 'no test runs' 'That **needs GPUs**.' '' 'But this:' '' "${block[@]}"
	judged commands 'no test runs' '<!-- one: test.sh -->' "${block[@]}" "${block[@]}"
	judged commands 'does not call' '<!-- two: test.sh -->' "${block[@]}"
	judged commands 'does not call' '<!-- three: test.sh -->' "${block[@]}"
	judged commands 'does not call' '<!-- one: gone.sh -->' "${block[@]}"
	judged commands 'does not run' '<!-- make: test.sh -->' '```sh' 'make check' '```'
	judged commands 'does not run' '<!-- make: test.sh -->' '```sh' 'ina top' '```'
	judged commands 'its language' '```' 'ina top' '```'
	judged commands 'fenced block' '    ina top'
}

# shows PAGE: each word of the standard input, of which there must be some, is on it.
shows() {
	local word

	sort -u | grep . >"$TMP/words"
	mandoc -T ascii -O width=1000 "$INA_BUILD/man/$1" | sed 's/.\x08//g' >"$TMP/$1"
	while read -r word; do
		grep -Eq -e "(^|[^[:alnum:]_-])$word([^[:alnum:]_-]|\$)" "$TMP/$1" ||
			fail "$1 does not show $word"
	done <"$TMP/words"
}

the_man_pages_are_clean_and_whole() {
	need_command lowdown mandoc
	mandoc -T lint -W warning "$INA_BUILD"/man/*.[1-8]
	grep -oE '\bina_[a-z_0-9]+' "$INA_SOURCE/userspace/lib/libina.map" | shows libina.3
	sed -n 's/^libina reads \(INA_.*\)/\1/p' "$record/variables" | shows libina.3
	sed -n 's/^inad.conf .* //p' "$record/keys" | shows inad.8
	grep '^inad ' "$record/commands" | grep -oE -e '--[a-z_-]+' | shows inad.8
	grep '^ina ' "$record/commands" | grep -oE -e '--[a-z_0-9-]+' | shows ina.8
	sed -n 's/^scenario .* //p' "$record/keys" | shows ina.8
}

ktap_run the_walk_names_real_code \
	links_resolve mentioned_pages_exist commands_are_run_or_need_hardware \
	the_checker_finds_dead_links the_checker_finds_commands_that_nothing_runs \
	the_man_pages_are_clean_and_whole
