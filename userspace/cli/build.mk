# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

CLI_SOURCES := $(wildcard userspace/cli/*.c userspace/lab/*.c userspace/bench/*.c \
	userspace/operate/*.c userspace/operate/*/*.c userspace/control/*.c)
CLI_SOURCES += $(wildcard userspace/sim/*.c userspace/sim/front/*.c)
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
