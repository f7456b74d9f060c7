// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The shell is the nearest ancestor that is not part of this one rank. A session
 * would not do: two scripts in one terminal share it. Nor would the parent, which
 * is often a subshell or a wrapper.
 */
#include <unistd.h>

#include "shell.h"
#include "util/process.h"

#define ANCESTORS_MAX 64

/* These run one command as their child, which may set the rank only then. */
static bool is_wrapper(const char *name)
{
	static const char *const wrappers[] = {
		"flock",   "gdb",     "ltrace",	 "nsenter", "perf",
		"runuser", "setsid",  "strace",	 "su",	    "sudo",
		"time",	   "timeout", "unshare", NULL,
	};

	for (const char *const *each = wrappers; *each; each++)
		if (!strcmp(name, *each))
			return true;
	return false;
}

struct ina_shell ina_shell_find(const char *rank_variable)
{
	struct ina_process process = {};
	pid_t pid = getppid();
	bool adopted;

	for (u32 i = 0; ina_process_read(pid, &process) && process.parent &&
			i < ANCESTORS_MAX;
	     i++) {
		if (!process.only_forked && !is_wrapper(process.name) &&
		    !ina_process_has_variable(pid, rank_variable))
			break;
		pid = process.parent;
	}
	/* Services and orphans of any job have these as their parent. */
	adopted = pid <= 1 || !strcmp(process.name, "systemd");
	return (struct ina_shell){ pid, adopted ? getsid(0) : 0,
				   process.started };
}
