# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The planners. All but route/ need only jansson.

CLUSTER_SOURCES = $(wildcard userspace/plan/*.c userspace/plan/cluster/*.c) $(wildcard userspace/draw/*.c)
PLAN_SOURCES = $(wildcard userspace/plan/*.c userspace/plan/*/*.c) $(wildcard userspace/draw/*.c)
# For programs that do not link libina.a.
PLAN_TEXT_SOURCES := userspace/lib/lines.c userspace/lib/text.c
