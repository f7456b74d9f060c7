# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

SOAK_SECONDS ?= 1200
SOAK_SEED ?= 1

ifeq ($(INAD_MISSING),)
SOAK := $(O)/selftests/soak
SOAK_PROGRAMS := $(addprefix $(SOAK)/,soak rank inad)
SOAK_PROBE := $(call sanitized,selftests/soak/probe.c)
TEST_TARGETS += $(SOAK_PROGRAMS)

$(SOAK)/soak: $(call objects,$(patsubst %,selftests/soak/%.c,soak process jobs faults census kernel)) \
		$(call parts,control)
	$(call link,$(INAD_LIBS))

$(SOAK)/rank: $(call sanitized,selftests/soak/rank.c) $(SOAK_PROBE) $(call parts,lib,san)
	$(call link,$(SANITIZE) -lm)

$(SOAK)/inad: $(call sanitized,$(INAD_SOURCES)) $(SOAK_PROBE) $(call parts,control,san)
	$(call link,$(SANITIZE) $(INAD_LIBS))
endif

.PHONY: soak
soak: $(SOAK_PROGRAMS) $(O)/bin/ina
	@selftests/soak/soak.sh $(SOAK_SECONDS) $(SOAK_SEED)
