#pragma once

// The MPI calls of each two-sided primitive. A call comes in three flavours with the same leading
// arguments, such as MPI_Send, MPI_Isend and MPI_Send_init. `issue` names all three and the
// arguments, and its `flavour` (`Blocking`, `Nonblocking` or `Persistent`) makes one of the calls.

#include <algorithm>
#include <type_traits>
#include <wirelap/mpi/handles.hpp>
#include <wirelap/mpi/quirks.hpp>

namespace wirelap::mpi::detail {

template <class Function>
struct NamedCall {
  Function function;
  const char* name;
};

// The lambda is generic, so a call that this MPI lacks is an error only where it is made.
#define WIRELAP_CALL(name)                                                                       \
  named_call([](auto... arguments) __attribute__((                                               \
                 always_inline)) -> decltype(name(arguments...)) { return name(arguments...); }, \
             #name)
#define WIRELAP_CALLS(blocking, nonblocking) \
  WIRELAP_CALL(MPI_##blocking), WIRELAP_CALL(MPI_##nonblocking), WIRELAP_CALL(MPI_##blocking##_init)

template <class Function>
constexpr NamedCall<Function> named_call(Function function, const char* name) {
  return {function, name};
}

struct Blocking {
  [[gnu::always_inline]] void operator()(auto call, auto /*nonblocking*/, auto /*persistent*/,
                                         auto... arguments) const {
    if constexpr (requires { call.function(arguments...); }) {
      check(call.function(arguments...), call.name);
    } else {
      check(call.function(arguments..., MPI_STATUS_IGNORE), call.name);
    }
  }
};

struct Nonblocking {
  [[gnu::always_inline]] void operator()(auto /*blocking*/, auto call, auto /*persistent*/,
                                         auto... arguments) const {
    check(call.function(arguments..., request), call.name);
  }
  MPI_Request* request;
};

struct Persistent {
  void operator()(auto /*blocking*/, auto /*nonblocking*/, auto call, auto... arguments) const {
    if constexpr (requires { call.function(arguments..., request); }) {
      check(call.function(arguments..., request), call.name);
    } else {
      check(call.function(arguments..., MPI_INFO_NULL, request), call.name);
    }
  }
  MPI_Request* request;
};

// MPI 4's calls are detected one by one, since Open MPI 5 has them although it reports MPI 3.1.

template <class Comm = MPI_Comm>
constexpr bool has_persistent_collectives =
    requires(Comm comm, MPI_Request* request) { MPI_Barrier_init(comm, MPI_INFO_NULL, request); };

template <class Request = MPI_Request>
constexpr bool has_partitions = requires(Request request) { MPI_Pready(0, request); };

[[gnu::always_inline]] inline void issue(const op::Send& op, Communicator& comm, auto flavour) {
  flavour(WIRELAP_CALLS(Send, Isend), op.data.data, bytes_in(op.data), MPI_BYTE, op.peer, op.tag,
          comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Receive& op, Communicator& comm, auto flavour) {
  flavour(WIRELAP_CALLS(Recv, Irecv), op.data.data, bytes_in(op.data), MPI_BYTE, op.peer, op.tag,
          comm.get());
}

[[gnu::always_inline]] inline void issue(const op::SyncSend& op, Communicator& comm, auto flavour) {
  const auto& [peer, data, tag] = op.message;
  flavour(WIRELAP_CALLS(Ssend, Issend), data.data, bytes_in(data), MPI_BYTE, peer, tag, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::SyncReceive& op, Communicator& comm,
                                         auto flavour) {
  issue(op.message, comm, flavour);
}

[[gnu::always_inline]] inline void issue(const op::SendTyped& op, Communicator& comm,
                                         auto flavour) {
  const auto& typed = DerivedType::of(op.data);
  flavour(WIRELAP_CALLS(Send, Isend), typed.data, typed.count, typed.type, op.peer, op.tag,
          comm.get());
}

[[gnu::always_inline]] inline void issue(const op::ReceiveTyped& op, Communicator& comm,
                                         auto flavour) {
  const auto& typed = DerivedType::of(op.data);
  flavour(WIRELAP_CALLS(Recv, Irecv), typed.data, typed.count, typed.type, op.peer, op.tag,
          comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Barrier& /*op*/, Communicator& comm,
                                         auto flavour) {
  flavour(WIRELAP_CALLS(Barrier, Ibarrier), comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Bcast& op, Communicator& comm, auto flavour) {
  flavour(WIRELAP_CALLS(Bcast, Ibcast), op.data.data, bytes_in(op.data), MPI_BYTE, op.root,
          comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Reduce& op, Communicator& comm, auto flavour) {
  const void* source = comm.rank() == op.root ? source_of(op.out, op.in) : op.out.data;
  flavour(WIRELAP_CALLS(Reduce, Ireduce), source, op.in.data, count_of(op.out, op.type),
          datatype_of(op.type), operation_of(op.how), op.root, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Allreduce& op, Communicator& comm,
                                         auto flavour) {
  flavour(WIRELAP_CALLS(Allreduce, Iallreduce), source_of(op.out, op.in), op.in.data,
          count_of(op.out, op.type), datatype_of(op.type), operation_of(op.how), comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Scatter& op, Communicator& comm, auto flavour) {
  const int block = bytes_in(op.in);
  flavour(WIRELAP_CALLS(Scatter, Iscatter), op.out.data, block, MPI_BYTE,
          unless_within(op.in, op.out, comm.rank() == op.root), block, MPI_BYTE, op.root,
          comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Gather& op, Communicator& comm, auto flavour) {
  const int block = bytes_in(op.out);
  flavour(WIRELAP_CALLS(Gather, Igather), unless_within(op.out, op.in, comm.rank() == op.root),
          block, MPI_BYTE, op.in.data, block, MPI_BYTE, op.root, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Allgather& op, Communicator& comm,
                                         auto flavour) {
  const int block = bytes_in(op.out);
  flavour(WIRELAP_CALLS(Allgather, Iallgather), unless_within(op.out, op.in), block, MPI_BYTE,
          op.in.data, block, MPI_BYTE, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Alltoall& op, Communicator& comm, auto flavour) {
  const int block = to_count(op.out.size / static_cast<std::size_t>(comm.size()));
  flavour(WIRELAP_CALLS(Alltoall, Ialltoall), unless_within(op.out, op.in), block, MPI_BYTE,
          op.in.data, block, MPI_BYTE, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::ReduceScatter& op, Communicator& comm,
                                         auto flavour) {
  flavour(WIRELAP_CALLS(Reduce_scatter_block, Ireduce_scatter_block), unless_within(op.out, op.in),
          op.in.data, count_of(op.in, op.type), datatype_of(op.type), operation_of(op.how),
          comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Scan& op, Communicator& comm, auto flavour) {
  flavour(WIRELAP_CALLS(Scan, Iscan), source_of(op.out, op.in), op.in.data,
          count_of(op.out, op.type), datatype_of(op.type), operation_of(op.how), comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Scatterv& op, Communicator& comm, auto flavour) {
  flavour(WIRELAP_CALLS(Scatterv, Iscatterv), op.out.data, op.blocks.sizes.data(),
          op.blocks.offsets.data(), MPI_BYTE, unless_within(op.in, op.out, comm.rank() == op.root),
          bytes_in(op.in), MPI_BYTE, op.root, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Gatherv& op, Communicator& comm, auto flavour) {
  flavour(WIRELAP_CALLS(Gatherv, Igatherv), unless_within(op.out, op.in, comm.rank() == op.root),
          bytes_in(op.out), MPI_BYTE, op.in.data, op.blocks.sizes.data(), op.blocks.offsets.data(),
          MPI_BYTE, op.root, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Allgatherv& op, Communicator& comm,
                                         auto flavour) {
  flavour(WIRELAP_CALLS(Allgatherv, Iallgatherv), unless_within(op.out, op.in), bytes_in(op.out),
          MPI_BYTE, op.in.data, op.blocks.sizes.data(), op.blocks.offsets.data(), MPI_BYTE,
          comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Alltoallv& op, Communicator& comm,
                                         auto flavour) {
  flavour(WIRELAP_CALLS(Alltoallv, Ialltoallv), unless_within(op.out, op.in),
          op.out_blocks.sizes.data(), op.out_blocks.offsets.data(), MPI_BYTE, op.in.data,
          op.in_blocks.sizes.data(), op.in_blocks.offsets.data(), MPI_BYTE, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Alltoallw& op, Communicator& comm,
                                         auto flavour) {
  const auto& [out, in, out_blocks, in_blocks] = op.bytes;
  const MPI_Datatype* types = comm.byte_for_each_rank();
  flavour(WIRELAP_CALLS(Alltoallw, Ialltoallw), unless_within(out, in), out_blocks.sizes.data(),
          out_blocks.offsets.data(), types, in.data, in_blocks.sizes.data(),
          in_blocks.offsets.data(), types, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::ReduceScatterv& op, Communicator& comm,
                                         auto flavour) {
  flavour(WIRELAP_CALLS(Reduce_scatter, Ireduce_scatter), source_of(op.out, op.in), op.in.data,
          op.counts.data(), datatype_of(op.type), operation_of(op.how), comm.get());
}

[[gnu::always_inline]] inline void issue(const op::NeighborAllgather& op, Communicator& comm,
                                         auto flavour) {
  const int block = bytes_in(op.out);
  flavour(WIRELAP_CALLS(Neighbor_allgather, Ineighbor_allgather), op.out.data, block, MPI_BYTE,
          op.in.data, block, MPI_BYTE, comm.on(*op.grid));
}

[[gnu::always_inline]] inline void issue(const op::NeighborAlltoall& op, Communicator& comm,
                                         auto flavour) {
  const int block = to_count(op.out.size / std::max<std::size_t>(1, op.grid->neighbors().size()));
  flavour(WIRELAP_CALLS(Neighbor_alltoall, Ineighbor_alltoall), op.out.data, block, MPI_BYTE,
          op.in.data, block, MPI_BYTE, comm.on(*op.grid));
}

#undef WIRELAP_CALLS
#undef WIRELAP_CALL

template <class Op>
concept HasCalls = requires(const Op& op, Communicator& comm) { issue(op, comm, Blocking{}); };

using wirelap::detail::OneOf;

template <class Op>
concept HasPersistentCall =
    HasCalls<Op> &&
    (has_persistent_collectives<> ||
     OneOf<Op, op::Send, op::Receive, op::SyncSend, op::SyncReceive>) &&
    !(OneOf<Op, op::Scatter, op::Gather, op::Allgather> &&
      has_quirk(compiled_library, Quirk::restarts_block_collectives_wrongly));

}  // namespace wirelap::mpi::detail
