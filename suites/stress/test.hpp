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
      : net_(backend.net()),
        key_(planned.key),
        exchanges_(backend, planned),
        window_(net_, 2 * exchanges_.messages + 2),
        keeps_early_sends_(backend.limits().most_unmatched(1) > exchanges_.messages) {}

  void allocate() override { exchanges_.allocate(); }
  [[nodiscard]] CaseTraits traits() const override { return exchanges_.traits(); }
  void fill(std::uint64_t seed, bool /*to_check*/) override { exchanges_.fill(seed); }
  std::optional<std::string> check() override { return exchanges_.check(); }

  Reading run(std::size_t steps, std::span<double> /*laps*/) override {
    adopt_mode(net_, key_);
    line_up(net_);
    Reading reading;
    if (exchanges_.partners == axes::Partners::alltoall) {
      net_.run(all_to_all(steps, reading));
    } else if (in_flight.find(key_)) {
      net_.run(in_windows(steps, reading));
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
        for (int block = 0; block < blocks; ++block) window_.post(exchange(block).send);
        for (int block = 0; block < blocks; ++block) window_.post(exchange(block).receive);
        co_await window_.wait();
      }
      std::swap(out, in);
    }
    reading = watch.stop(steps);
  }

  /// As `with_neighbors`, for large messages. On a stream such as TCP, the answer to a message's
  /// handshake can wait behind data that goes the other way, and the directions then take turns. So
  /// a ring sends one way round at a time, and a pair answers all handshakes before any data flows.
  Task in_windows(std::size_t steps, Reading& reading) {
    const int blocks = blocks_in_buffer(exchanges_.partners, net_.size());
    const int count = static_cast<int>(exchanges_.messages);
    const std::size_t bytes = key_.bytes.value_or(0);
    Step step = exchanges_.cycle.front();
    Buffer out = exchanges_.out;
    Buffer in = exchanges_.in;
    const Stopwatch watch(net_);
    for (std::size_t done = 0; done < steps && step.to != net_.rank(); ++done) {
      for (int first = 0; first < blocks * count; first += count) {
        const Duration start = net_.now();
        for (int tag = first; tag < first + count; ++tag)
          window_.post(op::Send{step.to, out.block(tag, bytes), tag});
        if (step.to == step.from && keeps_early_sends_) {
          window_.post(op::Send{step.to, no_data, signal_tag});
          co_await net_.receive(step.from, no_data, signal_tag);
          let_partner_stop_polling();
        }
        for (int tag = first; tag < first + count; ++tag)
          window_.post(op::Receive{step.from, in.block(tag, bytes), tag});
        co_await window_.wait();
        last_window_ = net_.now() - start;
        std::swap(step.to, step.from);
      }
      std::swap(out, in);
    }
    reading = watch.stop(steps * exchanges_.messages);
  }

  /// Posting a receive answers its handshake. A partner that read the answer while it still polled
  /// for the signal would send its data ahead of its own answers. No message can tell that it has
  /// stopped polling, so this waits outside the library, for a hundredth of a window's time.
  void let_partner_stop_polling() {
    const Duration pause = last_window_ / 100;
    for (const Duration due = net_.now() + pause; net_.now() < due;) {
      net_.job().pulse().relax();
      compute_until(net_, std::min(due, net_.now() + pause / 16 + Duration(1)));
    }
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
  /// A signal can pass a window's sends before their receives are posted.
  bool keeps_early_sends_;
  Duration last_window_{};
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
