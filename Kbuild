# SPDX-License-Identifier: GPL-2.0

obj-m := ina.o
ina-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c)))

ccflags-y := -I$(src)/include -I$(src)/include/uapi -I$(src)/kmod
