/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the driver and the GPU test share: who the ranks are, an allgather through
 * files in place of NCCL's bootstrap, and values whose results are known.
 */
#ifndef INA_SELFTESTS_NCCL_RANKS_H
#define INA_SELFTESTS_NCCL_RANKS_H

#include <stddef.h>
#include <stdint.h>

#define RANKS_MAX 8 /* so that sums of the values are exact in bfloat16 */
#define RESULT (-1) /* in place of a rank */

extern int rank, ranks;

/* From INA_RANK and INA_WORLD_SIZE. Ranks exchange files in the empty @folder. */
void find_ranks(const char *folder);
void gather(const void *mine, void *all, size_t bytes);

/* 0 for a type that has no values here. */
size_t type_bytes(int type);
/* Values @first and on of @whose input, or with RESULT of all ranks' under @op. */
void make_values(void *to, int whose, uint64_t first, size_t count, int type,
		 int op);

#endif /* INA_SELFTESTS_NCCL_RANKS_H */
