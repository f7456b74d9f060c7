# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(O)/bench/alone
endif

$(O)/bench/alone: $(call objects,$(call sources,bench/alone)) $(call parts,bench) $(TOOL_PARTS)
	$(call link,$(TOOL_LIBS))
