# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

CLI_SOURCES := $(wildcard userspace/tools/cli/*.c userspace/tools/lab/*.c userspace/tools/bench/*.c \
	userspace/tools/operate/*.c userspace/tools/operate/*/*.c userspace/control/*.c)
CLI_SOURCES += $(wildcard userspace/tools/sim/*.c userspace/tools/sim/front/*.c)
CLI_SOURCES := $(filter-out $(PATH_LEFT_OUT),$(CLI_SOURCES)) $(PLAN_SOURCES)
CLI_PACKAGES := jansson yaml-0.1 libmnl libsodium

ifneq ($(call have,$(CLI_PACKAGES)),)
TARGETS += $(O)/bin/ina
else
LEFT_OUT += "ina, for want of libjansson-dev, libyaml-dev, libmnl-dev or libsodium-dev"
endif

$(O)/bin/ina: $(call objects,$(CLI_SOURCES)) $(O)/lib/libina.a | $(O)/source
	$(call link,$(shell pkg-config --libs $(CLI_PACKAGES)) $(PLAN_LIBS) -lm)

# How `ina lab` finds scripts/guest.sh, wherever the build is.
$(O)/source:
	@mkdir -p $(@D)
	$(Q)ln -sfnr . $@
