# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

KMOD_TESTS := $(addprefix $(O)/selftests/kmod/,sum_test call_test fault_test host_test owner_test)
KMOD_NETLINK_TESTS := $(addprefix $(O)/selftests/kmod/,netlink_test offer_test tenancy_test kinds_test)

TEST_TARGETS += $(KMOD_TESTS) $(KMOD_NETLINK_TESTS) $(O)/selftests/kmod/ina_netlink.h

$(KMOD_TESTS): $(O)/%: $(O)/obj/%.o $(call objects,selftests/kmod/job.c)
	$(call link)

$(O)/selftests/kmod/owner_test: $(O)/lib/libina.a

$(KMOD_NETLINK_TESTS): $(O)/%: $(O)/obj/%.o $(call objects,$(addprefix selftests/kmod/,job.c genl.c))
	$(call link,-lmnl)

# Made here because Python is slow in a guest. Empty if the generator cannot run.
$(O)/selftests/kmod/ina_netlink.h: docs/netlink/ina.yaml selftests/kmod/generate.sh
	$(call say,YNL)
	@mkdir -p $(@D)
	$(Q)selftests/kmod/generate.sh >$@ || test $$? = 4
