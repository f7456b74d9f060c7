// SPDX-License-Identifier: GPL-2.0
/* flow-get and flow-set. */
#include "attributes.h"
#include "flow/lock.h"
#include "flow/output.h"
#include "flow/owner.h"
#include "flow/pages.h"
#include "flow/state.h"
#include "genl.h"
#include "request.h"
#include "settings.h"
#include "sock.h"
#include "spec.h"
#include "tenancy.h"

static const struct ina_settings_types ina_flow_types = {
	.endpoints = INA_A_FLOW_ENDPOINTS,
	.route = INA_A_FLOW_ROUTE,
	.capacities = INA_A_FLOW_CAPACITIES,
	.by_reducer = INA_A_FLOW_BY_REDUCER,
	.origin = INA_A_FLOW_ORIGIN,
	.reducers = INA_A_FLOW_REDUCERS,
	.back = INA_A_FLOW_BACK,
	.tunable = INA_A_FLOW_TUNABLE,
};

/*
 * Whether @request may see the flow. It is hidden before its flow-del-ntf is
 * sent, so no reply about it follows that.
 */
static bool ina_flow_shown(const struct ina_sock *isk,
			   const struct sk_buff *request)
{
	return net_eq(ina_net(isk), sock_net(request->sk)) &&
	       !READ_ONCE(isk->ended) && ina_netlink_shows(request, isk->uid);
}

static struct ina_sock *ina_flow_find(struct sk_buff *request,
				      struct genl_info *info)
{
	struct nlattr *id = info->attrs[INA_A_FLOW_ID];
	struct ina_sock *isk;

	lockdep_assert_held(&ina_mutex);
	if (GENL_REQ_ATTR_CHECK(info, INA_A_FLOW_ID))
		return ERR_PTR(-EINVAL);
	isk = xa_load(&ina_flows, nla_get_u32(id));
	if (isk && ina_flow_shown(isk, request))
		return isk;
	NL_SET_ERR_MSG_ATTR(info->extack, id, "no such flow");
	return ERR_PTR(-ENOENT);
}

static bool ina_flow_put_identity(struct sk_buff *skb, struct ina_sock *isk)
{
	return nla_put_u32(skb, INA_A_FLOW_ID, isk->id) ||
	       nla_put_u32(skb, INA_A_FLOW_JOB, isk->host->hs.id) ||
	       nla_put_u32(skb, INA_A_FLOW_RANK, isk->host->hs.rank) ||
	       nla_put_u32(skb, INA_A_FLOW_SIZE, isk->job.size) ||
	       nla_put_u32(skb, INA_A_FLOW_UID,
			   from_kuid_munged(current_user_ns(), isk->uid)) ||
	       nla_put_u32(skb, INA_A_FLOW_PID, pid_vnr(isk->pid)) ||
	       nla_put_u32(skb, INA_A_FLOW_LAYOUT, INA_FLOW_LAYOUT) ||
	       nla_put_u32(skb, INA_A_FLOW_NUMA_NODE, isk->numa_node) ||
	       (isk->wants_fast_path &&
		nla_put_flag(skb, INA_A_FLOW_WANTS_FAST_PATH)) ||
	       (isk->ifindex &&
		nla_put_u32(skb, INA_A_FLOW_IFINDEX, isk->ifindex));
}

static bool ina_flow_put_reducers(struct sk_buff *skb, struct ina_sock *isk)
{
	const struct ina_memory *memory = isk->host->memory;

	return memory && !ina_is_dedicated(&memory->flow, isk->host->hs.rank) &&
	       nla_put(skb, INA_A_FLOW_REDUCERS, INA_COLUMNS_MAX,
		       memory->flow.params.reducer);
}

static bool ina_flow_put_groups(struct sk_buff *skb, struct ina_sock *isk)
{
	const struct ina_labels *labels =
		&isk->host->labels[isk->host->hs.rank];

	return (labels->of[0] &&
		nla_put(skb, INA_A_FLOW_LABELS, sizeof(*labels), labels)) ||
	       (isk->has_groups && nla_put(skb, INA_A_FLOW_GROUPS,
					   sizeof(isk->groups), &isk->groups));
}

static bool ina_flow_put_spread(struct sk_buff *skb, struct ina_sock *isk)
{
	struct ina_spread_info spread;

	ina_host_spread_info(isk->host, &spread);
	return nla_put(skb, INA_A_FLOW_SPREAD, sizeof(spread), &spread);
}

static bool ina_flow_put_state(struct sk_buff *skb, struct ina_sock *isk)
{
	struct ina_info info;

	ina_owner_info(isk, &info);
	return nla_put_u32(skb, INA_A_FLOW_STATE, info.state) ||
	       nla_put(skb, INA_A_FLOW_INFO, sizeof(info), &info) ||
	       (ina_owner_waiting(isk) &&
		nla_put_flag(skb, INA_A_FLOW_WAITING)) ||
	       (isk->pages.pinned && nla_put_flag(skb, INA_A_FLOW_FAST_PATH)) ||
	       (*isk->no_fast_path &&
		nla_put_string(skb, INA_A_FLOW_NO_FAST_PATH,
			       isk->no_fast_path)) ||
	       (*isk->no_switch &&
		nla_put_string(skb, INA_A_FLOW_NO_SWITCH, isk->no_switch)) ||
	       ina_flow_put_reducers(skb, isk) ||
	       ina_flow_put_groups(skb, isk) || ina_flow_put_spread(skb, isk) ||
	       ina_tenancy_put(skb, INA_A_FLOW_TENANCY, &isk->tenancy) ||
	       ina_settings_put(skb, &ina_flow_types, &isk->routes, ~0UL,
				isk->host->tune);
}

static bool ina_flow_put_secrets(struct sk_buff *skb, struct ina_sock *isk)
{
	const struct ina_handshake *hs = &isk->host->hs;

	if (!isk->announced)
		return false;
	return nla_put(skb, INA_A_FLOW_TERMS, sizeof(hs->params),
		       &hs->params) ||
	       nla_put(skb, INA_A_FLOW_LOCAL, sizeof(isk->local),
		       &isk->local) ||
	       nla_put(skb, INA_A_FLOW_PEERS, isk->job.size * sizeof(*hs->peer),
		       hs->peer);
}

static int ina_flow_put(struct sk_buff *skb, struct ina_sock *isk,
			const struct sk_buff *request, u32 seq, int flags)
{
	void *header = ina_genl_put(skb, NETLINK_CB(request).portid, seq, flags,
				    INA_CMD_FLOW_GET);
	bool admin = ina_netlink_admin(request), full;

	if (!header)
		return -EMSGSIZE;
	spin_lock_bh(&isk->lock);
	full = ina_flow_put_identity(skb, isk) ||
	       ina_flow_put_state(skb, isk) ||
	       (admin && ina_flow_put_secrets(skb, isk));
	spin_unlock_bh(&isk->lock);
	if (full) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

int ina_nl_flow_get_doit(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *skb = genlmsg_new(INA_FLOW_MESSAGE_BYTES, GFP_KERNEL);
	struct ina_sock *isk;
	int err;

	if (!skb)
		return -ENOMEM;
	mutex_lock(&ina_mutex);
	isk = ina_flow_find(request, info);
	err = PTR_ERR_OR_ZERO(isk) ?:
		      ina_flow_put(skb, isk, request, info->snd_seq, 0);
	mutex_unlock(&ina_mutex);
	if (!err)
		return genlmsg_reply(skb, info);
	nlmsg_free(skb);
	return err;
}

int ina_nl_flow_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct ina_sock *isk;
	unsigned long id;
	int err = 0;

	mutex_lock(&ina_mutex);
	xa_for_each_start(&ina_flows, id, isk, cb->args[0]) {
		if (ina_flow_shown(isk, cb->skb))
			err = ina_flow_put(skb, isk, cb->skb,
					   cb->nlh->nlmsg_seq, NLM_F_MULTI);
		if (err)
			break;
		cb->args[0] = id + 1;
	}
	mutex_unlock(&ina_mutex);
	return skb->len ?: err;
}

static int ina_flow_parse_groups(struct ina_settings *settings,
				 struct genl_info *info)
{
	struct nlattr *labels = info->attrs[INA_A_FLOW_LABELS];
	struct nlattr *groups = info->attrs[INA_A_FLOW_GROUPS];

	if (groups && !settings->routes.given)
		return ina_nl_refuse(info, groups, "groups needs endpoints");
	settings->groups = groups ? nla_data(groups) : NULL;
	settings->labels = labels ? nla_data(labels) : NULL;
	for (u32 i = 1; labels && i < INA_GROUP_LEVELS; i++)
		if (settings->labels->of[i] && !settings->labels->of[i - 1])
			return ina_nl_refuse(
				info, labels,
				"a label follows the 0 that ends the list");
	return 0;
}

static int ina_flow_check_groups(struct ina_sock *isk,
				 const struct ina_layout *groups,
				 struct genl_info *info)
{
	const struct ina_params *params = &isk->host->hs.params;
	struct nlattr *attr = info->attrs[INA_A_FLOW_GROUPS];

	if (!groups)
		return 0;
	if (!isk->host->hs.agreed)
		return ina_nl_refuse(
			info, attr,
			"groups can be given only once the ranks have agreed");
	if (!ina_layout_valid(groups, params->size - params->dedicated))
		return ina_nl_refuse(
			info, attr,
			"groups does not give each rank that sends a position of its own");
	return 0;
}

/* Under ina_owner_lock(). Leaves in @offer the pages that are not needed. */
static int ina_flow_change(struct ina_sock *isk, struct genl_info *info,
			   const struct ina_settings *settings,
			   struct ina_pages *offer)
{
	struct nlattr *no_fast_path = info->attrs[INA_A_FLOW_NO_FAST_PATH];
	struct nlattr *no_switch = info->attrs[INA_A_FLOW_NO_SWITCH];
	bool waiting = ina_owner_waiting(isk);
	int err = ina_settings_check(settings, &isk->host->tune, isk->job.size,
				     info);

	err = err ?: ina_flow_check_groups(isk, settings->groups, info);
	if (err)
		return err;
	/* Since the pages were pinned, another flow may have got this id. */
	if (offer->memory && (!waiting || offer->count != isk->pages.count)) {
		NL_SET_ERR_MSG_ATTR(info->extack,
				    info->attrs[INA_A_FLOW_MEMORY],
				    "the flow is not waiting for memory");
		return -EBUSY;
	}
	if (offer->memory) {
		swap(isk->pages, *offer);
		*isk->no_fast_path = '\0';
	}
	ina_owner_apply(isk, settings);
	if (no_fast_path)
		nla_strscpy(isk->no_fast_path, no_fast_path, INA_REASON_BYTES);
	if (no_switch)
		nla_strscpy(isk->no_switch, no_switch, INA_REASON_BYTES);
	if (waiting)
		ina_owner_start(isk, "inad gave none");
	return 0;
}

/* Pinning can wait for a disk or another process, so it holds no lock. */
static int ina_flow_pin(struct sk_buff *request, struct genl_info *info,
			struct ina_pages *offer)
{
	struct nlattr *memory = info->attrs[INA_A_FLOW_MEMORY];
	struct ina_sock *isk;
	u32 ring_bytes;

	if (!memory)
		return 0;
	mutex_lock(&ina_mutex);
	isk = ina_flow_find(request, info);
	ring_bytes = IS_ERR(isk) ? 0 : isk->tune.ring_bytes;
	mutex_unlock(&ina_mutex);
	return PTR_ERR_OR_ZERO(isk) ?:
		       ina_pages_pin(offer, nla_get_u64(memory), ring_bytes,
				     info->extack);
}

static int ina_flow_set(struct sk_buff *request, struct genl_info *info,
			const struct ina_settings *settings,
			struct ina_pages *offer)
{
	struct ina_sock *isk = ina_flow_find(request, info);
	int err;

	if (IS_ERR(isk))
		return PTR_ERR(isk);
	ina_owner_lock(isk);
	err = ina_flow_change(isk, info, settings, offer);
	ina_owner_run_unlock(isk);
	return err;
}

int ina_nl_flow_set_doit(struct sk_buff *request, struct genl_info *info)
{
	struct ina_settings settings;
	struct ina_pages offer = {};
	int err;

	/* Whoever gives a flow its memory can read and change its data. */
	if (info->attrs[INA_A_FLOW_MEMORY] &&
	    !netlink_capable(request, CAP_BPF) &&
	    !netlink_capable(request, CAP_SYS_ADMIN)) {
		NL_SET_ERR_MSG_ATTR(info->extack,
				    info->attrs[INA_A_FLOW_MEMORY],
				    "giving memory needs CAP_BPF");
		return -EPERM;
	}
	err = ina_settings_parse(&settings, &ina_flow_types, info) ?:
		      ina_flow_parse_groups(&settings, info);
	if (err)
		return err;
	err = ina_flow_pin(request, info, &offer);
	if (!err) {
		mutex_lock(&ina_mutex);
		err = ina_flow_set(request, info, &settings, &offer);
		mutex_unlock(&ina_mutex);
	}
	ina_pages_free(&offer);
	return err;
}
