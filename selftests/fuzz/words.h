/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the ranks of the host target send, and what they must get back. */
#ifndef INA_FUZZ_WORDS_H
#define INA_FUZZ_WORDS_H

#include <core/types.h>

/* One message of a job. */
struct words {
	struct ina_message message;
	u32 number; /* among the job's messages */
	u32 senders; /* at most 3 */
	int partner; /* the rank that is in a group with rank 2, or -1 */
};

/* The 8 bytes at 8 * @at that @rank sends, and that it has afterwards. */
u64 words_sent(const struct words *words, u32 rank, u32 at);
u64 words_expected(const struct words *words, u32 rank, u32 at);

#endif /* INA_FUZZ_WORDS_H */
