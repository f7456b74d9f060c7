# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

SLOTS := $(O)/bench/slots
ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(SLOTS)
endif

$(SLOTS): $(call objects,$(call sources,bench/slots)) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS))

# Prints the tables of docs/measurements/sharing.md, and draws its plots anew.
.PHONY: bench-slots
bench-slots: $(SLOTS)
	$(SLOTS) --plots docs/measurements $(SLOTS_FLAGS)
