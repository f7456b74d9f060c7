/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A library that ina is measured against. main.c makes an `ina bench` of it. */
#ifndef INA_BENCH_PEER_H
#define INA_BENCH_PEER_H

#ifdef __cplusplus
extern "C" {
#endif

#include <tools/bench/bench.h>

/* A bit for each that it can do. */
extern const unsigned int peer_types, peer_ops;

/* MPI has been started, and @peer has its rank and size. Returns its name. */
const char *peer_open(struct bench_peer *peer);
void peer_close(struct bench_peer *peer);

#ifdef __cplusplus
}
#endif

#endif /* INA_BENCH_PEER_H */
