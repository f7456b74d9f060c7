# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

TEST_TARGETS += $(O)/selftests/lab/junk

$(O)/selftests/lab/junk: $(call objects,selftests/lab/junk.c) $(call parts)
	$(call link)

ifneq ($(call have,libbpf),)
TEST_TARGETS += $(O)/selftests/lab/other_xdp

$(O)/selftests/lab/other_xdp: $(call objects,selftests/lab/other_xdp.c)
	$(call link,-lbpf)
endif

ifeq ($(INAD_MISSING),)
TEST_TARGETS += $(O)/selftests/lab/flood

$(O)/selftests/lab/flood: $(call objects,selftests/lab/flood.c) $(call parts)
	$(call link,$(INAD_LIBS))
endif

LIMITS_TESTS := $(addprefix $(O)/selftests/inad/,users_test peers_test message_test)

.PHONY: limits
limits: all $(LIMITS_TESTS) $(O)/selftests/inad/request $(O)/selftests/lab/flood \
		$(O)/selftests/lib/sum_rank
	@for test in $(LIMITS_TESTS) selftests/lab/limits_test.sh; do $$test || exit; done
