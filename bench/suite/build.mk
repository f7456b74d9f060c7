# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(O)/bench/suite
endif

$(O)/bench/suite: $(call objects,$(call sources,bench/suite)) $(call parts,bench) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS))

# BENCH_FLAGS may name groups or cases, and give the options of suite --help.
.PHONY: bench
bench: all
	@$(O)/bench/suite --plots docs/measurements --save $(O)/bench.json $(BENCH_FLAGS)
