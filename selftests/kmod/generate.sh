#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# generate.sh [FOLDER]: checks the netlink spec against the kernel's schema, and
# writes what the kernel's generator makes of it under FOLDER, or else into this
# tree: the uapi header, and the module's policies and table of operations.
set -euo pipefail

top=$(dirname "$(realpath "$0")")/../..
out=${1:-$top}
tools=$("$top/scripts/kernel.sh" tools)

for python in /usr/bin/python3 python3 ''; do
	[[ -n $python ]] || { echo "generate.sh: needs python3-yaml and python3-jsonschema" >&2; exit 4; }
	! "$python" -c 'import yaml, jsonschema' 2>/dev/null || break
done

# The generator looks for the schema and the top of a tree above the spec.
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
spec=$tree/docs/netlink/ina.yaml
mkdir -p "$tree/docs/netlink"
touch "$tree/MAINTAINERS"
cp "$tools"/Documentation/netlink/genetlink{,-legacy}.yaml "$tree/docs"
cp "$top/docs/netlink/ina.yaml" "$spec"

# This version of the generator has no policy for a binary's max-len, so a copy
# of it is given one.
sed "s/raise Exception('One or more of binary type checks.*/return 'NLA_POLICY_MAX(NLA_BINARY, ' + self.get_limit_str('max-len') + ')'/" \
	"$tools/tools/net/ynl/ynl-gen-c.py" >"$tree/ynl-gen-c.py"

# generate FILE OPTION...
generate() {
	local file=$1 made=$tree/${1##*/}

	shift
	PYTHONPATH=$tools/tools/net/ynl "$python" -B "$tree/ynl-gen-c.py" --spec "$spec" -o "$made" "$@"
	mkdir -p "$out/${file%/*}"
	# The table of groups is left to family.c, since a spec cannot give it flags.
	sed -e '1a /* clang-format off */' -e 's/"spec_ops.h"/"spec.h"/' \
		-e '/^static const struct genl_multicast_group/,$d' "$made" | sed '${/^$/d}' >"$out/$file"
}

generate include/uapi/linux/ina_netlink.h --mode uapi --header

# Linux 6.1 has no split operations, and only the legacy schema offers others.
sed -i 's/^protocol: genetlink$/protocol: genetlink-legacy\nkernel-policy: per-op/' "$spec"
generate kmod/netlink/spec.h --mode kernel --header
generate kmod/netlink/spec_ops.c --mode kernel --source
