/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What inad reports about itself, as JSON. No report contains a token or the key. */
#ifndef INA_INAD_SERVER_REPORT_H
#define INA_INAD_SERVER_REPORT_H

#include <jansson.h>

#include <core/types.h>

json_t *report_status(void);
/* Lists only the flows that @uid may see. */
json_t *report_flows(u32 uid);
json_t *report_switch(void);

#endif /* INA_INAD_SERVER_REPORT_H */
