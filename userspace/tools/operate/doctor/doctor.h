/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_OPERATE_DOCTOR_H
#define INA_OPERATE_DOCTOR_H

#include <linux/bpf.h>

#include "tools/operate/internal.h"
#include "tools/operate/remote/inventory.h"

/* What is optional and absent, or could not be checked, is only a note. */
enum level {
	OK,
	NOTE,
	BROKEN
};

struct doctor {
	json_t *findings;
	const char *check; /* the name of the one that runs */
	const struct doctor_options *options;
	json_t *status; /* inad's, or NULL */
	json_t *host, *merging; /* the sections of its config, or NULL */
	int inad_errno;
	char inad_error[INA_ERROR_BYTES];
	u32 first_port, last_port;
	bool cut_off; /* a finding shows that other inads cannot be asked */
	struct courier courier;
	struct inventory inventory; /* this host first, if it is one */
	json_t *rates; /* once they are measured */
};

void found(struct doctor *doctor, enum level level, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Of the last finding. */
void cure(struct doctor *doctor, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Whether inad's config has fast_path = @mode. */
bool fast_path_is(const struct doctor *doctor, const char *mode);
/* Whether it gives every flow XDP. */
bool fast_path_is_forced(const struct doctor *doctor);
/* The object with this "name" in the array @list of @object, or NULL. */
json_t *named_in(const json_t *object, const char *list, const char *name);

struct link {
	const char *name;
	u32 index, mtu, flags, program;
	bool veth, enslaved;
	u32 peer; /* a veth's, in that one's namespace */
	char program_name[BPF_OBJ_NAME_LEN];
};

/* Reports, and returns true, if XDP's frames on @link were or would be lost. */
bool check_losses(struct doctor *doctor, const struct link *link,
		  bool wants_xdp);

void check_kernel(struct doctor *doctor);
void check_module(struct doctor *doctor);
void check_inad(struct doctor *doctor);
void check_config(struct doctor *doctor);
void check_xdp(struct doctor *doctor);
void check_interfaces(struct doctor *doctor);
void check_firewall(struct doctor *doctor);
void check_endpoints(struct doctor *doctor);
void check_hosts(struct doctor *doctor);
void check_rates(struct doctor *doctor);
void check_flows(struct doctor *doctor);

#endif /* INA_OPERATE_DOCTOR_H */
