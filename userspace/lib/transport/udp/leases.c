// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <unistd.h>

#include "leases.h"
#include "util/net/cmsg.h"

static const u8 *key_of(const struct ina_leases *leases,
			const struct ina_lease *lease)
{
	return leases->list->key[lease->wrong_keys % leases->list->keys];
}

/* An endpoint takes a join only from the address that the data will have. */
static void send_claim(struct ina_leases *leases, struct ina_lease *lease,
		       enum join_type type)
{
	struct join_message message = leases->claim;
	struct iovec iov = { &message, sizeof(message) };
	struct ina_addr to = lease->endpoint;
	u64 control[CMSG_SPACE(sizeof(struct in6_pktinfo)) / sizeof(u64)] = {};
	union ina_sockaddr name;
	struct msghdr msg = { .msg_name = &name,
			      .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = control };

	to.port = htons(ntohs(to.port) + INA_PORT_JOIN);
	msg.msg_namelen = ina_addr_to_socket(&to, &name);
	ina_cmsg_put_source(&msg, &message.addr);
	join_stamp(&lease->session, &message, type);
	join_user_seal(&message, key_of(leases, lease));
	sendmsg(leases->udp, &msg, MSG_DONTWAIT);
}

static void leave(struct ina_leases *leases, struct ina_lease *lease)
{
	for (u32 i = 0; lease->session.challenge && i < JOIN_LEAVE_COPIES; i++)
		send_claim(leases, lease, JOIN_LEAVE);
}

static struct ina_lease new_lease(const struct ina_addr *endpoint)
{
	struct ina_lease lease = { .endpoint = *endpoint,
				   .gap = JOIN_RETRY_FIRST };

	/*
	 * getentropy() has worked for the flow's token, so a failure is not
	 * reported.
	 */
	if (getentropy(&lease.session.id, sizeof(lease.session.id)))
		lease.due = INA_NEVER;
	return lease;
}

void ina_leases_set(struct ina_leases *leases, const struct ina_addr *endpoint,
		    u32 count)
{
	struct ina_lease next[INA_ENDPOINTS_MAX];
	u32 kept = 0;

	for (u32 i = 0; i < count; i++) {
		u32 old = 0;

		while (old < leases->count &&
		       memcmp(&leases->of[old].endpoint, &endpoint[i],
			      sizeof(*endpoint)))
			old++;
		next[i] = old < leases->count ? leases->of[old] :
						new_lease(&endpoint[i]);
		kept |= 1U << old;
	}
	for (u32 old = 0; old < leases->count; old++)
		if (!(kept >> old & 1))
			leave(leases, &leases->of[old]);
	memcpy(leases->of, next, count * sizeof(*next));
	leases->count = count;
}

u64 ina_leases_renew(struct ina_leases *leases, u64 now)
{
	u64 next = INA_NEVER;

	for (u32 i = 0; i < leases->count; i++) {
		struct ina_lease *lease = &leases->of[i];

		if (lease->due <= now) {
			send_claim(leases, lease, JOIN_JOIN);
			lease->due = now + lease->gap;
			lease->gap = join_next_gap(lease->gap);
		}
		next = ina_min(next, lease->due);
	}
	return next;
}

/* Tries the next key, unless @message answers a join sent with the last. */
static void take_wrong_key(const struct ina_leases *leases,
			   struct ina_lease *lease,
			   const struct join_message *message)
{
	if (message->counter <= lease->key_changed_after)
		return;
	lease->key_changed_after = lease->session.counter;
	if (++lease->wrong_keys >= leases->list->keys)
		lease->refusal = JOIN_REFUSED_KEY;
}

static void take_authentic(struct ina_lease *lease,
			   const struct join_message *message, u64 now)
{
	if (message->type == JOIN_WRONG_VERSION) {
		lease->refusal = JOIN_REFUSED_VERSION;
	} else if (join_take_challenge(&lease->session, message)) {
		lease->gap = JOIN_RETRY_FIRST;
		lease->due = now;
	} else if (join_take_answer(&lease->session, message)) {
		lease->refusal = message->status;
		lease->jobs = message->status ? 0 : message->jobs;
		lease->gap = JOIN_RETRY_FIRST;
		/* An answer that the endpoint sends unasked renews nothing. */
		if (message->counter > lease->answered)
			lease->due = now + JOIN_RENEW;
		lease->answered = message->counter;
	}
}

void ina_leases_receive(struct ina_leases *leases, u64 now)
{
	struct join_message message;

	if (recv(leases->udp, &message, sizeof(message),
		 MSG_DONTWAIT | MSG_TRUNC) != sizeof(message))
		return;
	for (u32 i = 0; i < leases->count; i++) {
		struct ina_lease *lease = &leases->of[i];

		if (!join_is_reply(&lease->session, &message))
			continue;
		if (message.type == JOIN_WRONG_KEY)
			take_wrong_key(leases, lease, &message);
		else if (join_user_authentic(&message, key_of(leases, lease)))
			take_authentic(lease, &message, now);
	}
}
