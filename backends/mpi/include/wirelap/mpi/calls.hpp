#pragma once

// Each two-sided primitive's blocking call and its nonblocking twin, which takes the same
// arguments and a request. `way` picks one.

#include <wirelap/mpi/handles.hpp>

namespace wirelap::mpi::detail {

template <auto Blocking, auto Nonblocking>
struct Twins {
  const char* blocking;
  const char* nonblocking;
};

#define WIRELAP_TWINS(blocking, nonblocking) \
  (Twins<&(blocking), &(nonblocking)>{#blocking, #nonblocking})

struct Block {
  template <auto Blocking, auto Nonblocking>
  [[gnu::always_inline]] void operator()(Twins<Blocking, Nonblocking> names,
                                         auto... arguments) const {
    check(Blocking(arguments...), names.blocking);
  }
};

struct Start {
  template <auto Blocking, auto Nonblocking>
  [[gnu::always_inline]] void operator()(Twins<Blocking, Nonblocking> names,
                                         auto... arguments) const {
    check(Nonblocking(arguments..., request), names.nonblocking);
  }
  MPI_Request* request;
};

[[gnu::always_inline]] inline int receive(void* data, int count, MPI_Datatype type, int peer,
                                          int tag, MPI_Comm comm) {
  return MPI_Recv(data, count, type, peer, tag, comm, MPI_STATUS_IGNORE);
}
inline constexpr Twins<&receive, &MPI_Irecv> receive_twins{"MPI_Recv", "MPI_Irecv"};

[[gnu::always_inline]] inline void issue(const op::Send& op, const Communicator& comm, auto way) {
  way(WIRELAP_TWINS(MPI_Send, MPI_Isend), op.data.data, bytes_in(op.data), MPI_BYTE, op.peer,
      op.tag, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Receive& op, const Communicator& comm,
                                         auto way) {
  way(receive_twins, op.data.data, bytes_in(op.data), MPI_BYTE, op.peer, op.tag, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::SendTyped& op, const Communicator& comm,
                                         auto way) {
  const auto& typed = DerivedType::of(op.data);
  way(WIRELAP_TWINS(MPI_Send, MPI_Isend), typed.data, typed.count, typed.type, op.peer, op.tag,
      comm.get());
}

[[gnu::always_inline]] inline void issue(const op::ReceiveTyped& op, const Communicator& comm,
                                         auto way) {
  const auto& typed = DerivedType::of(op.data);
  way(receive_twins, typed.data, typed.count, typed.type, op.peer, op.tag, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Barrier& /*op*/, const Communicator& comm,
                                         auto way) {
  way(WIRELAP_TWINS(MPI_Barrier, MPI_Ibarrier), comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Bcast& op, const Communicator& comm, auto way) {
  way(WIRELAP_TWINS(MPI_Bcast, MPI_Ibcast), op.data.data, bytes_in(op.data), MPI_BYTE, op.root,
      comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Reduce& op, const Communicator& comm, auto way) {
  way(WIRELAP_TWINS(MPI_Reduce, MPI_Ireduce), op.out.data, op.in.data, elements_in(op.out, op.type),
      datatype_of(op.type), MPI_SUM, op.root, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Allreduce& op, const Communicator& comm,
                                         auto way) {
  way(WIRELAP_TWINS(MPI_Allreduce, MPI_Iallreduce), op.out.data, op.in.data,
      elements_in(op.out, op.type), datatype_of(op.type), MPI_SUM, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Scatter& op, const Communicator& comm,
                                         auto way) {
  const int block = bytes_in(op.in);
  way(WIRELAP_TWINS(MPI_Scatter, MPI_Iscatter), op.out.data, block, MPI_BYTE, op.in.data, block,
      MPI_BYTE, op.root, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Gather& op, const Communicator& comm, auto way) {
  const int block = bytes_in(op.out);
  way(WIRELAP_TWINS(MPI_Gather, MPI_Igather), op.out.data, block, MPI_BYTE, op.in.data, block,
      MPI_BYTE, op.root, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Allgather& op, const Communicator& comm,
                                         auto way) {
  const int block = bytes_in(op.out);
  way(WIRELAP_TWINS(MPI_Allgather, MPI_Iallgather), op.out.data, block, MPI_BYTE, op.in.data, block,
      MPI_BYTE, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::Alltoall& op, const Communicator& comm,
                                         auto way) {
  const int block = to_count(op.out.size / static_cast<std::size_t>(comm.size()));
  way(WIRELAP_TWINS(MPI_Alltoall, MPI_Ialltoall), op.out.data, block, MPI_BYTE, op.in.data, block,
      MPI_BYTE, comm.get());
}

[[gnu::always_inline]] inline void issue(const op::ReduceScatter& op, const Communicator& comm,
                                         auto way) {
  way(WIRELAP_TWINS(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block), op.out.data, op.in.data,
      elements_in(op.in, op.type), datatype_of(op.type), MPI_SUM, comm.get());
}

#undef WIRELAP_TWINS

template <class Op>
concept HasTwins = requires(const Op& op, const Communicator& comm) { issue(op, comm, Block{}); };

}  // namespace wirelap::mpi::detail
