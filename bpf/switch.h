/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The XDP switch, which merges integers. A result is broadcast to the job's devmap,
 * where copy.h takes over. Floats, and packets of unknown jobs, go up to inad's
 * workers.
 */
#ifndef INA_BPF_SWITCH_H
#define INA_BPF_SWITCH_H

#include <core/switch/slot.h>

#include "joins.h"
#include "lock.h"

/* Many tries: the holder is this program on another CPU, and is not preempted. */
#define SLOT_LOCK_TRIES 16384

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, INA_FAST_JOBS_MAX);
	__type(key, u64);
	__type(value, struct ina_fast_job);
} jobs SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH_OF_MAPS);
	__uint(max_entries, INA_FAST_JOBS_MAX);
	__type(key, u64);
	__array(
		values, struct {
			__uint(type, BPF_MAP_TYPE_DEVMAP);
			__uint(max_entries, INA_RANKS_MAX);
			__uint(key_size, sizeof(u32));
			__uint(value_size, sizeof(struct bpf_devmap_val));
		});
} ports SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, struct ina_fast_slot);
} slots SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, struct ina_trace);
} traces SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, struct ina_tenants);
} tenants SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, struct ina_switch_counters);
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_DEVMAP_HASH);
	__uint(max_entries, 1024);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct bpf_devmap_val));
} bond_slaves SEC(".maps");

/*
 * Marks a copy that ina_copy must address. It is the multicast bit of the source
 * MAC address, which no frame on a link has.
 */
#define UNADDRESSED 1

INA_INLINE u32 trace_index(const struct ina_switch_job *job,
			   const struct ina_hdr *hdr)
{
	return ina_trace_index(job, hdr, settings.slots,
			       settings.traces_per_slot);
}

__noinline int slot_decide(struct ina_switch_job *job, struct ina_slot *slot,
			   struct ina_trace *trace, struct ina_visit *visit,
			   struct ina_switch_counters *count)
{
	const struct ina_slot_context at = { job, slot, trace,
					     map_entry(&tenants, 0), count };

	if (!job || !slot || !trace || !visit || !count || !at.tenants)
		return INA_SWITCH_DROP;
	return ina_slot_visit(&at, visit);
}

__noinline int slot_move(struct xdp_md *ctx, const struct ina_switch_job *job,
			 struct part *payload, struct work *work)
{
	struct ina_trace *trace;
	bool v4;
	u32 op;

	if (!job || !work)
		return 0;
	op = work->visit.op;
	v4 = work->frame.v4;
	if (op == INA_SLOT_STORE)
		payload_store(ctx, v4, payload);
	if (op == INA_SLOT_MERGE || op == INA_SLOT_MERGE_LOAD)
		payload_merge(ctx, v4, payload, work->visit.hdr.desc);
	if (op == INA_SLOT_LOAD || op == INA_SLOT_MERGE_LOAD)
		work->digest = payload_load(ctx, v4, payload);
	if (op != INA_SLOT_SWAP)
		return 0;
	payload_swap(ctx, v4, payload);
	work->digest = payload_digest(ctx, v4);
	trace = map_entry(&traces, trace_index(job, &work->visit.hdr));
	if (trace)
		ina_trace_note(trace, &work->visit.hdr);
	return 0;
}

INA_INLINE int switch_visit_slot(struct xdp_md *ctx, struct ina_switch_job *job,
				 struct work *work,
				 struct ina_switch_counters *count)
{
	u32 index = trace_index(job, &work->visit.hdr);
	struct ina_trace *trace = map_entry(&traces, index);
	struct ina_fast_slot *fast =
		map_entry(&slots, index / settings.traces_per_slot);
	int verdict;

	if (!fast || !lock_within(&fast->slot.lock, SLOT_LOCK_TRIES)) {
		work->visit.hdr.flags |= INA_F_VIA;
		return INA_SWITCH_FORWARD;
	}
	work->visit.op = INA_SLOT_KEEP;
	/* The coarse clock will do, as slots age over many milliseconds. */
	work->visit.now = bpf_ktime_get_coarse_ns();
	verdict = slot_decide(job, &fast->slot, trace, &work->visit, count);
	slot_move(ctx, job, (struct part *)fast->payload, work);
	unlock(&fast->slot.lock);
	return verdict;
}

/*
 * The verdict for a frame that leaves by the device that it came in on. A bond
 * would turn XDP_TX into a redirect to the slave that its hash picks. The frame
 * would then share that device's batch with results, but come without ina_copy.
 */
INA_INLINE int switch_transmit(u32 ifindex)
{
	return bpf_redirect_map(&bond_slaves, ifindex, XDP_TX);
}

/* Addresses the frame to a neighbour, and returns its device or 0. */
INA_INLINE u32 switch_address(struct xdp_md *ctx,
			      const struct ina_fast_job *job, u8 neighbour,
			      struct work *work)
{
	work->hop = *ina_wrap(job->hop, neighbour);
	work->frame.dscp = settings.switch_dscp;
	/*
	 * A hash map may reuse a deleted entry at once, so check its token after
	 * the read.
	 */
	barrier();
	if (job->token != work->visit.hdr.token ||
	    !frame_address(ctx, &work->frame, &work->hop))
		return 0;
	return work->hop.link.ifindex;
}

INA_INLINE int switch_forward(struct xdp_md *ctx,
			      const struct ina_fast_job *job, struct work *work)
{
	const struct ina_hdr *hdr = &work->visit.hdr;
	u32 ifindex, neighbour;
	void *devices;

	if (hdr->token != job->token)
		job = bpf_map_lookup_elem(&jobs, &hdr->token);
	if (!job || !ina_ranks_has(&job->job.members, hdr->reducer))
		return XDP_DROP;
	neighbour = ina_switch_next_hop(&job->job, hdr);
	ifindex = switch_address(ctx, job, neighbour, work);
	if (!ifindex)
		return XDP_DROP;
	if (ifindex == work->frame.link.ifindex)
		return XDP_TX;
	/*
	 * Not bpf_redirect(): a device's batch runs its first frame's program
	 * on all, so every frame in it must come with ina_copy.
	 */
	devices = bpf_map_lookup_elem(&ports, &hdr->token);
	return devices ? bpf_redirect_map(devices, neighbour, XDP_DROP) :
			 XDP_DROP;
}

INA_INLINE int switch_reply(struct xdp_md *ctx, struct work *work)
{
	work->hop = (struct ina_hop){ work->frame.from, work->frame.link };
	work->frame.dscp = settings.switch_dscp;
	return frame_address(ctx, &work->frame, &work->hop) ? XDP_TX : XDP_DROP;
}

INA_INLINE u32 hop_device(const struct ina_fast_job *job, u32 neighbour)
{
	if (neighbour >= job->job.neighbours)
		return ~0U;
	return ina_wrap(job->hop, neighbour)->link.ifindex;
}

INA_INLINE int switch_copy(struct xdp_md *ctx, const struct ina_fast_job *job,
			   struct work *work)
{
	void *devices = bpf_map_lookup_elem(&ports, &job->token);
	u32 side = job->job.toward[work->visit.hdr.reducer];
	u32 ingress = work->frame.link.ifindex;
	u32 *serial = frame_start(ctx) + ETH_ALEN;
	u64 flags = BPF_F_BROADCAST;

	if (!devices || (void *)(serial + 1) > frame_end(ctx))
		return XDP_DROP;
	/* The serial overwrites the source MAC address, which ina_copy sets again. */
	*serial = ++work->copied << 1 | UNADDRESSED;
	if (hop_device(job, side) == ingress &&
	    hop_device(job, side - 1) != ingress &&
	    hop_device(job, side + 1) != ingress)
		flags |= BPF_F_EXCLUDE_INGRESS;
	return bpf_redirect_map(devices, 0, flags);
}

/* Whether the frame is for this endpoint. A bridge's port also sees others' frames. */
INA_INLINE bool switch_addressed(const struct ina_fast_job *job,
				 const struct work *work)
{
	u8 sender = ina_switch_sender(&work->visit.hdr);

	return ip_equal(job->hop[job->job.toward[sender]].link.local.word,
			work->frame.to.ip);
}

INA_INLINE int switch_refuse(struct xdp_md *ctx,
			     const struct ina_switch_job *job,
			     struct work *work,
			     struct ina_switch_counters *count)
{
	if (ina_switch_refuse(job, &work->visit, count) == INA_SWITCH_DROP ||
	    !frame_resize(ctx, &work->frame, sizeof(struct ina_hdr)))
		return INA_SWITCH_DROP;
	work->digest = payload_digest(ctx, work->frame.v4);
	return INA_SWITCH_REPLY;
}

__noinline int switch_decide(struct xdp_md *ctx, struct ina_fast_job *job,
			     struct work *work)
{
	struct ina_switch_counters *count = map_entry(&counters, 0);

	if (!job || !work || !count)
		return INA_SWITCH_DROP;
	if (!work_intact(ctx, work)) {
		count->malformed++;
		return INA_SWITCH_DROP;
	}
	if (!ina_switch_routable(&job->job, &work->visit.hdr))
		return switch_refuse(ctx, &job->job, work, count);
	if (ina_switch_uses_slot(&work->visit.hdr))
		return switch_visit_slot(ctx, &job->job, work, count);
	return ina_switch_transit(&job->job, &work->visit.hdr, count);
}

INA_INLINE int switch_frame(struct xdp_md *ctx, struct work *work)
{
	struct ina_fast_job *job;
	int verdict;

	if (!work_read(ctx, work) || ina_needs_worker(&work->visit.hdr))
		return XDP_PASS;
	count_frame();
	job = bpf_map_lookup_elem(&jobs, &work->visit.hdr.token);
	if (!job || !switch_addressed(job, work))
		return XDP_PASS;
	verdict = switch_decide(ctx, job, work);
	if (verdict == INA_SWITCH_DROP ||
	    !work_write(ctx, work, &work->visit.hdr))
		return XDP_DROP;
	if (verdict == INA_SWITCH_FORWARD)
		return switch_forward(ctx, job, work);
	if (verdict == INA_SWITCH_COPY)
		return switch_copy(ctx, job, work);
	return switch_reply(ctx, work);
}

#endif /* INA_BPF_SWITCH_H */
