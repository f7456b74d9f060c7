// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Preloaded, this logs the variables that a program really reads. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

char *getenv(const char *name)
{
	char *(*real)(const char *name) = dlsym(RTLD_NEXT, "getenv");

	dprintf(2, "getenv %s\n", name);
	return real(name);
}
