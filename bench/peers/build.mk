# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

PEER_INPUTS := $(call objects,bench/peers/main.c) $(TOOL_PARTS)
PEER_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi-c)) -DOMPI_SKIP_MPICXX
PEER_LIBS = $(TOOL_LIBS) $(shell pkg-config --libs ompi-c)

ifeq ($(call have,$(CLI_PACKAGES) ompi-c),)
LEFT_OUT += "the benchmark's peers, for want of libopenmpi-dev"
else ifeq ($(and $(wildcard /usr/include/gloo/allreduce.h),$(shell command -v $(CXX))),)
TARGETS += $(O)/bench/mpi-bench
LEFT_OUT += "the benchmark's Gloo peer, for want of libgloo-dev and g++"
else
TARGETS += $(O)/bench/mpi-bench $(O)/bench/gloo-bench
endif

$(call objects,$(wildcard bench/peers/*.c)): INA_CPPFLAGS += $(PEER_CPPFLAGS)

$(O)/bench/mpi-bench: $(PEER_INPUTS) $(call objects,bench/peers/mpi.c)
	$(call link,$(PEER_LIBS))

# Gloo's sums are templates, and get here the vectors that its own build has.
GLOO_FLAGS = -std=gnu++14 -Wall $(if $(WERROR),-Werror) -O3
$(O)/obj/bench/peers/gloo.o: bench/peers/gloo.cc
	$(call say,CXX)
	@mkdir -p $(@D)
	$(Q)$(CXX) $(INA_CPPFLAGS) $(PEER_CPPFLAGS) $(CPPFLAGS) $(GLOO_FLAGS) $(DEPEND) -c -o $@ $<

$(O)/bench/gloo-bench: $(PEER_INPUTS) $(O)/obj/bench/peers/gloo.o
	$(call link,$(PEER_LIBS) -lgloo -lstdc++)
