/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How ranks become a flow.
 *
 *	rank r				rank 0
 *	hello (nonce)		->
 *				<-	wait (cookie)
 *	hello (cookie, rank, size) ->	admits r
 *				<-	wait (who has joined), until all have
 *				<-	wait (poll)
 *	hello			->	r still runs
 *				<-	welcome (parameters), welcome (addresses)...
 *
 * Each packet proves the key (proof.h), and a rank says nothing of itself until
 * rank 0 has done so. The cookie is rank 0's own nonce. Without it, a hello left
 * over from a dead run could take a rank's place. The poll keeps a rank that has
 * died meanwhile out of the job, so that its restart can join.
 *
 * handshake.c is the side of the joining ranks and admission.c that of rank 0.
 * They share handshake_state.h, and parameters.h has what they agree on. Nothing
 * here takes a lock: the owner of the flow serialises all calls.
 *
 * May use: core/transfer.
 */
#ifndef INA_CORE_HANDSHAKE_HANDSHAKE_H
#define INA_CORE_HANDSHAKE_HANDSHAKE_H

#include "admission.h"

/**
 * ina_handshake_start() - begin the handshake
 * @hs: zeroed, apart from the members that the owner gives
 * @timeout_ms: how long to wait for the other ranks
 * @now: the time, in nanoseconds
 */
void ina_handshake_start(struct ina_handshake *hs, u32 timeout_ms, u64 now);

/**
 * ina_addr_is_loopback() - whether an address is in 127.0.0.0/8, or is ::1
 * @addr: its port is ignored
 *
 * Return: true if it is.
 */
INA_INLINE bool ina_addr_is_loopback(const struct ina_addr *addr)
{
	const u32 *ip = (const u32 *)addr->ip;

	if (ina_addr_is_v4(addr))
		return (ip[3] & 0xff) == 127;
	return !ip[0] && !ip[1] && !ip[2] && ip[3] == 0x01000000;
}

/**
 * ina_handshake_on_one_host() - whether all ranks run on rank 0's host
 * @hs: a handshake that has agreed
 *
 * Return: true if every rank has rank 0's address or a loopback address.
 */
bool ina_handshake_on_one_host(const struct ina_handshake *hs);

/**
 * ina_handshake_take_version() - handle a datagram that may be of another wire
 *     version
 * @hs: this rank's handshake
 * @packet: at least a header, and no valid packet of this version
 * @size: of the datagram
 * @from: its source
 * @reply: gets the header of the answer
 *
 * A rank of version 1 cannot read the answer, but sends the job's number and key
 * in the clear. If those match, rank 0 fails the job and names that rank.
 *
 * Return: true if @reply is to be sent to @from.
 */
bool ina_handshake_take_version(struct ina_handshake *hs,
				const struct ina_packet *packet, u32 size,
				const struct ina_addr *from,
				struct ina_hdr *reply);

/**
 * ina_handshake_is_answer() - whether a packet is rank 0's answer to this rank
 * @hs: this rank's handshake
 * @packet: an intact handshake packet other than a hello
 * @len: of its payload
 *
 * A refusal of the key carries no proof, so it is believed only until a rank 0
 * that has the key has answered.
 *
 * Return: true if it can be believed.
 */
bool ina_handshake_is_answer(const struct ina_handshake *hs,
			     const struct ina_packet *packet, u32 len);

/**
 * ina_handshake_take_answer() - handle a wait, a welcome or a refusal
 * @hs: this rank's handshake
 * @packet: has passed ina_handshake_is_answer()
 * @len: of its payload
 *
 * Return: false if it is malformed.
 */
bool ina_handshake_take_answer(struct ina_handshake *hs,
			       const struct ina_packet *packet, u32 len);

/**
 * ina_handshake_tick() - resend the hello, agree, or time out, as is due
 * @hs: this rank's handshake
 * @now: the time, in nanoseconds
 *
 * Return: when to call again, or INA_NEVER.
 */
u64 ina_handshake_tick(struct ina_handshake *hs, u64 now);

/*
 * Writes a hello and returns its size. It names no rank or job until there is a
 * cookie.
 */
u32 ina_handshake_hello(struct ina_handshake *hs, struct ina_packet *packet);

/**
 * ina_handshake_next() - write the next handshake packet that is due
 * @hs: this rank's handshake
 * @packet: gets the datagram
 * @to: gets the rank to send it to
 *
 * Return: its size, or 0 if there is none.
 */
INA_INLINE u32 ina_handshake_next(struct ina_handshake *hs,
				  struct ina_packet *packet, u8 *to)
{
	*to = 0;
	if (hs->hello_due)
		return ina_handshake_hello(hs, packet);
	if (ina_ranks_empty(&hs->polled) && ina_ranks_empty(&hs->owed))
		return 0;
	return ina_admission_next(hs, packet, to);
}

#endif /* INA_CORE_HANDSHAKE_HANDSHAKE_H */
