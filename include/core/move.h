/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The work on payloads that a struct ina_move asks for, outside XDP. */
#ifndef INA_CORE_MOVE_H
#define INA_CORE_MOVE_H

#include <core/message.h>

INA_INLINE u64 *ina_memory_at(struct ina_memory *memory, u32 at)
{
	return (u64 *)((u8 *)memory + at);
}

INA_INLINE void ina_host_move_own(struct ina_memory *memory,
				  const struct ina_move *move)
{
	u64 *at = ina_memory_at(memory, move->at);
	u64 *own = ina_memory_at(memory, move->own_at);

	if (!move->own_at)
		return;
	if (ina_bare_contributions(move->shape)) {
		memcpy(at, own, move->len);
		return;
	}
	ina_payload_merge(own, own + move->len / 8, at, move->shape);
	memcpy(own, at, move->len);
}

INA_INLINE void ina_host_move(struct ina_memory *memory,
			      const struct ina_move *move, const u64 *payload)
{
	u64 *at = ina_memory_at(memory, move->at);

	if (move->op == INA_MOVE_STORE)
		memcpy(at, payload, move->len);
	else if (move->op == INA_MOVE_MERGE)
		ina_payload_merge(payload, payload + move->len / 8, at,
				  move->shape);
	ina_host_move_own(memory, move);
}

#endif /* INA_CORE_MOVE_H */
