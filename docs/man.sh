#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# man.sh NAME.SECTION VERSION PAGE...: prints a man page. The title of the first
# page gives its summary, and each further page becomes one section.
set -euo pipefail

name=${1%.*} section=${1##*.} version=$2
shift 2

# The release's date, so that a build can be reproduced.
released=$(sed -n '/^ -- /{s/.*>  //p;q}' "$(dirname "$0")/../debian/changelog")

# lowdown makes sections of the first level of headings.
headings() {
	awk -v name="$name" '
	/^```/ { in_code = !in_code }
	in_code || !/^#+ / { print; next }
	NR == 1 { sub(/^[^:]*: /, ""); print "# NAME\n\n" name " - " $0; next }
	NR == FNR { $0 = substr($0, 2) }
	/^# / { $0 = "\n" toupper($0) }
	{ print }' "$@"
}

see_also() {
	printf '\n# SEE ALSO\n\n'
	printf '**%s**(%s), ' libina 3 ina 7 ina 8 inad 8 | sed "s/\*\*$name\*\*($section), //"
	echo 'and the whole manual in */usr/share/doc/ina-tools*.'
}

# Sets code in bold, with minus signs that can be pasted, and drops the requests
# that mandoc warns of: a paragraph after a heading, and negative space in lists.
tidy() {
	sed -E '
	/^\.S[HS]$/ { N; N; s/\n/ /; s/\n\.LP$// }
	/^\.if [nt] \\$/ { N; d }
	s/\\f(C|\(CR|\[CR\])/\\fB/g
	:minus
	s/(\\fB([^\\-]|\\[^f])*)-/\1\\-/
	t minus'
}

# Links keep only their text.
{ headings "$@" && see_also; } | sed -E 's/\[([^][]*)\]\([^)]*\)/\1/g' |
	lowdown -s -tman --out-no-smarty --parse-no-metadata --parse-no-super \
		--parse-no-autolink --parse-no-intraemph --nroff-no-groff \
		-M "title=${name^^}" -M "section=$section" -M "source=ina $version" \
		-M "date=$(date -u -d "$released" +%F)" | tidy
