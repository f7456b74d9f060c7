# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifeq ($(INAD_MISSING),)
FEED_INPUTS := $(call objects,bench/workers/feed.c) $(call parts,inad control)
FEED_LIBS := $(INAD_LIBS) $(patsubst %,-Xlinker --wrap=%,ina_datagram_open recvmmsg sendmmsg \
	ina_batch_splices pthread_create pthread_detach log_write)
TARGETS += $(O)/bench/workers

$(O)/bench/workers: $(call objects,bench/workers/main.c) $(FEED_INPUTS) $(TOOL_PARTS)
	$(call link,$(FEED_LIBS) $(TOOL_LIBS))
endif
