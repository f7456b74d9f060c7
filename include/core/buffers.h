/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A message that lies in its caller's memory, and not in the ring. */
#ifndef INA_CORE_BUFFERS_H
#define INA_CORE_BUFFERS_H

#include <core/types.h>

/*
 * Both buffers have the message's length and need no alignment. They are the
 * same or do not overlap. @recv is written only on a rank that the message's
 * kind brings a result to: not at a broadcast's root, and of a reduce only at
 * the root. @send is read only on a rank that has something to give.
 */
struct ina_buffers {
	const void *send;
	void *recv;
	/*
	 * The caller leaves @recv as it is until later messages of at least so
	 * many bytes have completed, or the flow has failed. Results that other
	 * ranks may still ask for are read from there, and so need no copy.
	 * Those messages must be posted, and be fewer than INA_MESSAGES_MAX.
	 */
	size_t following;
};

#endif /* INA_CORE_BUFFERS_H */
