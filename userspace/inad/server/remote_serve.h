/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The requests of `ina route`, `ina plan` and `ina doctor`. See
 * docs/design/protocol.md.
 */
#ifndef INA_INAD_SERVER_REMOTE_SERVE_H
#define INA_INAD_SERVER_REMOTE_SERVE_H

#include <jansson.h>

/* Carries out an authentic @request, and returns the reply. */
json_t *remote_serve(json_t *request);

#endif /* INA_INAD_SERVER_REMOTE_SERVE_H */
