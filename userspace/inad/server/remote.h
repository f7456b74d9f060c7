/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * inad's end of control/message.h: TCP requests from other machines. A client is
 * untrusted until it proves that it has the cluster key.
 */
#ifndef INA_INAD_SERVER_REMOTE_H
#define INA_INAD_SERVER_REMOTE_H

/**
 * remote_start() - listen for TCP on the join port; a failure is only logged
 */
void remote_start(void);

#endif /* INA_INAD_SERVER_REMOTE_H */
