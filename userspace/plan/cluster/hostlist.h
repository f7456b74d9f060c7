/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Slurm's host lists: "n[001-010,015],r[1-2]x[1-4],login". */
#ifndef INA_PLAN_CLUSTER_HOSTLIST_H
#define INA_PLAN_CLUSTER_HOSTLIST_H

#include <plan/base.h>

#define HOSTLIST_MAX 131072
#define HOSTLIST_NAME_MAX 255

struct hostlist {
	char **names; /* in the list's order, repeats included */
	u32 count;
};

/**
 * hostlist_expand() - expand a host list into names
 * @text: the host list
 * @list: gets the names; empty after a failure
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int hostlist_expand(const char *text, struct hostlist *list,
		    char error[PLAN_ERROR_BYTES]);

/**
 * hostlist_free() - free the names, and leave the list empty
 * @list: from hostlist_expand()
 */
void hostlist_free(struct hostlist *list);

/**
 * hostlist_fold() - write names as a host list, folding runs of numbers
 * @names: their order is kept
 * @count: how many
 *
 * Return: a new string.
 */
char *hostlist_fold(const char *const *names, u32 count);

#endif /* INA_PLAN_CLUSTER_HOSTLIST_H */
