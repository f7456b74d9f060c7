/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The interface of a transport: a connected flow as the collectives see it.
 *
 * A flow's owner is the kernel module (module/) or libina's engine (udp/). Two
 * more owners wrap those: lanes.c spreads messages over several flows, and shm/
 * first combines the ranks of one host, which must all post a message at the
 * same offset. spans.h divides the ring. openings.c cancels flows that are
 * still opening, relayed.c words the faults that libina itself finds, and
 * inad_socket.c connects to inad.
 *
 * struct ina_owner_ops says which thread may make each call.
 * May use: control/rank.
 */
#ifndef INA_LIB_TRANSPORT_OWNER_H
#define INA_LIB_TRANSPORT_OWNER_H

#include <core/buffers.h>
#include <linux/ina.h>
#include <net/if.h>
#include <stdbool.h>
#include <stddef.h>

#include "control/rank/user_endpoints.h"
#include "util/affinity.h"

struct ina_owner_config {
	struct ina_job job;
	__u32 id; /* the job's number; ranks must agree on it */
	__u32 rank;
	__u32 timeout_ms;
	__u32 ring_bytes;
	bool wants_fast_path; /* also where inad's config says "auto" */
	bool idle_on_one_host; /* if all ranks are on one, they need no inad */
	char ifname[IF_NAMESIZE]; /* empty: as routing chooses */
	struct ina_affinity affinity;
	struct ina_user_endpoints endpoints; /* only for the engine */
};

struct ina_owner;

/*
 * post(), wait() and poll() belong to one thread at a time. The others may be
 * called from any thread until close() begins.
 */
struct ina_owner_ops {
	const char *name; /* "module" or "user" */
	/*
	 * Contributes a message that lies in the ring, without blocking. Its
	 * span, rounded up to INA_RING_ALIGN, is the owner's until wait()
	 * returns it, holding the result. -EAGAIN past INA_MESSAGES_MAX.
	 */
	int (*post)(struct ina_owner *owner, const struct ina_message *message);
	/*
	 * Only where the owner is @direct. As post(), for an allreduce, a reduce
	 * or a broadcast that lies in the caller's own buffers, not in the ring.
	 */
	int (*post_direct)(struct ina_owner *owner,
			   const struct ina_message *message,
			   const struct ina_buffers *buffers);
	/*
	 * Waits for the oldest posted message. -EINTR if a signal handler ran,
	 * and the wait can be repeated; any other error is the flow's end.
	 */
	int (*wait)(struct ina_owner *owner);
	/*
	 * Does the work that wait() would, without sleeping or keeping a deadline.
	 * True if wait() will now return at once.
	 */
	bool (*poll)(struct ina_owner *owner);
	/* Fails the flow on all ranks with ECONNABORTED, and ends a wait(). */
	void (*abort)(struct ina_owner *owner);
	/* The same, and all ranks get @why as a fault that is relayed. */
	void (*relay)(struct ina_owner *owner, const struct ina_fault *why);
	/* Changes this rank's time-out, also for a wait() that has begun. */
	void (*set_timeout)(struct ina_owner *owner, __u32 ms);
	void (*info)(struct ina_owner *owner, struct ina_info *info);
	/* Why the flow failed, as data and in words. */
	void (*fault)(struct ina_owner *owner, struct ina_fault *fault,
		      char text[INA_ERROR_BYTES]);
	/*
	 * Tells the others that this rank leaves, waits a bounded time for
	 * them, and frees.
	 */
	void (*close)(struct ina_owner *owner);
	/*
	 * Optional; for an owner whose work is done by a caller that waits.
	 * While @on, the owner's own thread does all the work instead. Called
	 * as post() is.
	 */
	void (*delegate)(struct ina_owner *owner, bool on);
	/*
	 * Optional. While @on, the owner notes the ranks whose port or process
	 * is gone, and each call moves those to @closed.
	 */
	void (*watch_ports)(struct ina_owner *owner, bool on,
			    struct ina_ranks *closed);
	/* Optional. Once the flow has failed, close() no longer waits for @ranks. */
	void (*forget)(struct ina_owner *owner, const struct ina_ranks *ranks);
	/* Optional; for an owner with several rings. See ina_owner_span(). */
	void *(*span)(struct ina_owner *owner, size_t offset);
};

struct ina_owner {
	const struct ina_owner_ops *ops;
	struct ina_owner *opening; /* see openings.h */
	void *ring; /* page-aligned; not inherited across fork() */
	size_t ring_bytes;
	bool direct; /* it has post_direct() */
	__u32 hosts; /* if any ranks share memory; else 0 */
	__u32 lanes; /* if there are several; else 0 */
	/* Why there is no fast path, and no switch endpoint; else empty. */
	char no_fast_path[128];
	char no_switch[128];
	char why_lanes[128]; /* the reason for the number of lanes, or empty */
};

/**
 * ina_owner_span() - find a message's memory
 * @owner: the transport
 * @offset: the message's offset in the ring
 */
static inline void *ina_owner_span(struct ina_owner *owner, size_t offset)
{
	return owner->ops->span ? owner->ops->span(owner, offset) :
				  owner->ring + offset;
}

/**
 * ina_engine_open() - open a flow that libina's engine owns
 * @config: the job and this rank
 * @owner: gets the flow
 * @error: gets the reason for a failure
 *
 * Context: Waits for the other ranks.
 * Return: 0 or a negative errno.
 */
int ina_engine_open(const struct ina_owner_config *config,
		    struct ina_owner **owner, char error[INA_ERROR_BYTES]);

/**
 * ina_module_open() - open a flow that the kernel module owns
 * @config: the job and this rank
 * @owner: gets the flow
 * @error: gets the reason for a failure
 *
 * Context: Waits for the other ranks.
 * Return: 0 or a negative errno; -EAFNOSUPPORT, before anything is sent, if the
 * module is not loaded.
 */
int ina_module_open(const struct ina_owner_config *config,
		    struct ina_owner **owner, char error[INA_ERROR_BYTES]);

/**
 * ina_module_usable() - check whether ina_module_open() would find the module
 */
bool ina_module_usable(void);

#endif /* INA_LIB_TRANSPORT_OWNER_H */
