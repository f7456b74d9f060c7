# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# INA_PYTHON picks the interpreter, and with it the release of PyTorch.

# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

python=${INA_PYTHON:-/usr/bin/python3}
here=$INA_SOURCE/selftests/torch
export PYTHONPATH=$INA_SOURCE/userspace/torch:$INA_SOURCE/examples PYTHONDONTWRITEBYTECODE=1
export INA_LIBRARY=$INA_BUILD/lib/libina.so.1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
export INA_AGENT=/nonexistent GLOO_SOCKET_IFNAME=lo
PATH=$INA_BUILD/bin:$PATH

has_module() {
	"$python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))' "$1"
}

need_module() {
	local name

	for name; do
		has_module "$name" || skip "needs $name for $python"
	done
}

# run_cases FILE: in place of ktap_run, for the cases of a Python file.
run_cases() {
	has_module torch 2>/dev/null && exec "$python" "$here/$1"
	printf 'KTAP version 1\n1..0 # SKIP needs torch for %s\n' "$python"
}
