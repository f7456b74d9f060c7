// SPDX-License-Identifier: GPL-2.0
/* job-new, job-get, job-set and job-del. */
#include "attributes.h"
#include "flow/lock.h"
#include "flow/output.h"
#include "flow/owner.h"
#include "flow/state.h"
#include "genl.h"
#include "jobs.h"
#include "request.h"
#include "settings.h"
#include "sock.h"
#include "spec.h"
#include "tenancy.h"

static const struct ina_settings_types ina_job_types = {
	.endpoints = INA_A_JOB_ENDPOINTS,
	.route = INA_A_JOB_ROUTE,
	.capacities = INA_A_JOB_CAPACITIES,
	.by_reducer = INA_A_JOB_BY_REDUCER,
	.origin = INA_A_JOB_ORIGIN,
	.reducers = INA_A_JOB_REDUCERS,
	.tunable = INA_A_JOB_TUNABLE,
};

static u32 ina_job_id(const struct genl_info *info)
{
	return nla_get_u32(info->attrs[INA_A_JOB_ID]);
}

static int ina_job_missing(struct genl_info *info)
{
	NL_SET_ERR_MSG_ATTR(info->extack, info->attrs[INA_A_JOB_ID],
			    "no such job");
	return -ENOENT;
}

static int ina_job_parse(struct ina_admin_job *admin, struct genl_info *info)
{
	struct nlattr **attrs = info->attrs;
	struct ina_job *job = &admin->job;
	const char *problem;

	admin->uid =
		make_kuid(current_user_ns(), nla_get_u32(attrs[INA_A_JOB_UID]));
	job->size = nla_get_u32(attrs[INA_A_JOB_SIZE]);
	nla_memcpy(job->key, attrs[INA_A_JOB_KEY], sizeof(job->key));
	nla_memcpy(&job->root, attrs[INA_A_JOB_ROOT], sizeof(job->root));
	if (attrs[INA_A_JOB_MTU])
		job->mtu = nla_get_u32(attrs[INA_A_JOB_MTU]);
	if (attrs[INA_A_JOB_DEDICATED])
		job->dedicated = nla_get_u32(attrs[INA_A_JOB_DEDICATED]);
	ina_tenancy_change(&admin->tenancy, attrs[INA_A_JOB_TENANCY]);
	problem = uid_valid(admin->uid) ? ina_job_validate(job) :
					  "no such user";
	if (!problem)
		return 0;
	/* NL_SET_ERR_MSG() takes only a literal. */
	info->extack->_msg = problem;
	return -EINVAL;
}

static int ina_job_insert(struct ina_admin_job *admin, struct genl_info *info)
{
	struct net *net = genl_info_net(info);
	int err;

	mutex_lock(&ina_mutex);
	err = xa_insert(ina_jobs(net), ina_job_id(info), admin, GFP_KERNEL);
	if (!err)
		ina_netlink_notify(net, INA_CMD_JOB_NEW_NTF, ina_job_id(info),
				   NULL);
	mutex_unlock(&ina_mutex);
	if (err != -EBUSY)
		return err;
	NL_SET_ERR_MSG_ATTR(info->extack, info->attrs[INA_A_JOB_ID],
			    "a job with this number exists; delete it first");
	return -EEXIST;
}

int ina_nl_job_new_doit(struct sk_buff *request, struct genl_info *info)
{
	struct ina_admin_job *admin;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, INA_A_JOB_ID) ||
	    GENL_REQ_ATTR_CHECK(info, INA_A_JOB_SIZE) ||
	    GENL_REQ_ATTR_CHECK(info, INA_A_JOB_KEY) ||
	    GENL_REQ_ATTR_CHECK(info, INA_A_JOB_ROOT) ||
	    GENL_REQ_ATTR_CHECK(info, INA_A_JOB_UID)) {
		GENL_SET_ERR_MSG(info,
				 "a job needs id, size, key, root and uid");
		return -EINVAL;
	}
	admin = kzalloc(sizeof(*admin), GFP_KERNEL_ACCOUNT);
	if (!admin)
		return -ENOMEM;
	err = ina_job_parse(admin, info) ?: ina_job_insert(admin, info);
	if (err)
		kfree_sensitive(admin);
	return err;
}

int ina_nl_job_del_doit(struct sk_buff *request, struct genl_info *info)
{
	struct net *net = genl_info_net(info);
	struct ina_admin_job *admin;

	if (GENL_REQ_ATTR_CHECK(info, INA_A_JOB_ID))
		return -EINVAL;
	mutex_lock(&ina_mutex);
	admin = xa_erase(ina_jobs(net), ina_job_id(info));
	if (admin)
		ina_netlink_notify(net, INA_CMD_JOB_DEL_NTF, ina_job_id(info),
				   NULL);
	mutex_unlock(&ina_mutex);
	if (!admin)
		return ina_job_missing(info);
	kfree_sensitive(admin);
	return 0;
}

static int ina_job_put(struct sk_buff *skb, u32 id,
		       const struct ina_admin_job *admin, u32 portid, u32 seq,
		       int flags)
{
	const struct ina_settings *settings = &admin->settings;
	const struct ina_job *job = &admin->job;
	void *header;

	header = ina_genl_put(skb, portid, seq, flags, INA_CMD_JOB_GET);
	if (!header)
		return -EMSGSIZE;
	if (nla_put_u32(skb, INA_A_JOB_ID, id) ||
	    nla_put_u32(skb, INA_A_JOB_SIZE, job->size) ||
	    nla_put(skb, INA_A_JOB_ROOT, sizeof(job->root), &job->root) ||
	    nla_put_u32(skb, INA_A_JOB_UID,
			from_kuid_munged(current_user_ns(), admin->uid)) ||
	    nla_put_u32(skb, INA_A_JOB_MTU, job->mtu) ||
	    nla_put_u32(skb, INA_A_JOB_DEDICATED, job->dedicated) ||
	    (settings->reducers.given &&
	     nla_put(skb, INA_A_JOB_REDUCERS, INA_COLUMNS_MAX,
		     settings->reducers.of)) ||
	    ina_tenancy_put(skb, INA_A_JOB_TENANCY, &admin->tenancy) ||
	    ina_settings_put(skb, &ina_job_types, &settings->routes,
			     settings->tuned, settings->tune)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

int ina_nl_job_get_doit(struct sk_buff *request, struct genl_info *info)
{
	struct ina_admin_job *admin;
	struct sk_buff *skb;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, INA_A_JOB_ID))
		return -EINVAL;
	skb = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!skb)
		return -ENOMEM;
	mutex_lock(&ina_mutex);
	admin = ina_jobs_find(genl_info_net(info), ina_job_id(info));
	if (admin && ina_netlink_shows(request, admin->uid))
		err = ina_job_put(skb, ina_job_id(info), admin,
				  info->snd_portid, info->snd_seq, 0);
	else
		err = ina_job_missing(info);
	mutex_unlock(&ina_mutex);
	if (!err)
		return genlmsg_reply(skb, info);
	nlmsg_free(skb);
	return err;
}

int ina_nl_job_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct xarray *jobs = ina_jobs(sock_net(cb->skb->sk));
	struct ina_admin_job *admin;
	unsigned long id;
	int err = 0;

	mutex_lock(&ina_mutex);
	xa_for_each_start(jobs, id, admin, cb->args[0]) {
		if (ina_netlink_shows(cb->skb, admin->uid))
			err = ina_job_put(skb, id, admin,
					  NETLINK_CB(cb->skb).portid,
					  cb->nlh->nlmsg_seq, NLM_F_MULTI);
		if (err)
			break;
		cb->args[0] = id + 1;
	}
	mutex_unlock(&ina_mutex);
	return skb->len ?: err;
}

/* Whose flows a job-set is for; INVALID_UID stands for everyone's. */
static int ina_job_user(struct genl_info *info,
			const struct ina_admin_job *admin, kuid_t *uid)
{
	struct nlattr *given = info->attrs[INA_A_JOB_UID];

	*uid = INVALID_UID;
	if (given)
		*uid = make_kuid(current_user_ns(), nla_get_u32(given));
	else if (!info->attrs[INA_A_JOB_TENANCY])
		return 0;
	else if (admin)
		*uid = admin->uid;
	if (uid_valid(*uid))
		return 0;
	if (given)
		NL_SET_ERR_MSG_ATTR(info->extack, given, "no such user");
	else
		GENL_SET_ERR_MSG(info,
				 "tenancy needs the uid of the job's user");
	return -EINVAL;
}

static bool ina_job_has_flow(struct genl_info *info, kuid_t uid,
			     const struct ina_sock *isk)
{
	return net_eq(ina_net(isk), genl_info_net(info)) &&
	       isk->host->hs.id == ina_job_id(info) &&
	       (!uid_valid(uid) || uid_eq(uid, isk->uid));
}

/* A flow's tunables change only under ina_mutex, so this check will hold. */
static int ina_job_check(struct genl_info *info, kuid_t uid,
			 const struct ina_admin_job *admin,
			 const struct ina_settings *settings)
{
	struct ina_tunables tune = ina_defaults;
	struct ina_sock *isk;
	bool found = admin;
	unsigned long id;
	int err = 0;

	if (admin) {
		ina_settings_tune(&admin->settings, &tune);
		err = ina_settings_check(settings, &tune, admin->job.size,
					 info);
	}
	xa_for_each(&ina_flows, id, isk) {
		if (err || !ina_job_has_flow(info, uid, isk))
			continue;
		found = true;
		err = ina_settings_check(settings, &isk->host->tune,
					 isk->job.size, info);
	}
	return found ? err : ina_job_missing(info);
}

static void ina_job_change(struct genl_info *info, kuid_t uid,
			   struct ina_admin_job *admin,
			   const struct ina_settings *settings)
{
	const struct nlattr *tenancy = info->attrs[INA_A_JOB_TENANCY];
	struct ina_sock *isk;
	unsigned long id;

	if (admin) {
		if (settings->routes.given)
			admin->settings.routes = settings->routes;
		if (settings->reducers.given)
			admin->settings.reducers = settings->reducers;
		admin->settings.tuned |= settings->tuned;
		ina_settings_tune(settings, &admin->settings.tune);
		ina_tenancy_change(&admin->tenancy, tenancy);
	}
	xa_for_each(&ina_flows, id, isk) {
		if (!ina_job_has_flow(info, uid, isk))
			continue;
		ina_owner_lock(isk);
		ina_owner_apply(isk, settings);
		ina_tenancy_change(&isk->tenancy, tenancy);
		if (ina_owner_running(isk) && isk->host->memory)
			ina_owner_cap_priority(isk, INA_MESSAGES_MAX);
		ina_owner_run_unlock(isk);
	}
	ina_netlink_notify(genl_info_net(info), INA_CMD_JOB_NEW_NTF,
			   ina_job_id(info), NULL);
}

int ina_nl_job_set_doit(struct sk_buff *request, struct genl_info *info)
{
	struct ina_settings settings;
	struct ina_admin_job *admin;
	kuid_t uid;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, INA_A_JOB_ID))
		return -EINVAL;
	err = ina_settings_parse(&settings, &ina_job_types, info);
	if (err)
		return err;
	mutex_lock(&ina_mutex);
	admin = ina_jobs_find(genl_info_net(info), ina_job_id(info));
	err = ina_job_user(info, admin, &uid);
	if (admin && uid_valid(uid) && !uid_eq(uid, admin->uid))
		admin = NULL;
	err = err ?: ina_job_check(info, uid, admin, &settings);
	if (!err)
		ina_job_change(info, uid, admin, &settings);
	mutex_unlock(&ina_mutex);
	return err;
}
