# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: ina
protocol: genetlink
uapi-header: linux/ina_netlink.h

doc: |
  The flows and jobs of ina.ko in one network namespace. Binary attributes are
  structures of linux/ina.h and linux/ina_wire.h. A flow's message can take
  12 KiB, so read with a buffer of 16 KiB or more.

definitions:
  -
    name: origin
    type: enum
    doc: Who set a flow's routes.
    entries:
      -
        name: admin
        doc: An administrator, whose routes inad leaves alone.
      -
        name: daemon
        doc: inad, which may replace them, also after it has restarted.

attribute-sets:
  -
    name: tunable
    attributes:
      -
        name: name
        type: string
        doc: The name of a file in /sys/kernel/ina/tunables.
        checks:
          max-len: 31
      -
        name: value
        type: u32
  -
    name: tenancy
    doc: |
      A job's share of a switch's slots. In a request, what is not given stays;
      a reply has only what was given. The module enforces priority-max, and
      inad carries all three to the switches.
    attributes:
      -
        name: weight
        type: u32
        doc: The claim to contended slots, where 100 is the default.
        checks:
          min: 1
          max: 10000
      -
        name: quota
        type: u32
        doc: The most slots that the job may hold at one switch, or 0 for any.
        checks:
          max: 262144
      -
        name: priority-max
        type: u32
        doc: A message's priority is lowered to this.
        checks:
          max: 255
      -
        name: reset
        type: flag
        doc: First forget what was given before.
  -
    name: flow
    attributes:
      -
        name: pad
        type: pad
      -
        name: id
        type: u32
        doc: Not 0, and unique in the namespace.
      -
        name: job
        type: u32
      -
        name: rank
        type: u32
      -
        name: size
        type: u32
      -
        name: uid
        type: u32
        doc: Who made the socket.
      -
        name: pid
        type: u32
        doc: Who connected it; 0 if that is outside the reader's pid namespace.
      -
        name: state
        type: u32
        doc: enum ina_state.
      -
        name: info
        type: binary
        doc: struct ina_info, which may grow at its end.
      -
        name: layout
        type: u32
        doc: The module's INA_FLOW_LAYOUT. Offer memory only if yours is equal.
      -
        name: waiting
        type: flag
        doc: The ranks have agreed, and the flow waits for its first flow-set.
      -
        name: fast-path
        type: flag
        doc: The flow runs in memory that flow-set gave it.
      -
        name: terms
        type: binary
        doc: |
          struct ina_params, the agreed parameters, with the token. For
          CAP_NET_ADMIN, once announced.
      -
        name: local
        type: binary
        doc: struct ina_addr. For CAP_NET_ADMIN, once announced.
      -
        name: peers
        type: binary
        doc: A struct ina_addr for each rank. For CAP_NET_ADMIN, once announced.
      -
        name: memory
        type: u64
        doc: |
          The address of the caller's shared, writable mapping of a BPF array
          that holds one zeroed struct ina_memory. The pages are pinned until
          the flow ends. EBUSY unless the flow is waiting. They hold the
          flow's data, so this also needs CAP_BPF or CAP_SYS_ADMIN.
      -
        name: endpoints
        type: binary
        doc: |
          Up to 16 struct ina_addr; none sends everything direct. With neither
          route nor capacities, all count as being in the forwarding path.
        checks:
          max-len: 320
      -
        name: route
        type: binary
        doc: For each column, 0 for direct or i + 1 for endpoint i.
        checks:
          exact-len: 256
      -
        name: capacities
        type: binary
        sub-type: u32
        doc: |
          Instead of route, for each endpoint its capacity in thousandths of a
          host's link, from 1 to 256000, which means in the forwarding path.
          They are a first guess, from which the job moves its load.
        checks:
          max-len: 64
      -
        name: no-fast-path
        type: string
        doc: Why the flow has none, for its application to show.
        checks:
          max-len: 127
      -
        name: no-switch
        type: string
        doc: Why the flow has no endpoint, for its application to show.
        checks:
          max-len: 127
      -
        name: tunable
        type: nest
        multi-attr: true
        nested-attributes: tunable
      -
        name: ifindex
        type: u32
        doc: The device that the socket is bound to, if any.
      -
        name: tenancy
        type: nest
        nested-attributes: tenancy
        doc: What job-new and job-set have given.
      -
        name: by-reducer
        type: flag
        doc: route has an entry for each rank as reducer, not for each column.
      -
        name: origin
        type: u32
        enum: origin
        doc: |
          Goes with endpoints, and is admin if not given. A reply has it once
          routes have been set, even without endpoints.
      -
        name: reducers
        type: binary
        doc: |
          For each column, the rank that reduces it in an allreduce; the agreed
          parameters say how many columns are used. Only rank 0's table counts,
          and all ranks change to it at the same message. A reply has the table
          in force, but a dedicated reducer's has none.
        checks:
          exact-len: 256
      -
        name: back
        type: binary
        doc: |
          Goes with route, for a reducer that several endpoints send to. For
          each rank, the endpoint that its results go by, numbered as in route.
        checks:
          exact-len: 256
      -
        name: numa-node
        type: u32
        doc: |
          Where connect() put the ring, by its caller's memory policy. Offer
          memory from the same node.
      -
        name: wants-fast-path
        type: flag
        doc: The socket has INA_WANT_FAST_PATH set.
      -
        name: labels
        type: binary
        doc: |
          struct ina_labels, the groups that this rank's config puts it in. All
          ranks' labels make the order in which the job adds floats. They count
          only until the flow has started, so give them in the first flow-set.
          A reply has those in force, if there are any.
        checks:
          exact-len: 32
      -
        name: groups
        type: binary
        doc: |
          struct ina_layout, the order in which a plan has this rank add floats
          as their reducer. Goes with endpoints, once the ranks have agreed;
          endpoints without it bring back the job's order.
        checks:
          exact-len: 384
      -
        name: spread
        type: binary
        doc: |
          struct ina_spread_info: each endpoint's share of the fragments, what
          it was found to carry, and the ranks that list other endpoints.
  -
    name: job
    attributes:
      -
        name: id
        type: u32
        doc: The job's number.
      -
        name: size
        type: u32
        checks:
          min: 1
          max: 256
      -
        name: key
        type: binary
        doc: Never reported.
        checks:
          exact-len: 32
      -
        name: root
        type: binary
        doc: struct ina_addr of rank 0. Port 0 derives one from the number.
        checks:
          exact-len: 20
      -
        name: uid
        type: u32
        doc: The one user who may join.
      -
        name: mtu
        type: u32
        doc: An upper bound, or 0 for the route's.
      -
        name: endpoints
        type: binary
        doc: As for a flow.
        checks:
          max-len: 320
      -
        name: route
        type: binary
        doc: As for a flow.
        checks:
          exact-len: 256
      -
        name: capacities
        type: binary
        sub-type: u32
        doc: As for a flow.
        checks:
          max-len: 64
      -
        name: tunable
        type: nest
        multi-attr: true
        nested-attributes: tunable
      -
        name: tenancy
        type: nest
        nested-attributes: tenancy
      -
        name: by-reducer
        type: flag
        doc: As for a flow.
      -
        name: origin
        type: u32
        enum: origin
        doc: As for a flow.
      -
        name: reducers
        type: binary
        doc: As for a flow. A reply has the table that was given.
        checks:
          exact-len: 256
      -
        name: dedicated
        type: u32
        doc: The last so many ranks only reduce.

operations:
  list:
    -
      name: flow-get
      doc: |
        Describe flows, from connect() until they have closed or failed and no
        rank needs them. Without CAP_NET_ADMIN, only the caller's own.
      attribute-set: flow
      do:
        request:
          attributes: [ id ]
        reply: &flow
          attributes: [ id, job, rank, size, uid, pid, state, info, layout,
                        waiting, fast-path, terms, local, peers, endpoints,
                        route, capacities, no-fast-path, no-switch, tunable,
                        ifindex, tenancy, by-reducer, origin, reducers, back,
                        numa-node, wants-fast-path, labels, groups, spread ]
      dump:
        reply: *flow
    -
      name: flow-set
      doc: |
        Change a flow; what is not given stays. While the group flows has a
        listener, a flow that has agreed waits up to five seconds for the first
        flow-set that succeeds. One that fails changes nothing.
      attribute-set: flow
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ id, memory, endpoints, route, capacities, no-fast-path,
                        no-switch, tunable, by-reducer, origin, reducers,
                        back, labels, groups ]
    -
      name: flow-new-ntf
      doc: |
        A flow's ranks have agreed. Not sent for a job of one rank. Listening to
        the group needs CAP_NET_ADMIN.
      attribute-set: flow
      event:
        attributes: [ id ]
      mcgrp: flows
    -
      name: flow-del-ntf
      doc: A flow that flow-new-ntf announced has ended. Its info has only the counters.
      attribute-set: flow
      event:
        attributes: [ id, info ]
      mcgrp: flows
    -
      name: job-new
      doc: |
        Make a job that sockets of one user join without INA_JOB. Its number is
        then refused to other users. id, size, key, root and uid are required.
      attribute-set: job
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ id, size, key, root, uid, mtu, tenancy, dedicated ]
    -
      name: job-get
      doc: |
        Describe the jobs made by job-new. Without CAP_NET_ADMIN, only those
        that the caller may join.
      attribute-set: job
      do:
        request:
          attributes: [ id ]
        reply: &job
          attributes: [ id, size, root, uid, mtu, endpoints, route, capacities,
                        tunable, tenancy, by-reducer, origin, reducers,
                        dedicated ]
      dump:
        reply: *job
    -
      name: job-set
      doc: |
        Change all flows with this job number, and for a job made by job-new
        also those that join later. ENOENT if there is neither flow nor job.
        With uid, only that user's. Any user can pick a number, so a request
        with tenancy needs uid, or takes that of the job made by job-new.
      attribute-set: job
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ id, uid, endpoints, route, capacities, tunable,
                        tenancy, by-reducer, origin, reducers ]
    -
      name: job-del
      doc: Forget a job made by job-new. Its flows carry on.
      attribute-set: job
      flags: [ admin-perm ]
      do:
        request:
          attributes: [ id ]
    -
      name: job-new-ntf
      doc: job-new or job-set has succeeded for this number.
      attribute-set: job
      event:
        attributes: [ id ]
      mcgrp: jobs
    -
      name: job-del-ntf
      doc: A job was deleted.
      attribute-set: job
      event:
        attributes: [ id ]
      mcgrp: jobs

mcast-groups:
  list:
    -
      name: flows
    -
      name: jobs
