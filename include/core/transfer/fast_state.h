/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The state of a flow's XDP fast path; see fast_path.h. */
#ifndef INA_CORE_TRANSFER_FAST_STATE_H
#define INA_CORE_TRANSFER_FAST_STATE_H

#include <core/ranks.h>

enum ina_fast_state {
	INA_FAST_NONE, /* XDP does not have the flow's memory */
	INA_FAST_UNPROVEN,
	INA_FAST_PROVEN,
	INA_FAST_DROPPED, /* until a later test succeeds */
};

struct ina_fast {
	u32 state; /* enum ina_fast_state */
	u32 from; /* XDP stays out until una reaches this */
	/* XDP writes these three. */
	u32 largest; /* inad's limit on the message size for XDP */
	u32 reflected; /* the serial of the last test that XDP reflected */
	/* When XDP first sent after the last good test, or 0. */
	u64 unconfirmed_at;
	/* The rest is for the owner's tests. */
	u64 test_at; /* no test begins before then */
	u32 serial; /* of the last test */
	u32 confirmed; /* the serial of the last good test */
	/* The serial of the last test whose echo XDP did not see. */
	u32 passed_up;
	u32 failures; /* tests in a row that had an echo and no confirmation */
	u8 peer;
	u8 owes_request;
	u8 unseen; /* the last test failed because XDP did not see the echo */
	/* An answer to another rank's test. Its step is 0 if none is owed. */
	struct ina_fast_answer {
		u32 serial, len;
		u8 step, rank;
	} answer;
};

#endif /* INA_CORE_TRANSFER_FAST_STATE_H */
