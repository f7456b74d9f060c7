# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# Needs Chromium, and so is no part of `make check`.
.PHONY: check-page
check-page: $(O)/bin/ina
	INA_BUILD=$(abspath $(O)) selftests/page/check.sh
