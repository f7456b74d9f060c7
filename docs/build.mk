# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The man pages, each made from these pages of docs/reference/.

MAN := $(O)/man
reference = $(1:%=docs/reference/%.md)

$(MAN)/ina.8: $(call reference,ina reducers lab sim clusters choosing-gpus merge-points \
	applying-routes pcie-rings launching-a-job tenancy)
$(MAN)/inad.8: $(call reference,inad tenancy)
$(MAN)/libina.3: $(call reference,libina joining lost-ranks)
$(MAN)/ina.7: $(call reference,socket)

MAN_PAGES := $(addprefix $(MAN)/,ina.8 inad.8 libina.3 ina.7)

$(MAN_PAGES): docs/man.sh debian/changelog
	$(call say,MAN)
	@mkdir -p $(@D)
	$(Q)docs/man.sh $(@F) $(VERSION) $(filter %.md,$^) >$@

ifneq ($(shell command -v lowdown),)
TARGETS += $(MAN_PAGES)
else
LEFT_OUT += 'the man pages, which need lowdown'
endif
