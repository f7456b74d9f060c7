/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What all checks share: inad's status, and the list of findings. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_FINDING_H
#define INA_TOOLS_OPERATE_DOCTOR_FINDING_H

#include <tools/operate/remote/inventory.h>

#include "options.h"

/* What is optional and absent, or could not be checked, is only a NOTE. */
enum level {
	OK,
	NOTE,
	BROKEN
};

struct doctor {
	json_t *findings;
	const char *check; /* the name of the check that is running */
	const struct doctor_options *options;
	json_t *status; /* inad's, or NULL */
	json_t *host, *merging; /* its config's [host] and [switch], or NULL */
	int inad_errno; /* with @inad_error, why there is no @status */
	char inad_error[INA_ERROR_BYTES];
	u32 first_port, last_port; /* ina's UDP range */
	bool skip_remote; /* a finding suggests that other inads are unreachable */
	struct remote_client client;
	struct inventory inventory; /* this machine is first, if it is a host */
	json_t *rates; /* once they are measured */
};

void add_finding(struct doctor *doctor, enum level level, const char *format,
		 ...) __attribute__((format(printf, 3, 4)));
/* Says what the user should do about the last finding. */
void set_cure(struct doctor *doctor, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
int count_findings(const struct doctor *doctor, enum level level);

/* Whether inad's config has fast_path = @mode. */
bool fast_path_is(const struct doctor *doctor, const char *mode);
/* Whether inad's config asks for XDP on every flow. */
bool fast_path_is_forced(const struct doctor *doctor);
/* The object with this "name" in the array @list of @object, or NULL. */
json_t *named_in(const json_t *object, const char *list, const char *name);

#endif /* INA_TOOLS_OPERATE_DOCTOR_FINDING_H */
