/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A message that is sent from and received into the caller's memory, not the ring. */
#ifndef INA_CORE_BUFFERS_H
#define INA_CORE_BUFFERS_H

#include <core/types.h>

/*
 * Both buffers have the message's length and need no alignment. They are the same
 * or do not overlap. @recv is written only on ranks that get a result: not at a
 * broadcast's root, and in a reduce only at the root. @send is read only on ranks
 * that contribute payload.
 */
struct ina_buffers {
	const void *send;
	void *recv;
	/*
	 * The caller promises not to change @recv until later messages of at least
	 * this many bytes have completed, or the flow has failed. Results that
	 * other ranks may still ask for are then read from @recv, which saves a
	 * copy. The later messages must be posted, and be fewer than
	 * INA_MESSAGES_MAX.
	 */
	size_t following;
};

#endif /* INA_CORE_BUFFERS_H */
