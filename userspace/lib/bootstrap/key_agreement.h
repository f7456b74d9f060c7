/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A fresh key for a job that forms through a caller's exchange. */
#ifndef INA_LIB_KEY_AGREEMENT_H
#define INA_LIB_KEY_AGREEMENT_H

#include "exchange.h"

/* All of at least two ranks call this. It fails as ina_exchange() does. */
int ina_key_agree(struct ina_exchange *ex, u8 key[INA_KEY_BYTES]);

#endif /* INA_LIB_KEY_AGREEMENT_H */
