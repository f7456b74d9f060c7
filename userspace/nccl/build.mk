# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

NCCL_PLUGIN := $(O)/lib/libnccl-net-ina.so
NCCL_MAP := userspace/nccl/libnccl-net-ina.map
TARGETS += $(NCCL_PLUGIN)

# libina is inside and hidden, so that a container needs one file. NCCL unloads a
# plugin after its last communicator; nodelete keeps the code for any that follow.
$(NCCL_PLUGIN): $(call objects,$(wildcard userspace/nccl/*.c)) $(call parts,lib) $(NCCL_MAP)
	$(call link,-shared -z defs -z nodelete -Xlinker --version-script=$(NCCL_MAP))
