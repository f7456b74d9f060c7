/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What inad shows of itself. No report holds a token or the key. */
#ifndef INAD_REPORT_H
#define INAD_REPORT_H

#include <jansson.h>

extern const char *config_path;

#include "inad/joins/member.h"

json_t *report_status(void);
json_t *report_flows(u32 uid);
json_t *report_switch(void);

/* Text that may not be UTF-8, such as a path; null if NULL or empty. */
json_t *report_text(const char *text);

#endif /* INAD_REPORT_H */
