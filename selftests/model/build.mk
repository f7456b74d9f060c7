# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

.PHONY: check-model check-mutants
check-model:
	@selftests/model/search.sh

check-mutants:
	@selftests/model/mutate.sh
