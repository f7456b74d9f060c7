# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

# demo.sh builds with a second make, since what can be built depends on the
# packages found when make starts.
.PHONY: demo
demo:
	@scripts/deps.sh --try demo
	@$(hand_back) scripts/demo.sh $(MAKE) --no-print-directory $(JOBS)
