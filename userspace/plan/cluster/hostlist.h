/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Slurm's host lists: "n[001-010,015],r[1-2]x[1-4],login". */
#ifndef INA_PLAN_HOSTLIST_H
#define INA_PLAN_HOSTLIST_H

#include <plan/base.h>

#define HOSTLIST_MAX 131072
#define HOSTLIST_NAME_MAX 255

struct hostlist {
	char **names; /* in the list's order, repeats included */
	u32 count;
};

/* Explains with -EINVAL, and then leaves @list empty. */
int hostlist_expand(const char *text, struct hostlist *list,
		    char error[PLAN_ERROR_BYTES]);
void hostlist_free(struct hostlist *list);

/* Folds runs of numbers, and keeps the order. The caller frees the result. */
char *hostlist_fold(const char *const *names, u32 count);

#endif /* INA_PLAN_HOSTLIST_H */
