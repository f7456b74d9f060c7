// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The agreement on a new job among the survivors; see members.h. */

#include <core/members/members.h>

void ina_members_init(struct ina_members *m, u8 rank, u32 size)
{
	*m = (struct ina_members){ .rank = rank };
	ina_ranks_fill(&m->all, size);
	m->view = m->all;
}

bool ina_members_ended(const struct ina_members *m)
{
	return m->state > INA_MEMBERS_SHRINKING;
}

static bool ina_members_quorum(const struct ina_members *m,
			       const struct ina_ranks *view)
{
	struct ina_ranks voters = m->all, votes = *view;
	u32 twice;

	ina_ranks_drop(&voters, &m->dead);
	ina_ranks_keep(&votes, &voters);
	twice = 2 * ina_ranks_count(&votes);
	if (twice != ina_ranks_count(&voters))
		return twice > ina_ranks_count(&voters);
	return ina_ranks_has(&votes, ina_ranks_first(&voters));
}

/* Queues a message for every other live rank. Removed ones may still be listening. */
static void ina_members_tell_all(struct ina_members *m)
{
	m->owed = m->all;
	ina_ranks_drop(&m->owed, &m->dead);
	ina_ranks_remove(&m->owed, m->rank);
}

static void ina_members_exclude_self(struct ina_members *m)
{
	m->state = INA_MEMBERS_EXCLUDED;
	ina_members_tell_all(m);
}

void ina_members_leave(struct ina_members *m)
{
	ina_members_exclude_self(m);
	ina_ranks_add(&m->dead, m->rank);
	ina_ranks_add(&m->left, m->rank);
}

static void ina_members_decide(struct ina_members *m)
{
	m->state = INA_MEMBERS_DECIDED;
	m->view = m->built;
	ina_members_tell_all(m);
}

bool ina_members_passed(const struct ina_members *m)
{
	return m->state == INA_MEMBERS_SHRINKING &&
	       ina_ranks_empty(&m->awaited);
}

static void ina_members_check_step(struct ina_members *m)
{
	if (!ina_members_passed(m))
		return;
	if (m->step == INA_STEP_CALLED)
		ina_ranks_clear(&m->built);
	else if (m->step == INA_STEP_BUILT)
		ina_members_decide(m);
}

void ina_members_enter(struct ina_members *m, u16 step)
{
	m->previous_step = step == INA_STEP_CALLED ? 0 : m->step;
	m->step = step;
	m->waited_ms = 0;
	m->awaited = m->view;
	ina_ranks_remove(&m->awaited, m->rank);
	ina_ranks_join(&m->owed, &m->awaited);
	if (step == INA_STEP_BUILT)
		m->built = m->view;
	ina_members_check_step(m);
}

static void ina_members_restart(struct ina_members *m)
{
	if (ina_members_quorum(m, &m->view))
		ina_members_enter(m, INA_STEP_CALLED);
	else
		ina_members_exclude_self(m);
}

void ina_members_shrink(struct ina_members *m)
{
	if (m->state != INA_MEMBERS_RUNNING)
		return;
	m->state = INA_MEMBERS_SHRINKING;
	ina_members_restart(m);
}

/* Removes @ranks, which do not include this one. True if the view has changed. */
static bool ina_members_remove(struct ina_members *m,
			       const struct ina_ranks *ranks)
{
	if (ina_members_ended(m) || !ina_ranks_overlap(&m->view, ranks))
		return false;
	ina_ranks_drop(&m->view, ranks);
	if (m->state == INA_MEMBERS_SHRINKING)
		ina_members_restart(m);
	return true;
}

void ina_members_lose(struct ina_members *m, const struct ina_ranks *ranks,
		      bool dead)
{
	if (dead)
		ina_ranks_join(&m->dead, ranks);
	if (ina_members_remove(m, ranks))
		ina_members_tell_all(m);
}

/* Adopts a member's decision, or learns that this rank is not in the new job. */
static void ina_members_take_decision(struct ina_members *m,
				      const struct ina_members_msg *msg)
{
	if (!ina_ranks_has(&msg->view, m->rank)) {
		m->outvoted = true;
		ina_members_exclude_self(m);
	} else if (ina_ranks_has(&m->view, msg->from) &&
		   ina_ranks_equal(&msg->view, &m->built)) {
		ina_members_decide(m);
	}
}

static void ina_members_take_view(struct ina_members *m,
				  const struct ina_members_msg *msg)
{
	struct ina_ranks lost = msg->dead;

	ina_ranks_remove(&lost, m->rank);
	ina_ranks_join(&m->dead, &lost);
	ina_ranks_join(&m->left, &msg->left);
	ina_ranks_join(&m->refused, &msg->refused);
	if (!ina_ranks_has(&m->view, msg->from)) {
		/* The sender is no member any more, so its view is ignored. */
	} else if (ina_ranks_has(&msg->view, m->rank) &&
		   ina_members_quorum(m, &msg->view)) {
		lost = m->all;
		ina_ranks_drop(&lost, &msg->view);
		ina_ranks_join(&lost, &m->dead);
	} else {
		ina_ranks_add(&lost, msg->from);
	}
	ina_members_remove(m, &lost);
}

bool ina_members_take(struct ina_members *m, const struct ina_members_msg *msg,
		      bool whole)
{
	if (!ina_members_ended(m) && msg->flags & INA_MEMBERS_F_DECIDED)
		ina_members_take_decision(m, msg);
	if (ina_members_ended(m))
		return false;
	ina_members_take_view(m, msg);
	if (m->state != INA_MEMBERS_SHRINKING || !whole ||
	    msg->step != m->step || !ina_ranks_equal(&msg->view, &m->view) ||
	    !ina_ranks_has(&m->awaited, msg->from))
		return false;
	ina_ranks_remove(&m->awaited, msg->from);
	ina_members_check_step(m);
	return true;
}

struct ina_members_msg ina_members_describe(const struct ina_members *m, u8 to)
{
	struct ina_members_msg msg = { .magic = INA_MEMBERS_MAGIC,
				       .from = m->rank,
				       .to = to,
				       .view = m->view,
				       .dead = m->dead,
				       .left = m->left,
				       .refused = m->refused };

	if (m->state == INA_MEMBERS_DECIDED)
		msg.flags = INA_MEMBERS_F_DECIDED;
	if (m->state == INA_MEMBERS_EXCLUDED)
		ina_ranks_clear(&msg.view);
	if (m->state != INA_MEMBERS_SHRINKING)
		return msg;
	msg.step = m->step;
	if (ina_ranks_has(&m->awaited, to))
		msg.flags = INA_MEMBERS_F_ASKS | INA_MEMBERS_F_AWAITS;
	return msg;
}

bool ina_members_next(struct ina_members *m, struct ina_members_msg *msg)
{
	if (ina_ranks_empty(&m->owed))
		return false;
	*msg = ina_members_describe(m, ina_ranks_pop(&m->owed));
	return true;
}

bool ina_members_answer(const struct ina_members *m,
			const struct ina_members_msg *ask,
			struct ina_members_msg *msg)
{
	*msg = ina_members_describe(m, ask->from);
	msg->flags &= INA_MEMBERS_F_DECIDED;
	if (!msg->step || !(ask->flags & INA_MEMBERS_F_AWAITS) ||
	    !ina_ranks_equal(&ask->view, &m->view))
		return false;
	if (ask->step == m->previous_step)
		msg->step = ask->step;
	return msg->step == ask->step;
}
