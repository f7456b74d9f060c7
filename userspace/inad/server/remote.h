/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Requests from another machine, by whoever has the cluster key. */
#ifndef INAD_REMOTE_H
#define INAD_REMOTE_H

#include <jansson.h>

void remote_start(void);
/* Carries out an authentic @request, and returns the reply. */
json_t *remote_serve(json_t *request);

#endif /* INAD_REMOTE_H */
