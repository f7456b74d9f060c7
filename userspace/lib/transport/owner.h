/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A connected flow as the collectives see it, whoever owns it: the module
 * (module.c) or libina's engine (engine.c). Ranks that share a host put an owner
 * of their own in front (shm/shm.h). It needs all of them to post a message
 * at the same offset.
 */
#ifndef INA_LIB_OWNER_H
#define INA_LIB_OWNER_H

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
	/* Says goodbye, waits a bounded time for the others, and frees. */
	void (*close)(struct ina_owner *owner);
	/*
	 * Only where a caller that waits does the owner's work. While @on it does
	 * not, and the owner's thread never stands by for it. As post().
	 */
	void (*delegate)(struct ina_owner *owner, bool on);
	/*
	 * Only where the owner can tell. While @on, it notes the ranks whose port
	 * or process is gone, and each call moves those to @closed.
	 */
	void (*watch_ports)(struct ina_owner *owner, bool on,
			    struct ina_ranks *closed);
	/* Only where close() waits. Once failed, it no longer does for @ranks. */
	void (*forget)(struct ina_owner *owner, const struct ina_ranks *ranks);
	/* Only where there are several rings: see ina_owner_span(). */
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
	char why_lanes[128]; /* why just so many; empty if there was no choice */
};

/* Where the message at @offset lies. */
static inline void *ina_owner_span(struct ina_owner *owner, size_t offset)
{
	return owner->ops->span ? owner->ops->span(owner, offset) :
				  owner->ring + offset;
}

/*
 * Each connects to the other ranks, or returns a negative errno with the
 * reason in @error. ina_module_open() gives -EAFNOSUPPORT, before it has sent
 * anything, where the module is not loaded.
 */
int ina_engine_open(const struct ina_owner_config *config,
		    struct ina_owner **owner, char error[INA_ERROR_BYTES]);
int ina_module_open(const struct ina_owner_config *config,
		    struct ina_owner **owner, char error[INA_ERROR_BYTES]);

bool ina_module_usable(void);

#endif /* INA_LIB_OWNER_H */
