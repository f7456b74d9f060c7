# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The planners. All but route/, path/ and whole/ need only jansson and libyaml.

# The route planner loads CLP when it needs it, so only the header is used here.
PLAN_LIBS += -ldl -lyaml
ifneq ($(call have,clp),)
$(foreach kind,objects sanitized,$(call $(kind),userspace/plan/route/lp.c)): INA_CPPFLAGS += \
	-DCLP_LIBRARY='"libClp.so.1"' $(patsubst -I%,-isystem %,$(shell pkg-config --cflags clp))
else
LEFT_OUT += "ina route's planner, for want of coinor-libclp-dev"
endif

ifneq ($(call have,hwloc expat),)
PLAN_LIBS += $(shell pkg-config --libs hwloc expat)
else
PATH_LEFT_OUT := userspace/plan/path/% userspace/plan/whole/% \
	$(addprefix userspace/tools/,cli/path/% cli/plan/% draw/path.c draw/page.c)
LEFT_OUT += "ina path and ina plan, for want of libhwloc-dev or libexpat1-dev"
endif

$(call part,plan,$(filter-out $(PATH_LEFT_OUT),$(call sources,userspace/plan)))
