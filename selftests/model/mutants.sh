# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Breaks of the invariants in docs/design/architecture.md, for mutate.sh:
#
#	mutant NAME TEST FILE OLD NEW
#
# NAME begins with the invariant's number. OLD must occur once in FILE.

mutant 1-reducer-merges-overlaps core/seeds_test include/core/transfer/reducer.h \
	'!ina_ranks_overlap(&entry->ranks, &hdr->ranks)' 'true'
mutant 1-slot-merges-overlaps core/seeds_test include/core/switch/slot.h \
	'ina_ranks_overlap(&hdr->ranks, &sum->ranks)' 'false'
mutant 1-floats-are-added-in-no-groups core/seeds_test include/core/layout.h \
	'ina_layout_shared(sum->layout, at - 1) == depth' 'true'
mutant 1-floats-go-on-under-all-ranks-of-the-slot core/seeds_test include/core/switch/worker.h \
	'hdr.ranks = packet->hdr.ranks;' 'hdr.ranks = was->ranks;'

mutant 2-only-reducers-keep-results core/seeds_test include/core/transfer/result.h \
	'hdr->flags & INA_F_ANSWERED || fragment->reducer == flow->rank' \
	'fragment->reducer == flow->rank'
mutant 2-results-are-never-copied core/seeds_test include/core/transfer/entry.h \
	'message->end - seq + message->following > flow->params.window' 'true'
mutant 2-half-the-entries core/seeds_test include/core/transfer/entry.h \
	'seq & (2 * flow->params.window - 1)' 'seq & (flow->params.window - 1)'
mutant 2-close-does-not-wait core/jobs_test core/owner/tick.c \
	'flow->tune.linger_ms * INA_MS' '0'

mutant 3-repairs-never-go-direct core/seeds_test include/core/transfer/repair.h \
	'if (fragment->flags & INA_FRAG_DIRECT ||' 'if (false &&'
mutant 3-a-late-reducer-waits-for-the-switch core/seeds_test include/core/transfer/reducer.h \
	'!ina_reducer_has_all(flow, seq)' '!ina_has_result(flow, seq)'
mutant 3-a-reducer-asks-no-rank core/seeds_test include/core/transfer/sender.h \
	'ina_sender_whom_to_ask(flow, seq, now);' 'flow->rank;'

mutant 4-tags-are-not-compared core/jobs_test include/core/transfer/message.h \
	'(its.tag ^ others.tag)' '0'
mutant 4-slot-merges-other-descriptors core/slot_test include/core/switch/slot.h \
	'visit->hdr.desc == slot->hdr.desc' 'true'

mutant 5-no-deadline core/jobs_test core/owner/tick.c \
	'ina_min(next, ina_control_deadline(flow, now))' 'next'
mutant 5-all-ranks-are-named core/jobs_test core/owner/tick.c \
	'named = control->pending' 'named = flow->others'

mutant 6-fixed-time-out core/transfer_test include/core/transfer/rtt.h \
	'rtt->smooth ? bound : INA_RTO_FIRST' 'INA_RTO_FIRST'
mutant 6-loss-keeps-the-window core/transfer_test include/core/transfer/congestion.h \
	'ina_scale(w->link, INA_CONGESTION_KEEPS)' 'w->link'
mutant 6-straggler-is-loss core/jobs_test core/transfer/overdue.c \
	'flow->count.timeouts += !overtaken;' \
	'flow->count.timeouts += !overtaken; ina_repair_own_loss(flow, seq, 0, now);'

mutant 7-owner-takes-any-checksum core/jobs_test include/core/packet.h \
	'hdr->check == (ina_hdr_digest(hdr, len) ^ payload_digest)' 'true'
mutant 7-fast-path-takes-any-checksum bpf/host_test bpf/host.h \
	'!host_intact(ctx, work)' 'false'
mutant 7-switch-takes-any-checksum bpf/switch_test bpf/switch.h \
	'!work_intact(ctx, work)' 'false'

mutant 8-owner-takes-any-token core/jobs_test include/core/owner/host.h \
	'if (hdr->token != host->hs.params.token)' 'if (false)'
mutant 8-slot-takes-any-token core/slot_test include/core/switch/slot.h \
	'slot->hdr.token == hdr->token' 'true'
mutant 8-fast-path-takes-any-token bpf/host_test bpf/host.h \
	'hdr->token != route->token' 'false'

mutant 9-application-sets-the-token bpf/host_test bpf/host.h \
	'hdr->token = work->visit.hdr.token;' ''
mutant 9-application-sets-the-priority bpf/host_test bpf/host.h \
	'ina_min(hdr->priority, route->priority_max)' 'hdr->priority'
mutant 9-application-maps-the-flow kmod/sum_test kmod/flow/pages.c \
	'memory->ring + (vma->vm_pgoff + i)' '(u8 *)memory + (vma->vm_pgoff + i)'
