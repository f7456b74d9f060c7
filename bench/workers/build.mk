# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

ifeq ($(INAD_MISSING),)
FEED_SOURCES := bench/workers/feed.c $(filter-out %/main.c,$(INAD_SOURCES))
FEED_LIBS := $(INAD_LIBS) $(patsubst %,-Xlinker --wrap=%,ina_datagram_open recvmmsg sendmmsg \
	ina_batch_splices pthread_create pthread_detach say_within)
TARGETS += $(O)/bench/workers

$(O)/bench/workers: $(call objects,bench/workers/main.c $(FEED_SOURCES) \
		userspace/tools/cli/args.c userspace/tools/cli/print.c) $(O)/lib/libina.a
	$(call link,$(FEED_LIBS) -lm)
endif
