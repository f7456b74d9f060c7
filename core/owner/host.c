// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/host.h>

/*
 * A hello that arrives while the job ends is meant for the next job on this
 * port, and is ignored. The exception is a rank of this job that still needs its
 * welcome to learn of the end.
 */
static bool ina_hello_is_for_next_job(const struct ina_host *host,
				      const struct ina_hdr *hello)
{
	if (host->hs.agreed && ina_ranks_has(&host->hs.present, hello->rank) &&
	    hello->rank && host->hs.nonce_of[hello->rank] == hello->token)
		return false;
	return ina_host_state(host) > INA_STATE_OPEN ||
	       ina_host_fault(host)->cause;
}

static void ina_host_note_refused(struct ina_host *host,
				  const struct ina_hdr *hello,
				  const struct ina_addr *from)
{
	host->refused = *from;
	host->refused_version = hello->type / 16;
}

bool ina_host_take_handshake(struct ina_host *host,
			     const struct ina_packet *packet, u32 len,
			     const struct ina_addr *from, u64 now)
{
	struct ina_counters *count = ina_host_counters(host);
	struct ina_handshake *hs = &host->hs;
	u64 nonce = hs->nonce_of[packet->hdr.rank];

	if (packet->hdr.type != INA_PKT_HELLO) {
		if (!ina_handshake_is_answer(hs, packet, len))
			count->foreign++;
		else if (!ina_handshake_take_answer(hs, packet, len))
			count->malformed++;
		return false;
	}
	if (len != sizeof(packet->hello)) {
		count->malformed++;
		return false;
	}
	if (hs->rank || ina_hello_is_for_next_job(host, &packet->hdr)) {
		count->foreign++;
		return false;
	}
	host->reply_due =
		ina_handshake_take_hello(hs, packet, from, &host->reply, now);
	host->reply_to = *from;
	count->foreign += host->reply.type == INA_PKT_REFUSE;
	if (ina_is_key_refusal(&host->reply))
		ina_host_note_refused(host, &packet->hdr, from);
	host->tick_due |= !hs->agreed;
	return hs->nonce_of[packet->hdr.rank] != nonce;
}

/*
 * Handles a packet about the endpoints' load, which is from or for rank 0. False
 * if it is malformed.
 */
static bool ina_host_take_spread(struct ina_host *host,
				 const struct ina_packet *packet, u32 len,
				 u64 now)
{
	const struct ina_spread_params *params = (const void *)packet->payload;
	const struct ina_hdr *hdr = &packet->hdr;

	if (hdr->rank >= host->hs.params.size || !hdr->rank == !host->hs.rank)
		return false;
	if (!len)
		ina_meter_take_echo(host, hdr, now);
	else if (len == sizeof(*params) && ina_spread_list_valid(&params->list))
		ina_spread_take_update(host, hdr, params);
	else
		return false;
	return true;
}

void ina_host_take_control(struct ina_host *host,
			   const struct ina_packet *packet, u32 len,
			   const struct ina_addr *from, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	if (packet->hdr.type == INA_PKT_LAYOUT)
		ina_groups_take_request(host, from);
	else if (ina_is_spread(&packet->hdr))
		flow->count.malformed +=
			!ina_host_take_spread(host, packet, len, now);
	else if (packet->hdr.type == INA_PKT_PROBE && packet->hdr.tag)
		ina_meter_take_probe(host, &packet->hdr, now);
	else if (packet->hdr.type != INA_PKT_PING ||
		 ina_groups_take_greeting(host, packet, len))
		ina_control_take(flow, packet, len, now);
	else
		flow->count.malformed++;
	ina_groups_agree(host, now);
	host->tick_due = true;
}

void ina_host_take_invalid(struct ina_host *host,
			   const struct ina_packet *packet, u32 size,
			   const struct ina_addr *from)
{
	ina_host_counters(host)->malformed++;
	if (size < sizeof(packet->hdr))
		return;
	if (ina_handshake_take_version(&host->hs, packet, size, from,
				       &host->reply)) {
		host->reply_due = true;
		host->reply_to = *from;
		ina_host_note_refused(host, &packet->hdr, from);
	}
}
