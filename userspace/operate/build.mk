# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

$(O)/bin/ina: $(call objects,userspace/inad/tenancy.c)
