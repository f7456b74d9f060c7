# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

TEST_TARGETS += $(O)/selftests/lab/junk

$(O)/selftests/lab/junk: $(call objects,selftests/lab/junk.c)
	$(call link)

ifneq ($(call have,libbpf),)
TEST_TARGETS += $(O)/selftests/lab/other_xdp

$(O)/selftests/lab/other_xdp: $(call objects,selftests/lab/other_xdp.c)
	$(call link,-lbpf)
endif
