/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Collectives as messages on a transport.
 *
 * How a float sum works, with ina_allreduce() of float32 as the example:
 *
 * 1. call.c checks the arguments, and collective.c cuts the tensor into chunks
 *    of at most 512 KiB. Each chunk becomes one message.
 * 2. reduce.c describes the message: 4-byte floats, to be summed. tag.c adds
 *    the call's arguments, so that ranks which disagree get an error.
 * 3. pipeline.c copies the chunk into a span of the transport's ring and posts
 *    it. At least eight messages can be in flight, so copying overlaps with
 *    sending. If no conversion is needed and the transport allows it, a large
 *    call is direct: the transport uses the caller's buffers, and nothing is
 *    copied.
 * 4. The transport cuts the message into blocks of fragments. Switch endpoints
 *    and reducers add the fragments of all ranks element by element, in an
 *    order that the ranks have agreed on. Every rank gets the same bits back.
 * 5. pipeline.c waits for the oldest message, copies its result to the caller's
 *    buffer, and reuses the span. The collective ends with its last message.
 *
 * With another precision, step 3 converts the values (math/convert.h) and step
 * 5 converts them back. With INA_FLOATS=fixed the network adds only integers:
 * the ranks first find the largest exponent of each 256 values by a max
 * reduction (exponents.c), scale those values by it, sum them as integers and
 * scale the sum back (fixed.c, math/coding.h). Infinities and NaNs then travel
 * in an extra message. Broadcast and allgather (copy.c) use the same pipeline
 * for bytes.
 *
 * A collective posts all its messages before the next posts any, so their order
 * is the same on every rank. ina_collectives[] in call.c lists the collectives,
 * and ina_formats[] in math/format.h the types.
 *
 * Nothing here takes a lock: one thread at a time uses a pipeline.
 * May use: lib/math, lib/transport.
 */
#ifndef INA_LIB_COLLECTIVE_COLLECTIVE_H
#define INA_LIB_COLLECTIVE_COLLECTIVE_H

#include "pipeline.h"

/**
 * ina_post_collective() - post all messages of a collective
 * @p: the job's pipeline
 * @call: from ina_call_prepare(); it must last until p->ended() is called for it
 *
 * Completes earlier messages whenever it needs their spans. After an error the
 * transport may still point into the calls' buffers: abort it before they are
 * freed.
 *
 * Context: May sleep, and may call p->ended() for this or earlier calls.
 * Return: 0, or the transport's error, after which the pipeline is unusable.
 */
int ina_post_collective(struct ina_pipeline *p, struct ina_call *call);

#endif /* INA_LIB_COLLECTIVE_COLLECTIVE_H */
