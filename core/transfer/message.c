// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Validation of the messages that an application posts. */

#include <core/transfer/message.h>

const char *ina_message_error(const struct ina_message *message, u32 ring_bytes,
			      int *err)
{
	*err = -EINVAL;
	if (message->op > INA_WORD_MEAN)
		return "unknown operation";
	if (message->type > INA_WORD_BFLOAT)
		return "unknown type of word";
	if (message->op == (message->type ? INA_WORD_OR : INA_WORD_MEAN))
		return "only floats have a mean, and only integers an or";
	if (message->type == INA_WORD_BFLOAT && message->width != 2)
		return "a bfloat16 is 2 bytes wide";
	if (message->kind > INA_KIND_REDUCE_SCATTER)
		return "unknown kind of message";
	if (message->root && !ina_kind_rooted(message->kind))
		return "only a broadcast or a reduce has a root";
	if (message->width != 2 && message->width != 4 && message->width != 8)
		return "a word is 2, 4 or 8 bytes wide";
	if (message->flags & ~INA_MESSAGE_IN_RING)
		return "unknown flag";
	if (message->bytes > ring_bytes) {
		*err = -EMSGSIZE;
		return "the message is larger than the ring";
	}
	if (message->bytes % message->width)
		return "the message is not a whole number of words";
	if (message->offset % INA_RING_ALIGN)
		return "the offset is not a multiple of INA_RING_ALIGN";
	if (message->offset > ring_bytes - message->bytes)
		return "the message ends beyond the ring";
	return NULL;
}

const char *ina_message_error_in_flow(const struct ina_flow *flow,
				      const struct ina_message *message,
				      int *err)
{
	const char *error = ina_message_error(message, flow->ring_bytes, err);

	if (error)
		return error;
	if (message->root >= ina_sending_ranks(flow))
		return "the root is not one of the ranks that send";
	if (ina_kind_in_blocks(message->kind) &&
	    message->bytes %
		    ina_divisor(ina_sending_ranks(flow) * INA_BLOCK_ALIGN))
		return "the message is not one block for each rank, each a multiple of INA_BLOCK_ALIGN";
	*err = -EOPNOTSUPP;
	if (ina_is_dedicated(flow, flow->rank))
		return "a dedicated reducer sends no messages";
	return NULL;
}
