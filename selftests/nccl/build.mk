# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

NCCL_TESTS := $(O)/selftests/nccl
TEST_TARGETS += $(addprefix $(NCCL_TESTS)/,driver plugin_test gpu_rank)

$(NCCL_TESTS)/driver: $(call objects,$(wildcard selftests/nccl/driver*.c) selftests/nccl/ranks.c)
$(NCCL_TESTS)/plugin_test: $(call objects,selftests/nccl/plugin_test.c)
$(NCCL_TESTS)/driver $(NCCL_TESTS)/plugin_test: $(call objects,selftests/nccl/loader.c) | $(NCCL_PLUGIN)
	$(call link,-Xlinker -rpath='$$ORIGIN/../../lib')

$(NCCL_TESTS)/gpu_rank: $(call objects,selftests/nccl/gpu_rank.c selftests/nccl/ranks.c)
	$(call link)

# A machine with a GPU may have no compiler, so this builds only what is missing.
GPU_NEEDS := $(NCCL_PLUGIN) $(NCCL_TESTS)/gpu_rank $(O)/lib/libina.so

.PHONY: check-gpu
check-gpu: $(filter-out $(wildcard $(GPU_NEEDS)),$(GPU_NEEDS))
	@status=0; for test in selftests/*/gpu.sh; do \
		echo "# $$test"; timeout 280 $$test || status=1; \
	done; exit $$status
