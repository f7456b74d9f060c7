#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Checks the netlink spec against the kernel's schema and prints the header
# that the kernel's generator makes of it.
set -euo pipefail

top=$(dirname "$(realpath "$0")")/../..
tools=$("$top/scripts/kernel.sh" tools)

for python in /usr/bin/python3 python3 ''; do
	[[ -n $python ]] || { echo "generate.sh: needs python3-yaml and python3-jsonschema" >&2; exit 4; }
	! "$python" -c 'import yaml, jsonschema' 2>/dev/null || break
done

# The generator looks for the schema and the top of a tree above the spec.
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
mkdir -p "$tree/docs/netlink"
touch "$tree/MAINTAINERS"
cp "$tools/Documentation/netlink/genetlink.yaml" "$tree/docs"
cp "$top/docs/netlink/ina.yaml" "$tree/docs/netlink"
"$python" -B "$tools/tools/net/ynl/ynl-gen-c.py" --mode uapi --header \
	--spec "$tree/docs/netlink/ina.yaml" | sed '1a /* clang-format off */'
