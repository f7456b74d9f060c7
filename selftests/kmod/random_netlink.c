// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/mman.h>

#include <core/handshake/handshake.h>

#include "random.h"

#define TUNABLE_NAME(name, value, least, most, text) #name,
static const char *const tunables[] = { INA_TUNABLES(TUNABLE_NAME) "none" };

/* The types that flow-set and job-set give to what they have in common. */
struct types {
	u16 endpoints, route, capacities, by_reducer, reducers, tunable;
};

static const struct types of_flow = {
	INA_A_FLOW_ENDPOINTS,  INA_A_FLOW_ROUTE,    INA_A_FLOW_CAPACITIES,
	INA_A_FLOW_BY_REDUCER, INA_A_FLOW_REDUCERS, INA_A_FLOW_TUNABLE,
};

static const struct types of_job = {
	INA_A_JOB_ENDPOINTS,  INA_A_JOB_ROUTE,	  INA_A_JOB_CAPACITIES,
	INA_A_JOB_BY_REDUCER, INA_A_JOB_REDUCERS, INA_A_JOB_TUNABLE,
};

static void put(struct caller *caller, u16 type, void *data, size_t size)
{
	random_damage(caller, data, size);
	mnl_attr_put(caller->genl.request, type, size, data);
}

static void put_table(struct caller *caller, u16 type, u32 below)
{
	u8 table[INA_COLUMNS_MAX];

	for (u32 i = 0; i < sizeof(table); i++)
		table[i] = pick(caller, below);
	put(caller, type, table, sizeof(table));
}

static void put_labels(struct caller *caller)
{
	struct ina_labels labels = {};

	for (u32 i = pick(caller, INA_GROUP_LEVELS + 1); i--;)
		labels.of[i] = 1 + pick(caller, 2);
	put(caller, INA_A_FLOW_LABELS, &labels, sizeof(labels));
}

/* Valid if it is for as many ranks as the flow has. */
static void put_groups(struct caller *caller)
{
	u32 ranks = 1 + pick(caller, RANDOM_RANKS), turn = pick(caller, ranks);
	struct ina_layout groups = {};

	for (u32 rank = 0; rank < ranks; rank++)
		groups.position[rank] = (rank + turn) % ranks;
	random_fill(caller, groups.shared, sizeof(groups.shared));
	put(caller, INA_A_FLOW_GROUPS, &groups, sizeof(groups));
}

/* The roots' ports among them, so that flows get each other's packets. */
static void put_routes(struct caller *caller, const struct types *types)
{
	struct ina_addr endpoint[INA_ENDPOINTS_MAX + 1];
	u32 capacity[INA_ENDPOINTS_MAX + 1];
	u32 count = pick(caller, rarely(caller) ? INA_ENDPOINTS_MAX + 2 : 3);

	for (u32 i = 0; i < count; i++) {
		endpoint[i] = address(pick(caller, 2) ? "::1" : "127.0.0.1",
				      ROOT_PORT + 1 + pick(caller, 5));
		capacity[i] = random_number(caller, 4000);
	}
	put(caller, types->endpoints, endpoint, count * sizeof(*endpoint));
	if (types == &of_flow && !pick(caller, 3))
		put_groups(caller);
	if (pick(caller, 2)) {
		put(caller, types->capacities, capacity, count * sizeof(u32));
		return;
	}
	put_table(caller, types->route, count + 1);
	if (pick(caller, 2))
		put(caller, types->by_reducer, capacity, 0);
	if (types == &of_flow && pick(caller, 2))
		put_table(caller, INA_A_FLOW_BACK, count + 2);
}

/* The test's end waits for flows that linger. */
static void put_tunable(struct caller *caller, u16 type)
{
	const char *name =
		tunables[pick(caller, sizeof(tunables) / sizeof(*tunables))];

	genl_put_tunable(&caller->genl, type, name,
			 strcmp(name, "linger_ms") ?
				 random_number(caller, 1100) :
				 pick(caller, 100));
}

static void put_settings(struct caller *caller, const struct types *types)
{
	if (pick(caller, 2))
		put_routes(caller, types);
	if (!pick(caller, 3))
		put_table(caller, types->reducers,
			  1 + pick(caller, RANDOM_RANKS));
	if (!pick(caller, 3))
		put_tunable(caller, types->tunable);
	if (types == &of_flow && !pick(caller, 3))
		put_labels(caller);
}

static void put_tenancy(struct caller *caller)
{
	struct nlmsghdr *request = caller->genl.request;
	struct nlattr *nest = mnl_attr_nest_start(request, INA_A_JOB_TENANCY);
	u32 type = pick(caller, INA_A_TENANCY_MAX + 2);
	u32 value = random_number(caller, 300);

	put(caller, type, &value, type == INA_A_TENANCY_RESET ? 0 : 4);
	mnl_attr_nest_end(request, nest);
}

/* Leaves a flow in the reply, and returns its id; or 0. */
static u32 some_flow(struct caller *caller)
{
	struct genl *genl = &caller->genl;
	u32 id;

	must(!genl_dump(genl, INA_CMD_FLOW_GET));
	if (!genl->replies)
		return 0;
	id = genl_u32(genl, INA_A_FLOW_ID) - pick(caller, 8);
	return genl_ask(genl, INA_CMD_FLOW_GET, id) ? 0 : id;
}

/* Any attributes, or a sound request with a byte changed. */
static void spoil(struct caller *caller)
{
	struct nlmsghdr *request = caller->genl.request;
	u32 size = pick(caller, 40);

	if (rarely(caller)) {
		random_fill(caller, caller->buffer, size);
		mnl_attr_put(request, pick(caller, INA_A_FLOW_MAX + 3), size,
			     caller->buffer);
	}
	random_damage(caller, (u8 *)request + NLMSG_HDRLEN + 1,
		      request->nlmsg_len - NLMSG_HDRLEN - 1);
}

static void describe_job(struct caller *caller)
{
	struct job job = { .id = caller->job };

	job.job.size = random_number(caller, RANDOM_RANKS + 1);
	job.job.root = address("127.0.0.1", ROOT_PORT + 1 + caller->job);
	genl_describe_job(&caller->genl, &job, rarely(caller) ? USER : 0);
}

/* Once the module has the memory, only the module writes it. */
static void offer(struct caller *caller, u32 id)
{
	struct ina_memory *memory = map_memory();

	mnl_attr_put_u64(genl_begin(&caller->genl, INA_CMD_FLOW_SET, id),
			 INA_A_FLOW_MEMORY,
			 (unsigned long)memory + (rarely(caller) ? 8 : 0));
	genl_call(&caller->genl);
	munmap(memory, sizeof(*memory));
}

/* As inad does, but only now and then, or every flow would wait for it. */
static void answer_flows(struct caller *caller)
{
	struct genl listener;
	u32 id;

	genl_open(&listener);
	must(!genl_listen(&listener, listener.flows_group));
	random_job(caller);
	mnl_socket_close(listener.socket);
	must(!genl_dump(&caller->genl, INA_CMD_FLOW_GET));
	if (!caller->genl.replies)
		return;
	id = genl_u32(&caller->genl, INA_A_FLOW_ID);
	offer(caller, id);
	for (u32 i = 1; i < 2 * RANDOM_RANKS; i++) {
		genl_begin(&caller->genl, INA_CMD_FLOW_SET, id - i);
		put_labels(caller);
		if (genl_call(&caller->genl) == EINVAL)
			genl_ask(&caller->genl, INA_CMD_FLOW_SET, id - i);
	}
}

void random_netlink_call(struct caller *caller)
{
	u8 command = pick(caller, INA_CMD_MAX + 2);
	struct genl *genl = &caller->genl;
	bool reads = command == INA_CMD_FLOW_GET || command == INA_CMD_JOB_GET;
	int err;

	if (command == INA_CMD_FLOW_NEW_NTF || command == INA_CMD_JOB_NEW_NTF)
		command = command < INA_CMD_JOB_NEW ? INA_CMD_FLOW_SET :
						      INA_CMD_JOB_SET;
	if (caller->arena->root && !pick(caller, 40))
		answer_flows(caller);
	if (command == INA_CMD_JOB_NEW)
		describe_job(caller);
	else
		genl_begin(genl, command,
			   command < INA_CMD_JOB_NEW ? some_flow(caller) :
						       caller->job);
	if (command == INA_CMD_FLOW_SET || command == INA_CMD_JOB_SET)
		put_settings(caller,
			     command == INA_CMD_JOB_SET ? &of_job : &of_flow);
	if (command == INA_CMD_JOB_SET && !pick(caller, 3)) {
		mnl_attr_put_u32(genl->request, INA_A_JOB_UID, 0);
		put_tenancy(caller);
	}
	spoil(caller);
	err = genl_call(genl);
	caller->arena->changes += !err && !reads;
	if (!err && command == INA_CMD_FLOW_GET && !caller->arena->root)
		must(genl_u32(genl, INA_A_FLOW_UID) == geteuid() &&
		     !genl->attr[INA_A_FLOW_TERMS]);
}

/* What a rank of the job can send, which knows the token. Root can ask for it. */
void random_packet(struct caller *caller)
{
	struct genl *genl = &caller->genl;
	struct ina_packet packet;
	struct ina_params params;
	struct ina_addr to;
	u32 len;

	if (!some_flow(caller) || !genl->attr[INA_A_FLOW_TERMS])
		return;
	memcpy(&params, genl_data(genl, INA_A_FLOW_TERMS), sizeof(params));
	memcpy(&to, genl_data(genl, INA_A_FLOW_LOCAL), sizeof(to));
	if (!ina_addr_is_loopback(&to))
		return;
	for (u32 i = 0; i < 8; i++) {
		random_fill(caller, &packet, sizeof(packet));
		packet.hdr.type = INA_PKT_CONTRIBUTION +
				  pick(caller, pick(caller, 2) ? 4 : 14);
		packet.hdr.token = params.token;
		packet.hdr.seq = params.first_seq + random_number(caller, 64);
		packet.hdr.rank = random_number(caller, params.size);
		packet.hdr.reducer = random_number(caller, params.size);
		packet.hdr.ranks =
			(struct ina_ranks){ { random_number(caller, 8) } };
		len = pick(caller, 2) ? params.payload * pick(caller, 2) :
					INA_GRANULE * pick(caller, 92);
		udp_send(caller->udp, &to, &packet,
			 ina_packet_set_check(&packet, len));
	}
	caller->arena->forgeries += 8;
}
