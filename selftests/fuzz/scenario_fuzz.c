// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A scenario of ina sim, with the profiles that it names. */
#include <tools/sim/front/scenario.h>

#include "files.h"

bool fuzz(struct input *input)
{
	char error[SCENARIO_ERROR_BYTES] = "";
	struct study *study;

	files_mount(input);
	study = scenario_read("0", error);
	files_unmount();
	if (!study) {
		MUST_EXPLAIN(error);
		return true;
	}
	MUST(study_check(study, error));
	study_free(study);
	return true;
}
