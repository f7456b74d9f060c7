# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

.PHONY: check-kubernetes
check-kubernetes: $(O)/bin/ina $(O)/bin/inad $(O)/lib/libina.so
	@selftests/kubernetes/check.sh
