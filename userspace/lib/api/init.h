/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_LIB_INIT_H
#define INA_LIB_INIT_H

#include <ina/ina.h>

/* ina_init_with() for a job that is only a trial, and that INA_LOG leaves out. */
int ina_init_unlogged(struct ina_comm **comm,
		      const struct ina_options *options);

#endif /* INA_LIB_INIT_H */
