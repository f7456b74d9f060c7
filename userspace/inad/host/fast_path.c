// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include <inad/inad.h>
#include <inad/log/log.h>
#include <inad/net/netns.h>
#include <inad/xdp/xdp.h>
#include <util/affinity.h>
#include <util/must.h>
#include <xdp/maps.h>

#include "fast_links.h"
#include "fast_path.h"
#include "flow.h"

/*
 * A flow's memory. It counts against its user until the kernel frees it, which can
 * be long after the flow ends.
 */
struct memory {
	LIST_ENTRY(memory) link;
	u32 id, uid;
	bool released;
};

static LIST_HEAD(, memory) memories;

void fast_path_start(void)
{
	struct ina_addr key, *last = NULL;

	fast_links_start();
	while (xdp.fast_path &&
	       !bpf_map_get_next_key(xdp.memories, last, &key)) {
		xdp_discard(xdp.memories, &key, sizeof(key),
			    ina_now_ns() + JOIN_LEASE);
		last = &key;
	}
}

/* Without CAP_SYS_ADMIN inad cannot tell, and assumes that the memory is gone. */
static bool memory_exists(u32 id)
{
	int fd = bpf_map_get_fd_by_id(id);

	if (fd >= 0)
		close(fd);
	return fd != -ENOENT && fd != -EPERM;
}

static u64 bytes_held_by(u32 uid)
{
	struct memory *memory, *next;
	u64 bytes = 0;

	list_for_each_entry_safe(memory, next, &memories) {
		if (memory->released && !memory_exists(memory->id)) {
			LIST_REMOVE(memory, link);
			free(memory);
		} else if (memory->uid == uid) {
			bytes += sizeof(struct ina_memory);
		}
	}
	return bytes;
}

/* NULL if @fd is negative. */
static const struct ina_flow *map_state(int fd)
{
	void *state = mmap(NULL, sizeof(struct ina_flow), PROT_READ, MAP_SHARED,
			   fd, 0);

	_Static_assert(!offsetof(struct ina_memory, flow), "it comes first");
	return state == MAP_FAILED ? NULL : state;
}

/* @fd is that of the memory @id, or negative if it cannot be had. */
static void charge(struct flow *flow, u32 id, int fd)
{
	struct memory *memory;

	LIST_FOREACH(memory, &memories, link)
		if (memory->id == id)
			break;
	if (!memory) {
		memory = must_alloc(1, sizeof(*memory));
		LIST_INSERT_HEAD(&memories, memory, link);
	}
	memory->id = id;
	memory->uid = flow->uid;
	memory->released = false;
	flow->memory = memory;
	flow->state = map_state(fd);
	xdp_keep(xdp.memories, &flow->local, sizeof(flow->local));
}

static int write_entry(const struct flow *flow)
{
	struct ina_fast_flow entry = {
		.token = flow->params.token,
		.priority_max = tenancy_in_force(&flow->tenancy).priority_max,
		.payload = flow->params.payload,
		.vlan = fast_links_vlan(flow),
		.largest = flow->largest,
		.dscp = flow->dscp,
	};

	memcpy(entry.endpoint, flow->routes.endpoint, sizeof(entry.endpoint));
	memcpy(entry.peer, flow->peer, flow->params.size * sizeof(*entry.peer));
	return bpf_map_update_elem(xdp.flows, &flow->local, &entry, BPF_ANY);
}

static const char *why_unfit(const struct flow *flow)
{
	if (!xdp.fast_path)
		return xdp.no_fast_path;
	if (flow->netns != own_netns)
		return "the rank is not in inad's network namespace; use the host's, or run inad in the rank's";
	if (flow->layout != INA_FLOW_LAYOUT)
		return "inad and the flow's owner are of different versions; upgrade the older";
	return NULL;
}

static int decline(struct flow *flow, const char *reason)
{
	if (reason)
		set_reason(flow->no_fast_path, "%s", reason);
	if (xdp.fast_path && (config.host.fast_path != FAST_PATH_AUTO ||
			      flow->wants_fast_path || flow->links.count))
		log_job("flow %u has no fast path: %s", flow->id,
			flow->no_fast_path);
	return -1;
}

/*
 * Sets the NUMA node by memory policy. BPF_F_NUMA_NODE cannot be used, because an
 * inner map must have the same flags as its template.
 */
static int create_map(u32 node)
{
	LIBBPF_OPTS(bpf_map_create_opts, options,
		    .map_flags = INA_MEMORY_FLAGS);
	struct ina_affinity affinity = {
		.node = node <= INA_NUMA_NODES_MAX ? node : 0,
	};
	struct ina_memory_policy policy;
	int fd;

	ina_affinity_enter(&affinity, &policy);
	fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "ina_memory", sizeof(u32),
			    sizeof(struct ina_memory), 1, &options);
	ina_affinity_leave(&policy);
	return fd;
}

static int make_memory(struct flow *flow)
{
	int fd = create_map(flow->node);
	int error;

	if (fd < 0)
		return fd;
	/*
	 * Remove an earlier flow's entry, so that its packets cannot use the new
	 * memory.
	 */
	bpf_map_delete_elem(xdp.flows, &flow->local);
	error = bpf_map_update_elem(xdp.memories, &flow->local, &fd, BPF_ANY);
	if (!error) {
		charge(flow, xdp_memory_id(fd), fd);
		error = write_entry(flow);
	}
	if (!error)
		return fd;
	fast_path_release(flow);
	close(fd);
	return error;
}

int fast_path_grant(struct flow *flow)
{
	const char *reason = why_unfit(flow);
	u64 limit = (u64)config.host.user_memory_mib << 20;
	int fd;

	if (reason || !fast_links_attach(flow))
		return decline(flow, reason);
	if (bytes_held_by(flow->uid) + sizeof(struct ina_memory) > limit) {
		set_reason(
			flow->no_fast_path,
			"uid %u would hold more than %u MiB, inad's limit user_memory_mib",
			flow->uid, config.host.user_memory_mib);
		return decline(flow, NULL);
	}
	fd = make_memory(flow);
	if (fd >= 0)
		return fd;
	set_reason(flow->no_fast_path, "inad cannot make its memory: %s",
		   fd == -E2BIG ? "the host has too many flows" :
				  strerror(-fd));
	return decline(flow, NULL);
}

/*
 * Whether XDP has this flow's memory. After an upgrade that recreated the map
 * "flows", there is no entry there to compare the token with.
 */
static bool knows_memory(const struct flow *flow, int memory, u32 *id)
{
	struct ina_fast_flow entry;

	if (!bpf_map_lookup_elem(xdp.flows, &flow->local, &entry) &&
	    entry.token != flow->params.token)
		return false;
	return !bpf_map_lookup_elem(xdp.memories, &flow->local, id) &&
	       (memory < 0 || xdp_memory_id(memory) == *id);
}

void fast_path_adopt(struct flow *flow, int memory)
{
	const char *reason = why_unfit(flow);
	int fd;
	u32 id;

	if (reason || !knows_memory(flow, memory, &id)) {
		decline(flow,
			reason ?:
				 "inad does not know the running flow's memory");
		return;
	}
	fd = memory < 0 ? bpf_map_get_fd_by_id(id) : dup(memory);
	charge(flow, id, fd);
	if (fd >= 0)
		close(fd);
	fast_path_update(flow);
}

void fast_path_update(struct flow *flow)
{
	if (!flow->memory)
		return;
	fast_links_attach(flow);
	write_entry(flow);
}

void fast_path_release(struct flow *flow)
{
	if (!flow->memory)
		return;
	fast_links_review(flow);
	if (flow->state)
		munmap((void *)flow->state, sizeof(*flow->state));
	flow->state = NULL;
	bpf_map_delete_elem(xdp.flows, &flow->local);
	xdp_discard(xdp.memories, &flow->local, sizeof(flow->local), 0);
	flow->memory->released = true;
	flow->memory = NULL;
}
