/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How libina divides a flow's ring into equal spans. Each message in flight has
 * one span.
 */
#ifndef INA_LIB_TRANSPORT_SPANS_H
#define INA_LIB_TRANSPORT_SPANS_H

#include <core/types.h>

#define INA_PIPELINE_RING_BYTES (4 << 20)
#define INA_SPANS 8
#define INA_SPAN_BYTES (INA_PIPELINE_RING_BYTES / INA_SPANS)
/* A lane's window holds almost three messages, and one more waits for room. */
#define INA_LANE_SPANS 4

/**
 * ina_spans() - count the spans of a transport
 * @lanes: its number of lanes, or 0 for one
 *
 * Return: the most messages that can be in flight.
 */
static inline u32 ina_spans(u32 lanes)
{
	return ina_max(lanes * INA_LANE_SPANS, INA_SPANS);
}

#endif /* INA_LIB_TRANSPORT_SPANS_H */
