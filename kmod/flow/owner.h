/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module as a flow's owner: all that drives the core. From the top:
 *
 *	flows		lists a flow at connect(), and retires it at its end
 *	ports, pages	its UDP port; its memory
 *	receive		passes it datagrams, by NAPI
 *	output		sends what it has to send, and keeps its timer
 *	owner		starts, changes and ends it
 *	lock		takes its locks, which sock.h describes
 *	state		wakes those who wait for it
 *
 * All in this header but ina_owner_init() is called under ina_owner_lock().
 *
 * May use: kmod/udp.
 */
#ifndef INA_KMOD_FLOW_OWNER_H
#define INA_KMOD_FLOW_OWNER_H

#include "sock.h"

/* Where the datagrams of one skb came from, and when. */
struct ina_received {
	struct ina_addr from, to;
	bool ce; /* the IP header has a congestion mark */
	u64 now;
};

/*
 * The module's own next deadline: for inad's offer, or for a closed socket's
 * flow to end.
 */
u64 ina_owner_deadline(const struct ina_sock *isk);

/**
 * ina_owner_start() - start an agreed flow in isk->pages, which then no longer
 *     change
 * @isk: the AF_INA socket
 * @reason: the reason to show if it has no fast path or no switch, and none
 *     is set
 *
 * Context: under ina_owner_lock().
 */
void ina_owner_start(struct ina_sock *isk, const char *reason);

/**
 * ina_owner_apply() - apply an administrator's changes, if the flow still runs
 * @isk: the AF_INA socket
 * @settings: have been validated for this flow
 *
 * Context: under ina_mutex and ina_owner_lock().
 */
void ina_owner_apply(struct ina_sock *isk, const struct ina_settings *settings);

/**
 * ina_owner_end() - close or abort a flow
 * @isk: the AF_INA socket
 * @abort: fail it even if all its messages are complete
 *
 * Context: under ina_owner_lock().
 */
void ina_owner_end(struct ina_sock *isk, bool abort);

/*
 * Starts an agreed flow, checks shared memory, and closes a flow that was shut
 * down, as each is due. True if the core has new work.
 */
bool ina_owner_advance(struct ina_sock *isk, u64 now);

/* Passes the core a datagram that has been copied to the module's own memory. */
void ina_owner_input(struct ina_sock *isk, const struct ina_packet *packet,
		     u32 size, const struct ina_received *received);

/*
 * Takes a contribution or a result from where it lies; false for anything else.
 * A local sender that has spliced its pages can still write to them, so the
 * core reads a copy of the header.
 */
bool ina_owner_input_in_place(struct ina_sock *isk, const void *datagram,
			      u32 size, const struct ina_received *received);

/**
 * ina_owner_init() - set up the work that announces a new socket's flow
 * @isk: the AF_INA socket
 *
 * Context: in socket().
 */
void ina_owner_init(struct ina_sock *isk);

/**
 * ina_owner_cap_priority() - enforce the job's highest priority, if it has one
 * @isk: the AF_INA socket
 * @count: how many of the newest messages to apply it to
 *
 * Context: under ina_owner_lock(), on a started flow.
 */
void ina_owner_cap_priority(struct ina_sock *isk, u32 count);

#endif /* INA_KMOD_FLOW_OWNER_H */
