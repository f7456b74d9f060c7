# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

SLOTS := $(O)/bench/slots
TARGETS += $(SLOTS)

$(SLOTS): $(call objects,$(wildcard bench/slots/*.c) $(SIM_SOURCES) userspace/tools/draw/svg.c)
	$(call link,-lm)

# Prints the tables of docs/sharing.md, and draws its plots anew.
.PHONY: bench-slots
bench-slots: $(SLOTS)
	$(SLOTS) --plots docs $(SLOTS_FLAGS)
