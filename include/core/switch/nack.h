/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Negative acknowledgements. When a rank's contribution to a later fragment arrives
 * first, the switch tells the rank that the earlier one is missing. Only that rank
 * then retransmits, however many wait for it.
 */
#ifndef INA_CORE_SWITCH_NACK_H
#define INA_CORE_SWITCH_NACK_H

#include "worker.h"

/* Sends a NACK for @slot to each rank of @missing that is alone behind its neighbour. */
INA_INLINE void ina_switch_nack(struct ina_switch *sw,
				struct ina_served_job *job,
				const struct ina_slot *slot,
				struct ina_ranks missing)
{
	const struct ina_switch_job *tables = &job->tables;

	ina_ranks_keep(&missing, &tables->members);
	while (!ina_ranks_empty(&missing)) {
		u8 rank = ina_ranks_pop(&missing);

		/* Skip a rank behind a switch, which may be holding its contribution. */
		if (ina_ranks_count(&tables->behind[tables->back[rank]]) != 1)
			continue;
		sw->scratch.hdr = (struct ina_hdr){
			.type = INA_PKT_STATUS,
			.flags = INA_F_VIA | INA_F_MISSING |
				 ina_is_ordered(slot->hdr.desc) * INA_F_ORDERED,
			.reducer = slot->hdr.reducer,
			.rank = rank,
			.seq = slot->hdr.seq,
			.token = slot->hdr.token,
		};
		ina_switch_send_scratch(sw, job, tables->back[rank], 0);
	}
}

/*
 * Sends a NACK to the ranks of @sent that the slot of @earlier's fragment still
 * awaits.
 */
INA_INLINE void ina_switch_nack_slot(struct ina_switch *sw,
				     struct ina_served_job *job,
				     const struct ina_hdr *earlier,
				     const struct ina_ranks *sent)
{
	struct ina_arrival at = { .job = job, .visit.hdr = *earlier };
	struct ina_ranks missing = *sent, awaited;
	const struct ina_hdr *held;

	ina_switch_locate(sw, &at);
	if (!ina_slot_holds(at.at.slot, earlier))
		return;
	held = &at.at.slot->hdr;
	ina_ranks_drop(&missing, &held->ranks);
	if (!ina_is_ordered(held->desc) || job->tables.planned) {
		ina_slot_awaited(&at.at, held, &awaited);
		ina_ranks_keep(&missing, &awaited);
	}
	ina_switch_nack(sw, job, at.at.slot, missing);
}

/**
 * ina_switch_nack_before() - NACK what the slots before a complete fragment lack
 * @sw: the switch endpoint
 * @job: the job
 * @done: the header of the fragment that has just become complete
 *
 * Ranks send in order, so any of their contributions that an earlier slot lacks was
 * lost or reordered.
 */
INA_INLINE void ina_switch_nack_before(struct ina_switch *sw,
				       struct ina_served_job *job,
				       const struct ina_hdr *done)
{
	struct ina_hdr earlier = { .token = done->token, .seq = job->nacked };

	if (job->nacked - done->seq - 1 < INA_WINDOW_MAX)
		return;
	if (done->seq - job->nacked <= INA_WINDOW_MAX)
		for (; earlier.seq != done->seq; earlier.seq++)
			ina_switch_nack_slot(sw, job, &earlier, &done->ranks);
	job->nacked = done->seq + 1;
}

#endif /* INA_CORE_SWITCH_NACK_H */
