# SPDX-License-Identifier: GPL-2.0

obj-m := ina.o
ina-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c)))

ccflags-y := -I$(src)/include -I$(src)/include/uapi -I$(src)/kmod

# On x86-64, the functions that use vectors ask for AVX2 by an attribute.
CFLAGS_REMOVE_kmod/floats_vector.o := $(if $(CONFIG_ARM64),-mgeneral-regs-only,-msoft-float)
