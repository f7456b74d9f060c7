// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Asks the flows' owners for their figures, and waits for them. */
#include "flow.h"

/* An engine whose process is stopped never answers. */
#define SURVEY_WAIT (250 * INA_MS)

static LIST_HEAD(, survey) surveys;

void surveys_check(void)
{
	struct survey *survey;
	struct flow *flow;

	LIST_FOREACH(survey, &surveys, link) {
		LIST_FOREACH(flow, &flows, link)
			if (flow_visible(flow, survey->uid) &&
			    flow->informed_at < survey->started_at)
				break;
		if (!flow)
			timer_by(&survey->timer, ina_now_ns());
	}
}

void flow_informed(struct flow *flow, const struct ina_info *info,
		   const struct ina_spread_info *spread)
{
	flow->info = *info;
	flow->spread = *spread;
	flow->informed_at = ina_now_ns();
	surveys_check();
}

void survey_stop(struct survey *survey)
{
	if (!survey->started_at)
		return;
	timer_stop(&survey->timer);
	LIST_REMOVE(survey, link);
	survey->started_at = 0;
}

static void finish_survey(struct timer *timer)
{
	struct survey *survey = container_of(timer, struct survey, timer);

	survey_stop(survey);
	survey->done(survey);
}

void survey_start(struct survey *survey, u32 uid,
		  void (*done)(struct survey *survey))
{
	u64 start = ina_now_ns();
	struct flow *flow;

	LIST_FOREACH(flow, &flows, link)
		if (flow_visible(flow, uid))
			flow->owner->ask(flow);
	*survey = (struct survey){ .timer.fire = finish_survey,
				   .uid = uid,
				   .started_at = start,
				   .done = done };
	LIST_INSERT_HEAD(&surveys, survey, link);
	timer_by(&survey->timer, start + SURVEY_WAIT);
	surveys_check();
}
