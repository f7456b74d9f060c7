// SPDX-License-Identifier: GPL-2.0
/* The jobs that an administrator has made, in each network namespace. */
#include <net/netns/generic.h>

#include "jobs.h"
#include "sock.h"
#include "udp/address.h"

static unsigned int ina_net_id __read_mostly;

struct xarray *ina_jobs(struct net *net)
{
	return net_generic(net, ina_net_id);
}

struct ina_admin_job *ina_jobs_find(struct net *net, u32 id)
{
	lockdep_assert_held(&ina_mutex);
	return xa_load(ina_jobs(net), id);
}

static int __net_init ina_jobs_net_init(struct net *net)
{
	xa_init(ina_jobs(net));
	return 0;
}

/* No flow is left: each holds its namespace and the module. */
static void __net_exit ina_jobs_net_exit(struct net *net)
{
	struct ina_admin_job *admin;
	unsigned long id;

	xa_for_each(ina_jobs(net), id, admin)
		kfree_sensitive(admin);
	xa_destroy(ina_jobs(net));
}

static struct pernet_operations ina_jobs_net_ops = {
	.init = ina_jobs_net_init,
	.exit = ina_jobs_net_exit,
	.id = &ina_net_id,
	.size = sizeof(struct xarray),
};

int __init ina_jobs_init(void)
{
	return register_pernet_subsys(&ina_jobs_net_ops);
}

void ina_jobs_exit(void)
{
	unregister_pernet_subsys(&ina_jobs_net_ops);
}

const char *ina_job_validate(const struct ina_job *job)
{
	if (!job->size || job->size > INA_RANKS_MAX)
		return "a job has 1 to " __stringify(INA_RANKS_MAX) " ranks";
	if (job->root.reserved)
		return "a reserved field of the job is set";
	if (job->dedicated && job->dedicated >= job->size)
		return "a job needs a rank that is not a dedicated reducer";
	if (job->size > 1 && !ina_addr_is_host(&job->root))
		return "the root is not the address of one host";
	if (job->mtu &&
	    !ina_payload_for_mtu(job->mtu, ina_addr_is_v4(&job->root)))
		return "the job's MTU is too small for a fragment";
	return NULL;
}
