# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

FLOATS := $(O)/bench/precision $(O)/bench/arithmetic

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(FLOATS)
endif

$(FLOATS): $(O)/bench/%: $(O)/obj/bench/floats/%.o $(call objects,bench/floats/floats.c) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS))

# Prints the tables of docs/measurements/float-error.md.
.PHONY: bench-floats
bench-floats: $(FLOATS)
	$(O)/bench/precision
	$(O)/bench/arithmetic
