/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The last step of reading a topology. */
#ifndef INA_PLAN_PATH_XML_FINISH_H
#define INA_PLAN_PATH_XML_FINISH_H

#include "reader.h"

/* Prunes the tree, numbers the parts and fills in what the file left out. */
int path_host_finish(struct path_reader *reader);

#endif /* INA_PLAN_PATH_XML_FINISH_H */
