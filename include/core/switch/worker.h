/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A switch endpoint's state on one thread, and what it needs of its driver. */
#ifndef INA_CORE_SWITCH_WORKER_H
#define INA_CORE_SWITCH_WORKER_H

#include "served.h"
#include "slot.h"

/* A packet that a slot holds. The driver may embed it in something larger. */
struct ina_held {
	struct ina_held *next;
	struct ina_packet *packet;
	/* For floats: the positions of its ranks, and the layout that they refer to. */
	struct ina_positions positions;
	const struct ina_layout *layout;
};

/* Where a sent result was stored. It may have been overwritten since. */
struct ina_kept {
	const struct ina_packet *packet;
	u32 size;
};

#define INA_SENDER (-1)

struct ina_switch;

/*
 * A driver may defer sending until it has passed the switch a whole batch. It must
 * then keep that batch, and any packet released meanwhile, until it has sent.
 */
struct ina_switch_ops {
	/* The job with this token, or NULL. */
	struct ina_served_job *(*find)(struct ina_switch *sw, u64 token);
	/* Sends to a neighbour, or back to the sender for INA_SENDER. */
	void (*send)(struct ina_switch *sw, struct ina_served_job *job,
		     int neighbour, const struct ina_packet *packet, u32 size);
	/*
	 * Keeps @packet, or a copy, in writable memory, and calls
	 * ina_switch_use_room(). Called only while sw->room is not 0, and must not
	 * fail.
	 */
	struct ina_held *(*hold)(struct ina_switch *sw,
				 const struct ina_packet *packet, u32 size);
	void (*release)(struct ina_switch *sw, struct ina_held *held);
	/*
	 * Room for a result of @size, which send_result() then sends to a set of
	 * neighbours. It stays readable for ever, but may be overwritten.
	 */
	struct ina_packet *(*new_result)(struct ina_switch *sw,
					 struct ina_served_job *job, u32 size);
	void (*send_result)(struct ina_switch *sw, struct ina_served_job *job,
			    const struct ina_ranks *neighbours,
			    const struct ina_packet *packet, u32 size);
};

struct ina_switch {
	const struct ina_switch_ops *ops;
	/* See ina_switch_init(). */
	struct ina_slot *slot; /* @slots of them */
	struct ina_held **held; /* for each slot, its packets, the last first */
	struct ina_trace *trace; /* @traces_per_slot for each slot */
	struct ina_kept *kept; /* for each trace */
	struct ina_tenants *tenants; /* several threads' switches may share it */
	u32 slots;
	u32 traces_per_slot;
	u32 room; /* how many more packets the driver can hold */

	u64 swept_at;
	struct ina_switch_counters count;
	struct ina_operands operands;
	struct ina_packet scratch;
};

/* The packet that a switch is handling. */
struct ina_arrival {
	struct ina_served_job *job;
	struct ina_packet *packet; /* its header is as it came */
	struct ina_visit visit;
	struct ina_slot_context at;
	u32 index; /* of its trace */
};

/* Finds the slot and the trace of @in's fragment. */
INA_INLINE void ina_switch_locate(struct ina_switch *sw, struct ina_arrival *in)
{
	in->index = ina_trace_index(&in->job->tables, &in->visit.hdr, sw->slots,
				    sw->traces_per_slot);
	in->at = (struct ina_slot_context){
		&in->job->tables, &sw->slot[in->index / sw->traces_per_slot],
		&sw->trace[in->index], sw->tenants, &sw->count
	};
}

INA_INLINE struct ina_held **ina_switch_held(struct ina_switch *sw,
					     const struct ina_slot *slot)
{
	return &sw->held[slot - sw->slot];
}

/* Holds @in's packet, and adds it to its slot's list. */
INA_INLINE struct ina_held *ina_switch_hold(struct ina_switch *sw,
					    const struct ina_arrival *in)
{
	struct ina_held **list = ina_switch_held(sw, in->at.slot);
	struct ina_held *held = sw->ops->hold(
		sw, in->packet, sizeof(struct ina_hdr) + in->visit.len);

	held->next = *list;
	*list = held;
	return held;
}

/**
 * ina_switch_release() - hand the packets that a slot holds back to the driver
 * @sw: the switch
 * @slot: one of its slots, whose header is left as it is
 */
INA_INLINE void ina_switch_release(struct ina_switch *sw,
				   const struct ina_slot *slot)
{
	struct ina_held **list = ina_switch_held(sw, slot);

	while (*list) {
		struct ina_held *held = *list;

		*list = held->next;
		sw->ops->release(sw, held);
	}
}

/* The digest of the payload of an intact @packet, without reading that. */
INA_INLINE u32 ina_switch_digest(const struct ina_packet *packet, u32 len)
{
	return packet->hdr.check ^ ina_hdr_digest(&packet->hdr, len);
}

/* Sends @packet on its way, with the header @hdr and a payload of @digest. */
INA_INLINE void ina_switch_forward(struct ina_switch *sw,
				   struct ina_served_job *job,
				   struct ina_packet *packet,
				   struct ina_hdr hdr, u32 len, u32 digest)
{
	u8 neighbour;

	/* An evicted sum may have outlived its job, or its reducer's lease. */
	if (!job || !ina_ranks_has(&job->tables.members, hdr.reducer))
		return;
	neighbour = ina_served_next_hop(job, &hdr);
	/* A reducer has its own contribution already. */
	if (hdr.type == INA_PKT_CONTRIBUTION && hdr.flags & INA_F_DOWN &&
	    ina_ranks_has(&hdr.ranks, hdr.reducer) &&
	    ina_ranks_count(&hdr.ranks) == 1)
		return;
	packet->hdr = hdr;
	ina_hdr_set_check(&packet->hdr, len, digest);
	sw->ops->send(sw, job, neighbour, packet, sizeof(hdr) + len);
}

/* Sends a packet that the switch has written in its scratch space. */
INA_INLINE void ina_switch_send_scratch(struct ina_switch *sw,
					struct ina_served_job *job,
					int neighbour, u32 len)
{
	u32 size = ina_packet_set_check(&sw->scratch, len);
	struct ina_held *held;

	if (!sw->room)
		return;
	held = sw->ops->hold(sw, &sw->scratch, size);
	sw->ops->send(sw, job, neighbour, held->packet, size);
	sw->ops->release(sw, held);
}

/* Sends @in's packet on, with what the switch has changed of its header. */
INA_INLINE void ina_switch_relay(struct ina_switch *sw, struct ina_arrival *in)
{
	ina_switch_forward(sw, in->job, in->packet, in->visit.hdr,
			   in->visit.len,
			   ina_switch_digest(in->packet, in->visit.len));
}

/*
 * Sends on what @slot held under the header @was: integers as their sum, and
 * floats as they came.
 */
INA_INLINE void ina_switch_pass_on(struct ina_switch *sw,
				   const struct ina_slot *slot,
				   const struct ina_hdr *was, u32 len)
{
	struct ina_served_job *job = sw->ops->find(sw, was->token);
	bool ordered = ina_is_ordered(was->desc);

	for (struct ina_held *held = *ina_switch_held(sw, slot); held;
	     held = held->next) {
		struct ina_packet *packet = held->packet;
		struct ina_hdr hdr = *was;

		if (ordered)
			hdr.ranks = packet->hdr.ranks;
		ina_switch_forward(sw, job, packet, hdr, len,
				   ordered ? ina_switch_digest(packet, len) :
					     ina_packet_digest(packet, len));
	}
	ina_switch_release(sw, slot);
}

/*
 * Records in the trace of @was that its ranks were sent on before the sum was
 * complete.
 */
INA_INLINE void ina_switch_note_gone(struct ina_switch *sw,
				     const struct ina_hdr *was)
{
	struct ina_served_job *job = sw->ops->find(sw, was->token);

	if (job)
		ina_trace_note(
			&sw->trace[ina_trace_index(&job->tables, was, sw->slots,
						   sw->traces_per_slot)],
			was);
}

/* Frees @slot, which is in use, and sends on what it held with @flags added. */
INA_INLINE void ina_switch_flush(struct ina_switch *sw, struct ina_slot *slot,
				 u8 flags)
{
	const struct ina_slot_context at = { .slot = slot,
					     .tenants = sw->tenants };
	struct ina_hdr was = slot->hdr;

	was.flags |= flags;
	ina_slot_free(&at);
	ina_switch_note_gone(sw, &was);
	ina_switch_pass_on(sw, slot, &was, slot->len);
}

/* Stores @in's packet in the slot that it has claimed, and sends an evicted sum on. */
INA_INLINE struct ina_held *ina_switch_occupy(struct ina_switch *sw,
					      const struct ina_arrival *in)
{
	if (in->visit.op == INA_SLOT_SWAP) {
		ina_switch_note_gone(sw, &in->visit.hdr);
		ina_switch_pass_on(sw, in->at.slot, &in->visit.hdr,
				   in->visit.len);
	}
	ina_switch_release(sw, in->at.slot);
	return ina_switch_hold(sw, in);
}

/**
 * ina_switch_add_room() - tell the switch that the driver can hold more packets
 * @sw: after ina_switch_init(), which gives it no room
 * @packets: how many more
 */
INA_INLINE void ina_switch_add_room(struct ina_switch *sw, u32 packets)
{
	sw->room += packets;
}

/**
 * ina_switch_use_room() - count one more packet as held
 * @sw: has room
 */
INA_INLINE void ina_switch_use_room(struct ina_switch *sw)
{
	sw->room--;
}

/**
 * ina_switch_bytes() - size the memory for ina_switch_init()
 * @slots: of the switch
 * @traces_per_slot: as a rule ina_traces_per_slot()
 *
 * Return: the bytes of its slots and traces.
 */
size_t ina_switch_bytes(u32 slots, u32 traces_per_slot);

/**
 * ina_switch_init() - set a switch up
 * @sw: zeroed
 * @ops: the driver's functions
 * @memory: ina_switch_bytes() of zeros, aligned to a cache line
 * @slots: at least 1
 * @traces_per_slot: as given to ina_switch_bytes()
 * @tenants: where the slots of each tenant are counted
 */
void ina_switch_init(struct ina_switch *sw, const struct ina_switch_ops *ops,
		     void *memory, u32 slots, u32 traces_per_slot,
		     struct ina_tenants *tenants);

/**
 * ina_switch_flush_job() - free all slots of a job
 * @sw: sends on what they held, if the driver still finds the job
 * @token: the job's
 */
void ina_switch_flush_job(struct ina_switch *sw, u64 token);

/**
 * ina_switch_slots_in_use() - count the live slots
 * @sw: is only read
 * @now: the time
 *
 * Return: how many have had a contribution within INA_SLOT_AGE.
 */
u32 ina_switch_slots_in_use(const struct ina_switch *sw, u64 now);

/**
 * ina_switch_sweep() - flush the slots that have had no contribution for INA_SLOT_AGE
 * @sw: a switch that is short of memory
 * @now: the time; calls within INA_SLOT_AGE of the last sweep do nothing
 *
 * Without this, such a slot stays until another fragment wants it.
 */
void ina_switch_sweep(struct ina_switch *sw, u64 now);

#endif /* INA_CORE_SWITCH_WORKER_H */
