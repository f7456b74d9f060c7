# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

CLI_PACKAGES := jansson yaml-0.1 libmnl libsodium
CLI_SOURCES := $(filter-out $(PATH_LEFT_OUT),$(call sources,userspace/tools/cli))
# The simulator without its files and reports, for the core's tests.
SIM_SOURCES := $(filter-out userspace/tools/sim/front/%,$(call sources,userspace/tools/sim))

$(call part,sim,$(SIM_SOURCES))
$(call part,draw,$(filter-out $(PATH_LEFT_OUT),$(call sources,userspace/tools/draw)))
$(call part,tools,$(filter-out $(PATH_LEFT_OUT) $(SIM_SOURCES) userspace/tools/draw/% %/cli/main.c, \
	$(call sources,userspace/tools)))

# What `ina` and the benchmarks link.
TOOL_PARTS := $(call parts,tools sim draw plan control lib)
TOOL_LIBS = -Wl,--as-needed $(shell pkg-config --libs $(CLI_PACKAGES)) $(PLAN_LIBS) -lm

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(O)/bin/ina
else
LEFT_OUT += "ina, for want of libjansson-dev, libyaml-dev, libmnl-dev or libsodium-dev"
endif

$(O)/bin/ina: $(call objects,$(CLI_SOURCES)) $(TOOL_PARTS) | $(O)/source
	$(call link,$(TOOL_LIBS))

# How `ina lab` finds scripts/guest.sh, wherever the build is.
$(O)/source:
	@mkdir -p $(@D)
	$(Q)ln -sfnr . $@
