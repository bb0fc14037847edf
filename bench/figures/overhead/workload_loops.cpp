#include <wirelap/mpi/transport.hpp>

#include "by_hand.hpp"

namespace wirelap::overhead {
namespace {

using MpiBackend = BackendOf<mpi::Transport>;

class HandRing final : public CaseKernel {
 public:
  HandRing(MpiBackend& backend, const Case& planned)
      : net_(backend.net()), exchanges_(backend, planned) {}

  void allocate() override { exchanges_.allocate(); }
  [[nodiscard]] CaseTraits traits() const override { return exchanges_.traits(); }
  void fill(std::uint64_t seed, bool /*to_check*/) override { exchanges_.fill(seed); }
  std::optional<std::string> check() override { return exchanges_.check(); }

  Reading run(std::size_t steps, std::span<double> /*laps*/) override {
    MPI_Comm comm = net_.transport().communicator();
    const auto bytes = static_cast<int>(exchanges_.out.size);
    const int rank = net_.rank();
    const int ranks = net_.size();
    MPI_Barrier(comm);
    Reading reading = timed(static_cast<double>(steps), [&, out = exchanges_.out.data,
                                                         in = exchanges_.in.data]() mutable {
      int shift = exchanges_.cycle[exchanges_.next].shift;
      for (std::size_t step = 0; step < steps; ++step) {
        const int to = rank + shift < ranks ? rank + shift : rank + shift - ranks;
        const int from = rank >= shift ? rank - shift : rank - shift + ranks;
        MPI_Sendrecv(out, bytes, MPI_BYTE, to, 0, in, bytes, MPI_BYTE, from, 0, comm,
                     MPI_STATUS_IGNORE);
        std::swap(out, in);
        if (++shift == ranks) shift = 1;
      }
    });
    exchanges_.advance(steps, reading);
    return reading;
  }

 private:
  Network<mpi::Transport>& net_;
  detail::stress_test::Exchanges exchanges_;
};

class HandVector final : public CaseKernel {
 public:
  HandVector(MpiBackend& backend, const Case& planned)
      : comm_(backend.net().transport().communicator()),
        data_(backend, planned, detail::datatype_test::Method::vector) {}

  void allocate() override { data_.allocate(); }
  [[nodiscard]] CaseTraits traits() const override { return data_.traits(); }
  void fill(std::uint64_t seed, bool /*to_check*/) override { data_.verifier.fill(seed); }
  std::optional<std::string> check() override { return data_.verifier.check(); }

  Reading run(std::size_t rounds, std::span<double> /*laps*/) override {
    const Slot slot = data_.slots.front();
    const int peer = data_.roles.site.peer;
    const bool leads = data_.roles.leads;
    const mpi::detail::DerivedType vector(slot.out, data_.shape, TypeMethod::vector);
    MPI_Barrier(comm_);
    const Reading reading = timed(2 * static_cast<double>(rounds), [&] {
      for (std::size_t round = 0; round < rounds; ++round) {
        if (leads) MPI_Send(slot.out.data, 1, vector.type, peer, 0, comm_);
        MPI_Recv(slot.in.data, 1, vector.type, peer, 0, comm_, MPI_STATUS_IGNORE);
        if (!leads) MPI_Send(slot.out.data, 1, vector.type, peer, 0, comm_);
      }
    });
    return leads ? reading : Reading{};
  }

 private:
  MPI_Comm comm_;
  detail::datatype_test::StridedData data_;
};

class HandBarrier final : public CaseKernel {
 public:
  HandBarrier(MpiBackend& backend, const Case& /*planned*/)
      : comm_(backend.net().transport().communicator()) {}

  [[nodiscard]] CaseTraits traits() const override { return {.checks = 0}; }
  Reading run(std::size_t count, std::span<double> /*laps*/) override {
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
