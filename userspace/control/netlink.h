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

/* Opens a socket on @bus, such as NETLINK_ROUTE. NULL and errno on failure. */
struct netlink *netlink_open(int bus);
void netlink_close(struct netlink *netlink);

/*
 * Finds a generic netlink family for netlink_command() and, if @group is not
 * NULL, the number of that multicast group. -ENOENT if it is not loaded.
 */
int netlink_find_family(struct netlink *netlink, const char *name,
			const char *group, u32 *group_id);

/* Both begin a request, to which the caller adds with mnl_attr_put(). */
struct nlmsghdr *netlink_begin(struct netlink *netlink, u16 type, u16 flags);
struct nlmsghdr *netlink_command(struct netlink *netlink, u8 command,
				 u16 flags);

/*
 * Sends the request and calls @each, if not NULL, for each answer; it must not
 * use @netlink. Returns 0, or -errno with the kernel's words in @netlink->error.
 * -EINTR: a dump has ended, but may have missed or repeated entries.
 */
int netlink_call(struct netlink *netlink,
		 void (*each)(const struct nlmsghdr *message, void *data),
		 void *data);

/* Calls @each for the notifications that wait. -ENOBUFS if some were lost. */
int netlink_listen(struct netlink *netlink,
		   void (*each)(const struct nlmsghdr *message, void *data),
		   void *data);
int netlink_subscribe(struct netlink *netlink, u32 group);

/* Indexes by type the attributes after a @header of so many bytes, or in a nest. */
void netlink_parse(const struct nlmsghdr *message, size_t header,
		   const struct nlattr **attr, u32 count);
void netlink_parse_nest(const struct nlattr *nest, const struct nlattr **attr,
			u32 count);

/* An unsigned number of any width, or 0 for NULL. */
u64 netlink_number(const struct nlattr *attr);
/* Fills @size bytes from @attr, which may be NULL, and zeros what it lacks. */
void netlink_copy(const struct nlattr *attr, void *to, size_t size);
/* "" for NULL. */
const char *netlink_string(const struct nlattr *attr);

#endif /* INA_CONTROL_NETLINK_H */
