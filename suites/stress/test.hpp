#pragma once

// stress: all ranks exchange at once. docs/reference/tests/stress.md has the definition.

#include <wirelap/coro/window.hpp>
#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/parts/stopwatch.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

#include "exchanges.hpp"

namespace wirelap::detail::stress_test {

template <Transport T>
class Stress final : public CaseKernel {
 public:
  Stress(BackendOf<T>& backend, const Case& planned)
      : net_(backend.net()), key_(planned.key), exchanges_(backend, planned), window_(net_, 4) {}

  void allocate() override { exchanges_.allocate(); }
  [[nodiscard]] CaseTraits traits() const override { return exchanges_.traits(); }
  void fill(std::uint64_t seed, bool to_check) override { exchanges_.fill(seed, to_check); }
  std::optional<std::string> check() override { return exchanges_.check(); }

  Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    const std::size_t steps = exchanges_.steps_for(iterations);
    adopt_mode(net_, key_);
    line_up(net_);
    Reading reading;
    if (exchanges_.partners == axes::Partners::alltoall) {
      net_.run(all_to_all(steps, reading));
    } else if (is_random(key_)) {
      net_.run(with_neighbors(steps, reading));
    } else {
      net_.run(in_pairs(steps, reading));
    }
    exchanges_.advance(steps, reading);
    return reading;
  }

 private:
  Task in_pairs(std::size_t steps, Reading& reading) {
    Network<T>& net = net_;
    const std::span<const Step> cycle = exchanges_.cycle;
    // The two buffers change places after each step.
    std::array<op::Exchange, 2> turns{
        {{{0, exchanges_.out}, {0, exchanges_.in}}, {{0, exchanges_.in}, {0, exchanges_.out}}}};
    op::Exchange* turn = turns.data();
    op::Exchange* other = turn + 1;
    const int rank = net.rank();
    const Stopwatch watch(net);
    for (std::size_t step = 0, place = exchanges_.next; step < steps; ++step) {
      turn->send.peer = cycle[place].to;
      turn->receive.peer = cycle[place].from;
      if (++place == cycle.size()) place = 0;
      if (turn->send.peer == rank) continue;
      co_await net.perform(*turn);
      std::swap(turn, other);
    }
    reading = watch.stop(steps);
  }

  /// Exchanges with the neighbours in a random pattern. A pair swaps one block, and a ring sends
  /// one block each way round.
  Task with_neighbors(std::size_t steps, Reading& reading) {
    const std::array<int, 2> neighbors{exchanges_.cycle.front().to, exchanges_.cycle.front().from};
    const int blocks = blocks_in_buffer(exchanges_.partners, net_.size());
    Buffer out = exchanges_.out;
    Buffer in = exchanges_.in;
    const std::size_t bytes = key_.bytes.value_or(0);
    const auto exchange = [&](int block) {
      const auto own = static_cast<std::size_t>(block);
      return op::Exchange{{neighbors[own], out.block(block, bytes), block},
                          {neighbors[1 - own], in.block(block, bytes), block}};
    };
    const Stopwatch watch(net_);
    for (std::size_t step = 0; step < steps && neighbors[0] != net_.rank(); ++step) {
      if (net_.blocking()) {
        for (int block = 0; block < blocks; ++block) net_.call(exchange(block));
      } else {
        // Sends first: on a stream such as TCP, a large message's handshake would otherwise wait
        // behind the data that comes the other way, and the two would take turns.
        for (int block = 0; block < blocks; ++block) window_.post(exchange(block).send);
        for (int block = 0; block < blocks; ++block) window_.post(exchange(block).receive);
        co_await window_.wait();
      }
      std::swap(out, in);
    }
    reading = watch.stop(steps);
  }

  Task all_to_all(std::size_t steps, Reading& reading) {
    op::Alltoall turn{exchanges_.out, exchanges_.in};
    const Stopwatch watch(net_);
    for (std::size_t step = 0; step < steps; ++step) {
      co_await portable::run(net_, turn);
      std::swap(turn.out, turn.in);
    }
    reading = watch.stop(steps);
  }

  Network<T>& net_;
  CaseKey key_;
  Exchanges exchanges_;
  Window<Network<T>> window_;
};

/// Replaces the rows of a case's random patterns with one row for them all.
void merge_patterns(std::vector<Row>& rows);

struct Entry : TestEntry {
  static constexpr const char* name = "stress";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    registry.add_kernel<T, Stress<T>>(name, "exchange");
  }
};

}  // namespace wirelap::detail::stress_test
