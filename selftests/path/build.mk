# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

TEST_TARGETS += $(O)/selftests/path/libcuda.so.1

$(O)/selftests/path/libcuda.so.1: $(call objects,selftests/path/fake_cuda.c)
	$(call link,-shared)
