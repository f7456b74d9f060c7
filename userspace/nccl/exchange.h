/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The allgather that ina_init_with() needs. NCCL offers a plugin none, so each
 * rank has a TCP connection to rank 0 while the job forms. These functions
 * block, and return a negative errno with the reason in @error.
 */
#ifndef INA_NCCL_EXCHANGE_H
#define INA_NCCL_EXCHANGE_H

#include "tcp.h"

struct exchange {
	int rank, size;
	u32 timeout_ms; /* for each step */
	u64 deadline_ms;
	int peers[INA_RANKS_MAX]; /* by rank; -1 where there is no connection */
	char error[INA_ERROR_BYTES];
};

/* With @rank, @size and @timeout_ms set. Close @ex whatever the result. */
int exchange_open(struct exchange *ex, struct tcp_listener *listener,
		  const struct tcp_handle *root, const struct device *device);
int exchange_gather(void *ex, const void *mine, void *all, size_t bytes);
void exchange_close(struct exchange *ex);

#endif /* INA_NCCL_EXCHANGE_H */
