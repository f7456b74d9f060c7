/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The elements of hwloc's XML. */
#ifndef INA_PLAN_PATH_XML_HWLOC_FORMAT_H
#define INA_PLAN_PATH_XML_HWLOC_FORMAT_H

#include "reader.h"

/* Handles a start tag. Returns 0, or -EINVAL with the reason in @reader. */
int path_hwloc_element(struct path_reader *reader, const char *name,
		       const char **attributes);

#endif /* INA_PLAN_PATH_XML_HWLOC_FORMAT_H */
