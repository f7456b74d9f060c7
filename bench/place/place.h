/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_BENCH_PLACE_H
#define INA_BENCH_PLACE_H

#include <plan/place/replay/replay.h>

#define RACKS 64
#define RACK_HOSTS 8
#define HOST_GPUS 8

/* Hosts beyond @hosts, in the last rack, are drained. */
struct cluster *make_cluster(u32 hosts);

#endif /* INA_BENCH_PLACE_H */
