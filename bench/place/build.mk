# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

PLACE_BENCH := $(O)/bench/place
ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(PLACE_BENCH)
endif

$(PLACE_BENCH): $(call objects,$(call sources,bench/place)) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS))

# Prints the tables of docs/measurements/planners.md, and draws its plot anew. Needs INA_DATA.
.PHONY: bench-place
bench-place: $(PLACE_BENCH)
	$(PLACE_BENCH) --plot docs/measurements/place-replay.svg $(PLACE_FLAGS)
