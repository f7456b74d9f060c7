// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The log and registered memory. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin.h"

static nccl_logger nccl_log;

void plugin_set_logger(nccl_logger logger)
{
	__atomic_store_n(&nccl_log, logger, __ATOMIC_RELAXED);
}

int plugin_log_at(int result, const char *file, int line, const char *format,
		  ...)
{
	nccl_logger logger = __atomic_load_n(&nccl_log, __ATOMIC_RELAXED);
	char text[2 * INA_ERROR_BYTES];
	va_list args;

	if (!logger)
		return result;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	logger(result ? NCCL_LEVEL_WARN : NCCL_LEVEL_INFO,
	       NCCL_TOPIC_INIT | NCCL_TOPIC_NET, file, line, "NET/ina : %s",
	       text);
	return result;
}

int plugin_register(void *comm, void *data, size_t bytes, int kind,
		    void **region)
{
	struct region *made;

	if (kind != NCCL_HOST_MEMORY)
		return plugin_log(NCCL_INVALID_ARGUMENT,
				  "only host memory can be registered");
	made = malloc(sizeof(*made));
	if (!made)
		return plugin_log(NCCL_SYSTEM_ERROR, "out of memory");
	*made = (struct region){ (uintptr_t)data, bytes };
	*region = made;
	return NCCL_OK;
}
