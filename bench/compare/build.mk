# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(O)/bench/compare
endif

$(O)/bench/compare: $(call objects,$(call sources,bench/compare)) $(call parts,bench) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS))

# make bench-hosts HOSTS=a,b,c [BENCH_FLAGS="--interface eth1 --size 256M"]
.PHONY: bench-hosts
bench-hosts: all
	$(O)/bench/compare --hosts '$(or $(HOSTS),$(error give HOSTS=a,b,c))' --size 64M $(BENCH_FLAGS)
