# SPDX-License-Identifier: GPL-2.0
#
# ina.ko for the guests' kernels, and with `make module` for the running one
# or the one whose headers are in KDIR.

GUEST_KERNELS := 6.1 6.12
GUEST_MODULES := $(GUEST_KERNELS:%=$(O)/kmod/%/ina.ko)
KDIR ?= /lib/modules/$(shell uname -r)/build

# Folders are listed too, so that removing a source counts as a change.
KMOD_INPUTS := Kbuild $(shell find $(wildcard kmod core) include/core include/uapi \
	-name '*.[ch]' -print -o -type d -printf '%p/.\n')

# $(call kbuild,HEADERS,FOLDER[,ARGUMENTS]). kbuild writes beside the sources,
# so it gets a folder of links to them. Our variables must not reach it: O
# means something else there.
define kbuild
@mkdir -p $(2)
$(Q)exec 9>$(2)/lock && flock -w 600 9 && \
	find $(2) -xtype l -delete && \
	ln -sf -t $(2) $(abspath Kbuild include) && \
	cp -Rsf -t $(2) $(abspath $(wildcard kmod core)) && \
	env -u MAKEFLAGS -u MAKELEVEL -u O -u CFLAGS -u LDFLAGS \
		make $(if $(V),,-s) -j"$$(nproc)" -C "$(1)" M=$(abspath $(2)) \
		KCFLAGS="$(KCFLAGS) $(if $(WERROR),-Werror)" $(3) modules && \
	touch $(2)/ina.ko
endef

$(GUEST_MODULES) $(O)/kmod/newest/ina.ko $(O)/kmod/debug/ina.ko: $(O)/kmod/%/ina.ko: $(KMOD_INPUTS)
	$(call say,KBUILD)
	$(Q)scripts/kernel.sh $* >/dev/null
	$(call kbuild,$(INA_CACHE)/linux-$*/build,$(@D))

.PHONY: module guest-modules sparse-module
guest-modules: $(GUEST_MODULES)

module:
	@test -e "$(KDIR)/Makefile" || { \
		echo "no kernel headers in $(KDIR); install linux-headers-$$(uname -r) or set KDIR" >&2; \
		exit 1; }
	$(call kbuild,$(KDIR),$(O)/kmod/native)
	@echo "built $(O)/kmod/native/ina.ko"

sparse-module:
	$(Q)scripts/kernel.sh 6.12 >/dev/null
	$(call kbuild,$(INA_CACHE)/linux-6.12/build,$(O)/kmod/sparse,C=2)
