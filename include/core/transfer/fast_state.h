/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a flow knows of its fast path. fast_path.h explains. */
#ifndef INA_CORE_FAST_STATE_H
#define INA_CORE_FAST_STATE_H

#include <core/ranks.h>

enum ina_fast_state {
	INA_FAST_NONE, /* XDP does not have the flow's memory */
	INA_FAST_UNPROVEN,
	INA_FAST_PROVEN,
	INA_FAST_DROPPED, /* until a later test succeeds */
};

struct ina_fast {
	u32 state; /* enum ina_fast_state */
	u32 from; /* earlier fragments are the owner's alone */
	/* XDP writes these three. */
	u32 largest; /* bytes of the largest message that inad wants it for */
	u32 reflected; /* the serial of the last test that it sent on */
	u64 unconfirmed_at; /* its first frame since the last good test, or 0 */
	/* The rest is for the owner's tests. */
	u64 test_at; /* no test begins before then */
	u32 serial; /* of the last test */
	u32 confirmed; /* the serial of the last good one */
	u32 passed_up; /* that of the last whose echo XDP did not take */
	u32 failures; /* tests in a row that had an echo and no confirmation */
	u8 peer;
	u8 owes_request;
	u8 unseen; /* the last failure was one of @passed_up */
	/* An answer to another rank's test. Its step is 0 if none is owed. */
	struct ina_fast_answer {
		u32 serial, len;
		u8 step, rank;
	} answer;
};

#endif /* INA_CORE_FAST_STATE_H */
