# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

CLANG ?= $(shell command -v clang-19 || command -v clang)
BPFTOOL ?= $(shell PATH=$$PATH:/usr/sbin command -v bpftool)

BPF_CFLAGS = -target bpf -mcpu=v3 -O2 -g -std=gnu11 -fno-strict-aliasing \
	-Wall $(if $(WERROR),-Werror) -Iinclude -Iinclude/uapi \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch)

ifneq ($(and $(CLANG),$(BPFTOOL),$(call have,libbpf)),)
BPF_SKELETON := $(O)/bpf/ina_bpf.skel.h $(O)/bpf/entry_bpf.skel.h
else
BPF_SKELETON :=
LEFT_OUT += 'the XDP programs, which need clang, bpftool and libbpf'
endif

define compile_bpf
$(call say,BPF)
@mkdir -p $(@D)
$(Q)$(CLANG) $(BPF_CFLAGS) $(DEPEND) -c -o $@ $<
endef

$(O)/bpf/ina.bpf.o $(O)/bpf/entry.bpf.o: $(O)/%.o: %.c
	$(compile_bpf)

# Linking leaves the DWARF out.
$(O)/bpf/%_bpf.skel.h: $(O)/bpf/%.bpf.o
	$(call say,SKEL)
	$(Q)$(BPFTOOL) gen object $(@D)/$*_bpf.o $<
	$(Q)$(BPFTOOL) gen skeleton $(@D)/$*_bpf.o name $*_bpf >$@
