/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Operators' requests on the Unix socket. See docs/reference/inad.md. */
#ifndef INA_INAD_SERVER_OPERATOR_H
#define INA_INAD_SERVER_OPERATOR_H

#include <inad/connection/connection.h>

/* Carries out the JSON request @text. The reply follows from the event loop. */
void operator_serve(struct connection *connection, const char *text,
		    size_t size);

#endif /* INA_INAD_SERVER_OPERATOR_H */
