# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ROUTE_BENCH := $(O)/bench/route
ifneq ($(call have,$(CLI_PACKAGES) clp),)
TARGETS += $(ROUTE_BENCH)
endif

$(ROUTE_BENCH): $(call objects,$(call sources,bench/route)) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS))

# Prints the tables of docs/measurements/planners.md. ROUTE_FLAGS: --seeds N, and experiments.
.PHONY: bench-route
bench-route: $(ROUTE_BENCH)
	$(ROUTE_BENCH) $(ROUTE_FLAGS)
