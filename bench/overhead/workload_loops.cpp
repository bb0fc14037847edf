#include <wirelap/mpi/transport.hpp>
#include <wirelap/suites/workloads/datatype.hpp>
#include <wirelap/suites/workloads/stress.hpp>

#include "by_hand.hpp"

namespace wirelap::overhead {
namespace {

using MpiBackend = BackendOf<mpi::Transport>;

class HandRing final : public detail::OnNetwork<mpi::Transport, detail::StressRig> {
 public:
  HandRing(MpiBackend& backend, const Case& planned) : OnNetwork(backend, planned) {}

  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    const std::size_t steps = steps_for(iterations);
    MPI_Comm comm = net_.transport().communicator();
    const auto bytes = static_cast<int>(out_.size);
    const int rank = net_.rank();
    const int ranks = net_.size();
    MPI_Barrier(comm);
    Timing timing =
        timed(static_cast<double>(steps), [&, out = out_.data, in = in_.data]() mutable {
          int shift = cycle_[next_].shift;
          for (std::size_t step = 0; step < steps; ++step) {
            const int to = rank + shift < ranks ? rank + shift : rank + shift - ranks;
            const int from = rank >= shift ? rank - shift : rank - shift + ranks;
            MPI_Sendrecv(out, bytes, MPI_BYTE, to, 0, in, bytes, MPI_BYTE, from, 0, comm,
                         MPI_STATUS_IGNORE);
            std::swap(out, in);
            if (++shift == ranks) shift = 1;
          }
        });
    account(steps, timing);
    return timing;
  }
};

class HandVector final : public detail::OnNetwork<mpi::Transport, detail::DatatypeRig> {
 public:
  HandVector(MpiBackend& backend, const Case& planned)
      : OnNetwork(backend, planned, detail::Method::vector) {}

  Timing run(std::size_t rounds, std::span<double> /*laps*/) override {
    MPI_Comm comm = net_.transport().communicator();
    const mpi::detail::DerivedType vector(slots_[0].out, shape_, TypeMethod::vector);
    MPI_Barrier(comm);
    const Timing timing = timed(2 * static_cast<double>(rounds), [&] {
      for (std::size_t round = 0; round < rounds; ++round) {
        if (leads_) MPI_Send(slots_[0].out.data, 1, vector.type, site_.peer, 0, comm);
        MPI_Recv(slots_[0].in.data, 1, vector.type, site_.peer, 0, comm, MPI_STATUS_IGNORE);
        if (!leads_) MPI_Send(slots_[0].out.data, 1, vector.type, site_.peer, 0, comm);
      }
    });
    return leads_ ? timing : Timing{};
  }
};

class HandBarrier final : public Kernel {
 public:
  HandBarrier(MpiBackend& backend, const Case& /*planned*/)
      : comm_(backend.net().transport().communicator()) {}

  Timing run(std::size_t count, std::span<double> /*laps*/) override {
    MPI_Barrier(comm_);
    return timed(static_cast<double>(count), [&] {
      for (std::size_t call = 0; call < count; ++call) MPI_Barrier(comm_);
    });
  }

 private:
  MPI_Comm comm_;
};

}  // namespace

void add_workload_loops(Registry& registry) {
  registry.add_kernel<mpi::Transport, HandRing>("stress", "exchange", by_hand);
  registry.add_kernel<mpi::Transport, HandVector>("datatype", "vector", by_hand);
  registry.add_kernel<mpi::Transport, HandBarrier>("bsp", "put", by_hand);
}

}  // namespace wirelap::overhead
