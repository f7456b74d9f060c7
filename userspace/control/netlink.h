/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Requests over netlink, for inad and the operator's commands. Needs libmnl. */
#ifndef INA_CONTROL_NETLINK_H
#define INA_CONTROL_NETLINK_H

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include <core/types.h>

#define NETLINK_BUFFER_BYTES 32768

struct netlink {
	struct mnl_socket *socket;
	u32 sequence;
	u16 family; /* generic netlink only */
	char error[INA_ERROR_BYTES]; /* why the last call failed */
	char request[NETLINK_BUFFER_BYTES] __attribute__((aligned(8)));
};

/**
 * netlink_open() - open a netlink socket that hears only the kernel
 * @bus: such as NETLINK_ROUTE
 *
 * Return: the socket, or NULL and errno.
 */
struct netlink *netlink_open(int bus);

/**
 * netlink_close() - close and free a socket
 * @netlink: may be NULL
 */
void netlink_close(struct netlink *netlink);

/**
 * netlink_find_family() - look up the generic netlink family for netlink_command()
 * @netlink: from netlink_open()
 * @name: of the family
 * @group: one of its multicast groups, or NULL
 * @group_id: gets that group's number
 *
 * Return: 0, -ENOENT if it is not loaded, or another negative errno.
 */
int netlink_find_family(struct netlink *netlink, const char *name,
			const char *group, u32 *group_id);

/**
 * netlink_begin() - begin a request
 * @netlink: from netlink_open()
 * @type: such as RTM_GETLINK
 * @flags: beside NLM_F_REQUEST and NLM_F_ACK
 *
 * Return: the request, to add to with mnl_attr_put().
 */
struct nlmsghdr *netlink_begin(struct netlink *netlink, u16 type, u16 flags);

/**
 * netlink_command() - begin a generic netlink request
 * @netlink: after netlink_find_family()
 * @command: of that family
 * @flags: beside NLM_F_REQUEST and NLM_F_ACK
 *
 * Return: the request, to add to with mnl_attr_put().
 */
struct nlmsghdr *netlink_command(struct netlink *netlink, u8 command,
				 u16 flags);

/**
 * netlink_call() - send the request, and wait for all answers
 * @netlink: on failure, its @error has the kernel's message
 * @each: called for each answer, and must not use @netlink; may be NULL
 * @data: passed to @each
 *
 * Return: 0, -EINTR if a dump may have missed or repeated entries, or another
 * negative errno.
 */
int netlink_call(struct netlink *netlink,
		 void (*each)(const struct nlmsghdr *message, void *data),
		 void *data);

/**
 * netlink_listen() - handle the notifications that are waiting
 * @netlink: after netlink_subscribe()
 * @each: called for each one
 * @data: passed to @each
 *
 * Return: 0, -ENOBUFS if some were lost, or another negative errno.
 */
int netlink_listen(struct netlink *netlink,
		   void (*each)(const struct nlmsghdr *message, void *data),
		   void *data);

/**
 * netlink_subscribe() - join a multicast group
 * @netlink: from netlink_open()
 * @group: its number
 *
 * Return: 0 or a negative errno.
 */
int netlink_subscribe(struct netlink *netlink, u32 group);

/**
 * netlink_parse() - index a message's attributes by type
 * @message: from the kernel
 * @header: the size of the family's header
 * @attr: gets each attribute, or NULL where there is none
 * @count: of @attr
 */
void netlink_parse(const struct nlmsghdr *message, size_t header,
		   const struct nlattr **attr, u32 count);

/**
 * netlink_parse_nest() - index nested attributes by type
 * @nest: the outer attribute
 * @attr: gets each attribute, or NULL where there is none
 * @count: of @attr
 */
void netlink_parse_nest(const struct nlattr *nest, const struct nlattr **attr,
			u32 count);

/**
 * netlink_number() - read an unsigned attribute of any width
 * @attr: may be NULL
 *
 * Return: its value, or 0 for NULL.
 */
u64 netlink_number(const struct nlattr *attr);

/**
 * netlink_copy() - copy an attribute's payload
 * @attr: may be NULL
 * @to: what the payload does not fill is zeroed
 * @size: of @to
 */
void netlink_copy(const struct nlattr *attr, void *to, size_t size);

/**
 * netlink_string() - read a string attribute
 * @attr: may be NULL
 *
 * Return: the string, or "" if it is missing or not terminated.
 */
const char *netlink_string(const struct nlattr *attr);

#endif /* INA_CONTROL_NETLINK_H */
