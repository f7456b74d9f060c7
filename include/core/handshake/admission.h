/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Rank 0's side of the handshake: it admits ranks, and sends each its welcome. */
#ifndef INA_CORE_HANDSHAKE_ADMISSION_H
#define INA_CORE_HANDSHAKE_ADMISSION_H

#include "proof.h"

bool ina_refuse(struct ina_hdr *reply, u32 cause, u64 value);

/**
 * ina_handshake_take_hello() - handle a hello at rank 0
 * @hs: this rank's handshake
 * @packet: an intact hello
 * @from: its source
 * @reply: gets the header of the answer
 * @now: the time, in nanoseconds
 *
 * Return: true if @reply is to be sent to @from, by ina_handshake_reply().
 */
bool ina_handshake_take_hello(struct ina_handshake *hs,
			      const struct ina_packet *packet,
			      const struct ina_addr *from,
			      struct ina_hdr *reply, u64 now);

/**
 * ina_is_key_refusal() - whether a packet refuses a hello for its key
 * @hdr: of a handshake packet
 *
 * Return: true for the one answer that carries no proof.
 */
INA_INLINE bool ina_is_key_refusal(const struct ina_hdr *hdr)
{
	return hdr->type == INA_PKT_REFUSE && hdr->desc == INA_CAUSE_KEY;
}

/**
 * ina_handshake_reply() - write the answer to a hello
 * @hs: this rank's handshake
 * @reply: from ina_handshake_take_hello() or ina_handshake_take_version()
 * @packet: gets the datagram
 *
 * A sender with the wrong key gets no proof, since it could use one to guess
 * keys offline.
 *
 * Return: the size, which is less than a hello's, so that it amplifies nothing.
 */
u32 ina_handshake_reply(const struct ina_handshake *hs,
			const struct ina_hdr *reply, struct ina_packet *packet);

/**
 * ina_handshake_agree() - fix the job's parameters, and queue a welcome for each
 *     rank
 * @hs: rank 0's, once all ranks have joined
 */
void ina_handshake_agree(struct ina_handshake *hs);

/*
 * Writes rank 0's next poll, welcome or refusal, and returns its size.
 * hs->polled or hs->owed is not empty.
 */
u32 ina_admission_next(struct ina_handshake *hs, struct ina_packet *packet,
		       u8 *to);

#endif /* INA_CORE_HANDSHAKE_ADMISSION_H */
