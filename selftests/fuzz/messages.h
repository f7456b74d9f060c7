/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The messages of the host target's job, and the memory that they lie in. */
#ifndef INA_FUZZ_MESSAGES_H
#define INA_FUZZ_MESSAGES_H

#include <core/types.h>

/* A message, and where each rank has it. */
struct posting {
	struct ina_message message;
	enum {
		PLACE_RING,
		PLACE_ONE_BUFFER,
		PLACE_APART
	} place;
	size_t following; /* as in struct ina_buffers */
};

/* Each rank is to post it, after those added before. */
void messages_add(const struct posting *posting);
/* These are for a rank whose flow has started. False: it cannot post now. */
bool messages_post_next(u32 rank);
/* Checks the results that are complete, unless a packet has been forged. */
void messages_take(u32 rank);
void messages_forget(void);

#endif /* INA_FUZZ_MESSAGES_H */
