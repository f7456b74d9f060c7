// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/bpf.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <xdp/maps.h>

#include "genl.h"

static void keep_reply(struct genl *genl, const struct nlmsghdr *message)
{
	struct nlmsghdr *reply =
		memcpy(genl->reply, message, message->nlmsg_len);
	const struct nlattr *attr;

	genl->replies++;
	memset(genl->attr, 0, sizeof(genl->attr));
	mnl_attr_for_each(attr, reply, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) <= INA_A_FLOW_MAX)
			genl->attr[mnl_attr_get_type(attr)] = attr;
}

static int take_ack(struct genl *genl, const struct nlmsghdr *message)
{
	const struct nlmsgerr *ack = mnl_nlmsg_get_payload(message);
	const struct nlattr *attr;

	if (message->nlmsg_type == NLMSG_ERROR)
		mnl_attr_for_each(attr, message, sizeof(*ack))
			if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
				snprintf(genl->why, sizeof(genl->why), "%s",
					 mnl_attr_get_str(attr));
	return -ack->error;
}

static int receive(struct genl *genl, void *buffer)
{
	int len;

	must(events_of(mnl_socket_get_fd(genl->socket), POLLIN, 10000));
	len = mnl_socket_recvfrom(genl->socket, buffer, GENL_BYTES);
	must(len > 0);
	return len;
}

int genl_call(struct genl *genl)
{
	u64 buffer[GENL_BYTES / 8] = {};

	genl->replies = 0;
	*genl->why = '\0';
	must(mnl_socket_sendto(genl->socket, genl->request,
			       genl->request->nlmsg_len) > 0);
	for (;;) {
		const struct nlmsghdr *message = (void *)buffer;
		int len = receive(genl, buffer);

		for (; mnl_nlmsg_ok(message, len);
		     message = mnl_nlmsg_next(message, &len)) {
			if (message->nlmsg_type < NLMSG_MIN_TYPE)
				return take_ack(genl, message);
			keep_reply(genl, message);
		}
	}
}

static struct nlmsghdr *begin(struct genl *genl, u16 family, u8 command,
			      u16 flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(genl->sent);
	struct genlmsghdr *header =
		mnl_nlmsg_put_extra_header(request, GENL_HDRLEN);

	request->nlmsg_type = family;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	header->cmd = command;
	return genl->request = request;
}

static u16 id_type(u8 command)
{
	return command < INA_CMD_JOB_NEW ? INA_A_FLOW_ID : INA_A_JOB_ID;
}

void genl_await_flows(struct genl *listener, struct genl *genl, u32 *id,
		      u32 ranks)
{
	for (u32 i = 0; i < ranks; i++) {
		u32 new = genl_event(listener, INA_CMD_FLOW_NEW_NTF);

		must(!genl_ask(genl, INA_CMD_FLOW_GET, new));
		must(genl->attr[INA_A_FLOW_WAITING]);
		id[genl_u32(genl, INA_A_FLOW_RANK)] = new;
	}
}

struct nlmsghdr *genl_begin(struct genl *genl, u8 command, u32 id)
{
	mnl_attr_put_u32(begin(genl, genl->family, command, NLM_F_ACK),
			 id_type(command), id);
	return genl->request;
}

int genl_ask(struct genl *genl, u8 command, u32 id)
{
	genl_begin(genl, command, id);
	return genl_call(genl);
}

int genl_dump(struct genl *genl, u8 command)
{
	begin(genl, genl->family, command, NLM_F_DUMP);
	return genl_call(genl);
}

void genl_put_tunable(struct genl *genl, u16 type, const char *name, u32 value)
{
	struct nlattr *nest = mnl_attr_nest_start(genl->request, type);

	mnl_attr_put_strz(genl->request, INA_A_TUNABLE_NAME, name);
	mnl_attr_put_u32(genl->request, INA_A_TUNABLE_VALUE, value);
	mnl_attr_nest_end(genl->request, nest);
}

void genl_describe_job(struct genl *genl, const struct job *job, uid_t uid)
{
	struct nlmsghdr *request = genl_begin(genl, INA_CMD_JOB_NEW, job->id);

	mnl_attr_put_u32(request, INA_A_JOB_SIZE, job->job.size);
	mnl_attr_put(request, INA_A_JOB_KEY, INA_KEY_BYTES, job->job.key);
	mnl_attr_put(request, INA_A_JOB_ROOT, sizeof(job->job.root),
		     &job->job.root);
	mnl_attr_put_u32(request, INA_A_JOB_UID, uid);
	mnl_attr_put_u32(request, INA_A_JOB_MTU, job->job.mtu);
}

const void *genl_data(const struct genl *genl, u16 type)
{
	must(genl->attr[type]);
	return mnl_attr_get_payload(genl->attr[type]);
}

u32 genl_u32(const struct genl *genl, u16 type)
{
	return *(const u32 *)genl_data(genl, type);
}

/* The number in a nest that holds just it and @name; else -1. */
static long named_number(const struct nlattr *nest, u16 name_type,
			 const char *name)
{
	const struct nlattr *attr;
	bool named = false;
	long number = -1;

	mnl_attr_for_each_nested(attr, nest) {
		if (mnl_attr_get_type(attr) == name_type)
			named = !strcmp(mnl_attr_get_str(attr), name);
		else
			number = mnl_attr_get_u32(attr);
	}
	return named ? number : -1;
}

long genl_tunable(const struct genl *genl, u16 type, const char *name)
{
	const struct nlmsghdr *reply = (const void *)genl->reply;
	const struct nlattr *attr;
	long value = -1;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN)
		if (value < 0 && mnl_attr_get_type(attr) == type)
			value = named_number(attr, INA_A_TUNABLE_NAME, name);
	return value;
}

static u32 group_named(const struct genl *genl, const char *name)
{
	const struct nlattr *attr;
	long id = -1;

	mnl_attr_for_each_nested(attr, genl->attr[CTRL_ATTR_MCAST_GROUPS])
		if (id < 0)
			id = named_number(attr, CTRL_ATTR_MCAST_GRP_NAME, name);
	must(id >= 0);
	return id;
}

bool genl_try_open(struct genl *genl)
{
	int one = 1;

	genl->socket = mnl_socket_open(NETLINK_GENERIC);
	must(genl->socket &&
	     !mnl_socket_bind(genl->socket, 0, MNL_SOCKET_AUTOPID));
	must(!mnl_socket_setsockopt(genl->socket, NETLINK_EXT_ACK, &one,
				    sizeof(one)));
	must(!mnl_socket_setsockopt(genl->socket, NETLINK_CAP_ACK, &one,
				    sizeof(one)));
	mnl_attr_put_strz(begin(genl, GENL_ID_CTRL, CTRL_CMD_GETFAMILY,
				NLM_F_ACK),
			  CTRL_ATTR_FAMILY_NAME, INA_FAMILY_NAME);
	if (genl_call(genl)) {
		mnl_socket_close(genl->socket);
		return false;
	}
	genl->family = *(const u16 *)genl_data(genl, CTRL_ATTR_FAMILY_ID);
	genl->flows_group = group_named(genl, INA_MCGRP_FLOWS);
	genl->jobs_group = group_named(genl, INA_MCGRP_JOBS);
	return true;
}

void genl_open(struct genl *genl)
{
	must(genl_try_open(genl));
}

int genl_listen(struct genl *genl, u32 group)
{
	return mnl_socket_setsockopt(genl->socket, NETLINK_ADD_MEMBERSHIP,
				     &group, sizeof(group));
}

static bool has_only_counters(const struct nlattr *attr)
{
	const u8 *info = mnl_attr_get_payload(attr);

	for (size_t i = 0; i < offsetof(struct ina_info, counters); i++)
		if (info[i])
			return false;
	return true;
}

u32 genl_event(struct genl *genl, u8 command)
{
	u64 buffer[GENL_BYTES / 8] = {};
	struct nlmsghdr *message = (void *)buffer;
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(message);
	bool ends = command == INA_CMD_FLOW_DEL_NTF;

	receive(genl, buffer);
	must(header->cmd == command);
	/* The id and an ended flow's counters are all there is, and so no secret. */
	must(mnl_nlmsg_get_payload_len(message) ==
	     GENL_HDRLEN + MNL_ATTR_HDRLEN + sizeof(u32) +
		     (ends ? MNL_ATTR_HDRLEN + sizeof(struct ina_info) : 0));
	keep_reply(genl, message);
	must(!ends || has_only_counters(genl->attr[INA_A_FLOW_INFO]));
	return genl_u32(genl, id_type(command));
}

struct ina_memory *map_memory(void)
{
	union bpf_attr attr = { .map_type = BPF_MAP_TYPE_ARRAY,
				.key_size = sizeof(u32),
				.value_size = sizeof(struct ina_memory),
				.max_entries = 1,
				.map_flags = INA_MEMORY_FLAGS };
	int fd = syscall(SYS_bpf, BPF_MAP_CREATE, &attr, sizeof(attr));
	void *memory = mmap(NULL, sizeof(struct ina_memory),
			    PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	must(memory != MAP_FAILED);
	close(fd);
	return memory;
}
