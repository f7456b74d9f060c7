# SPDX-License-Identifier: GPL-2.0

obj-m := ina.o
ina_sources := $(wildcard $(foreach in,/ /*/ /*/*/,$(src)/kmod$(in)*.c $(src)/core$(in)*.c))
# The module is no switch endpoint.
ina-y := $(filter-out core/switch/%,$(patsubst $(src)/%.c,%.o,$(sort $(ina_sources))))

ccflags-y := -I$(src)/include -I$(src)/include/uapi -I$(src)/kmod

# $(call ina_probe,FEATURE,WORD,HEADER) defines INA_HAVE_FEATURE if the kernel's
# header has that word. Distributions backport, so a version number says little.
ina_probe = $(if $(shell grep -lsw $(2) $(srctree)/$(3)),-DINA_HAVE_$(1))

ina_features := \
	$(call ina_probe,GENL_ATTR_CHECK,GENL_REQ_ATTR_CHECK,include/net/genetlink.h) \
	$(call ina_probe,HRTIMER_SETUP,hrtimer_setup,include/linux/hrtimer.h) \
	$(call ina_probe,IPCB_FLAGS,ipcb_flags,include/net/udp_tunnel.h) \
	$(call ina_probe,NEON_STATE,user_fpsimd_state,arch/arm64/include/asm/neon.h) \
	$(call ina_probe,NETDEV_DUMMY,alloc_netdev_dummy,include/linux/netdevice.h) \
	$(call ina_probe,SOCKADDR_UNSIZED,sockaddr_unsized,include/linux/net.h) \
	$(call ina_probe,VM_FLAGS_SET,vm_flags_set,include/linux/mm.h) \
	$(call ina_probe,WQ_PERCPU,WQ_PERCPU,include/linux/workqueue.h)
ccflags-y += $(ina_features)

# On x86-64, the functions that use vectors ask for AVX2 by an attribute.
CFLAGS_REMOVE_kmod/floats_vector.o := $(if $(CONFIG_ARM64),-mgeneral-regs-only,-msoft-float)

# Before Linux 6.7 a policy's pointer to its range is not const, and the
# generated range is. Each compiler has its own name for the warning.
CFLAGS_kmod/netlink/spec_ops.o := $(call cc-disable-warning,discarded-qualifiers) \
	$(call cc-disable-warning,incompatible-pointer-types-discards-qualifiers)
