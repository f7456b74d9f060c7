# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

TEST_TARGETS += $(O)/selftests/cli/bench_check_test

$(O)/selftests/cli/bench_check_test: \
		$(call sanitized,selftests/cli/bench_check_test.c \
		$(addprefix userspace/tools/bench/,data.c measure.c)) $(call parts,,san)
	$(call link,$(SANITIZE) -lm)
