#include <wirelap/mpi/transport.hpp>
#include <wirelap/suites/operations/collectives.hpp>
#include <wirelap/suites/operations/pairs.hpp>

#include "by_hand.hpp"

namespace wirelap::overhead {
namespace {

using mpi::detail::RmaWindow;

void spin(MPI_Request& request) {
  for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

void spin(std::span<MPI_Request> requests) {
  for (int done = 0; done == 0;) {
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  }
}

struct Link {
  void send(const void* data, int count, int tag, bool blocking) const {
    if (blocking) {
      MPI_Send(data, count, MPI_BYTE, peer, tag, comm);
    } else {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Isend(data, count, MPI_BYTE, peer, tag, comm, &request);
      spin(request);
    }
  }
  void receive(void* data, int count, int tag, bool blocking) const {
    if (blocking) {
      MPI_Recv(data, count, MPI_BYTE, peer, tag, comm, MPI_STATUS_IGNORE);
    } else {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Irecv(data, count, MPI_BYTE, peer, tag, comm, &request);
      spin(request);
    }
  }
  MPI_Comm comm;
  int peer;
};

class MpiLatency final : public HandPattern<mpi::Transport> {
  using HandPattern::HandPattern;

  Reading loop(std::size_t count) override {
    if (key_.op == "send") return ping_pong(count);
    return shape_ == Shape::one_sided ? one_sided(count) : collective(count);
  }

  Reading ping_pong(std::size_t rounds) {
    const Link link{net_.transport().communicator(), site_.peer};
    const bool blocking = net_.blocking();
    const auto bytes = static_cast<int>(site_.bytes);
    std::byte* out = slots_[0].out.data;
    std::byte* in = slots_[0].in.data;
    if (!leads_) {
      link.send(nullptr, 0, signal_tag, blocking);
      for (std::size_t round = 0; round < rounds; ++round) {
        link.receive(in, bytes, 0, blocking);
        link.send(out, bytes, 0, blocking);
      }
      return {};
    }
    link.receive(nullptr, 0, signal_tag, blocking);
    return timed(2 * static_cast<double>(rounds), [&] {
      for (std::size_t round = 0; round < rounds; ++round) {
        link.send(out, bytes, 0, blocking);
        link.receive(in, bytes, 0, blocking);
      }
    });
  }

  Reading one_sided(std::size_t count) {
    const Slot slot = slots_[0];
    const int peer = site_.peer;
    const auto bytes = static_cast<int>(site_.bytes);
    MPI_Win window = RmaWindow::of(slot.remote.region).get();
    const MPI_Aint at = RmaWindow::of(slot.remote.region).displacement(peer, 0);
    const auto repeat = [&](auto once) {
      return timed(static_cast<double>(count), [&] {
        for (std::size_t call = 0; call < count; ++call) once();
      });
    };
    MPI_Request request = MPI_REQUEST_NULL;
    if (key_.op == "put" && net_.blocking()) {
      return repeat([&] {
        MPI_Put(slot.out.data, bytes, MPI_BYTE, peer, at, bytes, MPI_BYTE, window);
        MPI_Win_flush(peer, window);
      });
    }
    if (key_.op == "put") {
      return repeat([&] {
        MPI_Rput(slot.out.data, bytes, MPI_BYTE, peer, at, bytes, MPI_BYTE, window, &request);
        spin(request);
        MPI_Win_flush(peer, window);
      });
    }
    if (net_.blocking()) {
      return repeat([&] {
        MPI_Get(slot.in.data, bytes, MPI_BYTE, peer, at, bytes, MPI_BYTE, window);
        MPI_Win_flush(peer, window);
      });
    }
    return repeat([&] {
      MPI_Rget(slot.in.data, bytes, MPI_BYTE, peer, at, bytes, MPI_BYTE, window, &request);
      spin(request);
    });
  }

  Reading collective(std::size_t count) {
    MPI_Comm comm = net_.transport().communicator();
    const Slot slot = slots_[0];
    const bool bcast = key_.op == "bcast";
    const bool blocking = net_.blocking();
    const auto bytes = static_cast<int>(site_.bytes);
    std::byte* data = site_.rank == 0 ? slot.out.data : slot.in.data;
    Duration in_call{};
    Reading reading = timed(1, [&] {
      for (std::size_t call = 0; call < count; ++call) {
        MPI_Request request = MPI_REQUEST_NULL;
        const Duration before = monotonic_now();
        if (blocking && bcast) {
          MPI_Bcast(data, bytes, MPI_BYTE, 0, comm);
        } else if (blocking) {
          MPI_Allreduce(slot.out.data, slot.in.data, bytes / 8, MPI_DOUBLE, MPI_SUM, comm);
        } else if (bcast) {
          MPI_Ibcast(data, bytes, MPI_BYTE, 0, comm, &request);
        } else {
          MPI_Iallreduce(slot.out.data, slot.in.data, bytes / 8, MPI_DOUBLE, MPI_SUM, comm,
                         &request);
        }
        if (!blocking) spin(request);
        in_call += monotonic_now() - before;
        MPI_Barrier(comm);
      }
    });
    reading.time = seconds(in_call) / static_cast<double>(count) - net_.job().clock().cost;
    return reading;
  }
};

class MpiFlood final : public HandPattern<mpi::Transport> {
  using HandPattern::HandPattern;

  Reading loop(std::size_t count) override {
    const std::size_t windows = count / slots_.size();
    if (key_.op != "send") return timed(static_cast<double>(count), [&] { one_sided(windows); });
    const Link link{net_.transport().communicator(), site_.peer};
    requests_.resize(slots_.size());
    if (site_.target) {
      link.send(nullptr, 0, signal_tag, net_.blocking());
      receive(link, windows);
      return {};
    }
    link.receive(nullptr, 0, signal_tag, net_.blocking());
    return timed(static_cast<double>(count), [&] { send(link, windows); });
  }

  void send(const Link link, std::size_t windows) {
    const auto bytes = static_cast<int>(site_.bytes);
    for (std::size_t window = 0; window < windows; ++window) {
      if (net_.blocking()) {
        for (const Slot& slot : slots_) link.send(slot.out.data, bytes, 0, true);
        link.receive(nullptr, 0, signal_tag, true);
        continue;
      }
      MPI_Request* request = requests_.data();
      for (const Slot& slot : slots_) {
        MPI_Isend(slot.out.data, bytes, MPI_BYTE, link.peer, 0, link.comm, request++);
      }
      spin(requests_);
      link.receive(nullptr, 0, signal_tag, false);
    }
  }

  void receive(const Link link, std::size_t windows) {
    const auto bytes = static_cast<int>(site_.bytes);
    for (std::size_t window = 0; window < windows; ++window) {
      if (net_.blocking()) {
        for (const Slot& slot : slots_) link.receive(slot.in.data, bytes, 0, true);
      } else {
        MPI_Request* request = requests_.data();
        for (const Slot& slot : slots_) {
          MPI_Irecv(slot.in.data, bytes, MPI_BYTE, link.peer, 0, link.comm, request++);
        }
        spin(std::span(requests_).first(slots_.size()));
      }
      link.send(nullptr, 0, signal_tag, net_.blocking());
    }
  }

  void one_sided(std::size_t windows) {
    const RmaWindow& region = RmaWindow::of(slots_[0].remote.region);
    MPI_Win window = region.get();
    const int peer = site_.peer;
    const MPI_Aint start = region.displacement(peer, 0);
    const auto bytes = static_cast<int>(site_.bytes);
    const bool put = key_.op == "put";
    const bool blocking = net_.blocking();
    for (std::size_t round = 0; round < windows; ++round) {
      for (const Slot& slot : slots_) {
        const MPI_Aint at = start + static_cast<MPI_Aint>(slot.remote.offset);
        if (put) {
          MPI_Put(slot.out.data, bytes, MPI_BYTE, peer, at, bytes, MPI_BYTE, window);
        } else {
          MPI_Get(slot.in.data, bytes, MPI_BYTE, peer, at, bytes, MPI_BYTE, window);
        }
        if (blocking) MPI_Win_flush(peer, window);
      }
      if (!blocking) MPI_Win_flush(peer, window);
    }
  }

  std::vector<MPI_Request> requests_;
};

void add_mpi_loops(Registry& registry) {
  using namespace operations;
  add_loops<mpi::Transport, MpiLatency, Send, Put, Get, Bcast, Allreduce>(
      registry, "latency", detail::latency_test::pattern_info);
  add_loops<mpi::Transport, MpiFlood, Send, Put, Get>(registry, "flood",
                                                      detail::flood_test::pattern_info);
}

const Loops mpi_loops("mpi", add_mpi_loops);

}  // namespace
}  // namespace wirelap::overhead
