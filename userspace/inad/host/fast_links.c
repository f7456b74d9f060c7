// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/transfer/fast_path.h>
#include <inad/inad.h>
#include <inad/log/log.h>
#include <inad/net/netns.h>
#include <inad/xdp/choice.h>
#include <inad/xdp/interface.h>
#include <inad/xdp/monitor.h>
#include <inad/xdp/xdp.h>

#include "fast_links.h"
#include "flow.h"

#define REVIEW_GAP (100 * INA_MS)

static void review(struct ina_timer *unused);

static struct ina_timer review_timer = { .fire = review };

static u32 interface_to(const struct flow *flow, const struct ina_addr *to)
{
	struct route route;

	if (netns_route(own_netns, &flow->local, to, &route) || route.local)
		return 0;
	return route.ifindex;
}

u32 fast_links_vlan(const struct flow *flow)
{
	for (u32 i = 0; i < flow->params.size; i++) {
		u32 index = interface_to(flow, &flow->peer[i]);

		if (interface_is_tagged(index))
			return index;
	}
	return 0;
}

static bool is_automatic(const struct flow *flow)
{
	return config.host.fast_path == FAST_PATH_AUTO &&
	       !flow->wants_fast_path;
}

static void add_link(struct fast_links *links, u32 index)
{
	for (u32 i = 0; i < links->count; i++)
		if (links->index[i] == index)
			return;
	if (index && links->count < ARRAY_SIZE(links->index))
		links->index[links->count++] = index;
}

/* Returns NULL, or why there is no interface to try. */
static const char *find_links(const struct flow *flow, struct fast_links *links)
{
	const struct interface_names *names = &config.host.interfaces;

	for (u32 i = 0; i < flow->params.size; i++)
		add_link(links, interface_to(flow, &flow->peer[i]));
	if (!links->count)
		return "all ranks are on this host, and loopback has no fast path";
	if (!names->count)
		return NULL;
	links->count = 0;
	for (u32 i = 0; i < names->count; i++)
		if (interface_named(names->name[i]))
			add_link(links, interface_named(names->name[i])->index);
	return links->count ? NULL :
			      "none of the interfaces in inad's config exists";
}

static struct xdp_choice choose(const struct flow *flow, u32 index)
{
	if (!interface_at(index))
		interfaces_refresh();
	if (is_automatic(flow) && interface_at(index))
		return interface_choice(interface_at(index));
	return (struct xdp_choice){
		.largest = XDP_ALL_SIZES,
		.reason = config.host.fast_path == FAST_PATH_AUTO ?
				  "the job asks for it" :
				  "inad's config asks for it"
	};
}

static void use_link(struct flow *flow, u32 index, struct xdp_choice choice)
{
	add_link(&flow->links, index);
	if (flow->links.count > 1 && choice.largest >= flow->largest)
		return;
	flow->largest = choice.largest;
	flow->xdp_copies = choice.copies;
	if (choice.largest == XDP_ALL_SIZES)
		set_reason(flow->why_fast_path, "XDP for all messages: %s",
			   choice.reason);
	else
		set_reason(flow->why_fast_path,
			   "XDP for messages of up to %u bytes: %s",
			   choice.largest, choice.reason);
}

bool fast_links_attach(struct flow *flow)
{
	struct fast_links found = {};
	const char *reason;

	/* Do not reattach the XDP that review() detaches for such a flow. */
	if ((flow->dropped || flow->bulk) && is_automatic(flow))
		return false;
	ina_timer_by(&review_timer, ina_now_ns() + REVIEW_GAP);
	reason = find_links(flow, &found);
	set_reason(flow->no_fast_path, "%s", reason ?: "");
	flow->links.count = 0;
	for (u32 i = 0; i < found.count; i++) {
		struct xdp_choice choice = choose(flow, found.index[i]);

		if (!choice.largest) {
			set_reason(flow->no_fast_path,
				   "fast_path = auto uses batched sockets: %s",
				   choice.reason);
			continue;
		}
		reason = interface_serve_host(found.index[i]);
		if (reason)
			set_reason(flow->no_fast_path, "%s", reason);
		else
			use_link(flow, found.index[i], choice);
	}
	if (flow->links.count)
		*flow->no_fast_path = '\0';
	return flow->links.count;
}

/*
 * Decides whether the flow mostly sends large messages. It waits while XDP has
 * unconfirmed frames, since detaching then would fail the owner's test of the fast
 * path.
 */
static void review_message_sizes(struct flow *flow)
{
	u64 bytes = flow->state->count.bytes - flow->reviewed_bytes;
	u64 messages = flow->state->count.messages - flow->reviewed_messages;
	bool was_bulk = flow->bulk;

	if (!bytes || flow->state->fast.unconfirmed_at)
		return;
	flow->reviewed_bytes += bytes;
	flow->reviewed_messages += messages;
	flow->bulk = bytes > (messages + 1) * flow->largest;
	if (was_bulk && !flow->bulk)
		fast_links_attach(flow);
}

/* A flow of large messages gets XDP detached at once, unless another just used it. */
static void note_use(const struct flow *flow, struct interface *interface)
{
	if (flow->bulk && ina_now_ns() - interface->used_at > REVIEW_GAP / 2)
		interface->used_at = 0;
	else if (!flow->bulk && !(flow->dropped && is_automatic(flow)))
		interface->used_at = ina_now_ns();
}

/*
 * The application can write the flags that are read here, so they must not affect
 * other flows.
 */
void fast_links_review(struct flow *flow)
{
	u32 flags = flow->state ? ina_fast_flags(flow->state) : 0;
	bool proven = flow->state && flow->state->fast.state == INA_FAST_PROVEN;
	const char *dropped = ina_fast_why_dropped(flags);

	/* Keep the first cause, since detached XDP sees no frames in any case. */
	if (dropped && !flow->dropped) {
		flow->dropped = dropped;
		flow->loss = flags & INA_INFO_XDP_UNSEEN ? LOSS_UNSEEN :
							   LOSS_SENT;
		log_job("flow %u has dropped its fast path: %s", flow->id,
			dropped);
	} else if (proven && flow->dropped) {
		flow->dropped = NULL;
		log_job("flow %u has its fast path again", flow->id);
	}
	for (u32 i = 0; i < flow->links.count; i++) {
		struct interface *each = interface_at(flow->links.index[i]);

		if (each)
			note_use(flow, each);
		if (flow->dropped || proven)
			interface_note_loss(flow->links.index[i],
					    proven ? LOSS_NONE : flow->loss, 0);
	}
}

static void review(struct ina_timer *unused)
{
	bool again = xdp_awaits_flows();
	struct flow *flow;

	LIST_FOREACH(flow, &flows, link) {
		if (flow->state && flow->xdp_copies)
			review_message_sizes(flow);
		if (flow->memory)
			fast_links_review(flow);
	}
	if (config.host.fast_path == FAST_PATH_AUTO && !again)
		again = interfaces_release_host();
	LIST_FOREACH(flow, &flows, link)
		again |= !!flow->memory;
	if (again)
		ina_timer_by(&review_timer, ina_now_ns() + REVIEW_GAP);
}

void fast_links_start(void)
{
	ina_timer_by(&review_timer, ina_now_ns() + REVIEW_GAP);
}
