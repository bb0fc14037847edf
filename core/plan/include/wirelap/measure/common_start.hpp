#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <wirelap/plan/backend.hpp>
#include <wirelap/results/statistics.hpp>

namespace wirelap::detail {

/// Spins outside the library until the clock reaches `due`. Returns the clock's last value.
template <Messaging Net>
Duration compute_until(Net& net, Duration due) {
  if constexpr (Simulated<typename Net::TransportType>) {
    net.transport().compute(std::max(due - net.now(), Duration{}));
  }
  Duration now = net.now();
  while (now < due) now = net.now();
  return now;
}

/// Lets the ranks of a network agree on an instant at which none is inside the library. Ranks leave
/// a plain barrier up to a latency apart. It uses only messages, so no choice of the library's
/// collectives changes it. Every call is collective, unless it says otherwise.
template <Messaging Net>
class CommonStart {
 public:
  /// Not collective.
  CommonStart(Net& net, Backend& backend)
      : net_(net), clock_(net.job().common_clock()), memory_(backend.allocate(2 * most_bytes)) {}

  /// Brings the common clock up to date. All of the job's ranks call this before a batch.
  void synchronize() {
    if (clock_.is_shared) return;
    const bool is_first = !clock_.has_fix();
    take_fix();
    if (!is_first) return;
    Job& job = net_.job();
    const Duration now = net_.now();
    const Duration error = clock_.error_at(now);
    clock_.is_shared = job.placement().one_machine && !job.any(clock_.to_common(now) != now);
    if (clock_.is_shared) return;
    // The drift needs a second fix, long enough after the first for their errors not to matter.
    using namespace std::chrono_literals;
    const Duration longest(static_cast<Duration::rep>(job.max(static_cast<double>(error.count()))));
    poll_until(net_.now() + std::clamp<Duration>(1000 * longest, 20ms, 500ms));
    take_fix();
  }

  /// Measures how far in advance a start must be agreed for every rank to hear of it in time.
  void calibrate() {
    std::array<double, 9> delays{};
    lead = {};
    for (double& delay : delays) {
      const Duration start = agree();
      delay = static_cast<double>((net_.now() - start).count());
    }
    std::array longest{Duration(static_cast<Duration::rep>(median(delays)))};
    take_largest(net_, longest);
    lead = 2 * std::max(longest[0], Duration{}) + std::chrono::microseconds(1);
  }

  /// Returns the next start by this rank's clock: `lead` after the last rank has called this.
  Duration agree() {
    std::array now{clock_.to_common(net_.now())};
    take_largest(net_, now);
    return clock_.to_own(now[0] + lead);
  }

  /// Replaces each of `values` by the largest that any rank of `ranks` has there.
  void take_largest(Net& ranks, std::span<Duration> values) {
    const Buffer out = memory_->buffer().first(values.size_bytes());
    const Buffer in = memory_->buffer().slice(most_bytes, values.size_bytes());
    std::ranges::copy(values, out.as<Duration>().begin());
    ranks.run(portable::run(ranks, op::Allreduce{out, in, ElementType::int64, ReduceOp::max}));
    std::ranges::copy(in.as<Duration>(), values.begin());
  }

  /// Sends nothing until `due`, and keeps the library progressing. Not collective.
  void poll_until(Duration due) {
    if constexpr (Simulated<typename Net::TransportType>) compute_until(net_, due);
    while (net_.now() < due) {
      net_.poll();
      net_.job().pulse().relax();
    }
  }

  Duration lead{};

 private:
  static constexpr std::size_t most_bytes = 8 * sizeof(Duration);
  static constexpr int tag = max_user_tag + 1;

  /// Each rank asks its parent in a binomial tree for the common time. The parent read that between
  /// the question and the answer, which bounds the offset from both sides.
  void take_fix() {
    constexpr int trials = 8;
    Net& net = net_.whole();
    const Tree tree(net.rank(), net.size(), 0);
    const Buffer question = memory_->buffer().slice(most_bytes, 2 * sizeof(Duration));
    const Buffer answer = memory_->buffer().first(2 * sizeof(Duration));
    Duration& time = answer.as<Duration>()[0];
    Duration& error = answer.as<Duration>()[1];
    Duration least = Duration::min();
    Duration most = Duration::max();
    for (int trial = 0; trial < trials && !tree.is_root(); ++trial) {
      const Duration asked = net.now();
      net.call(op::Send{tree.parent(), question, tag});
      net.call(op::Receive{tree.parent(), answer, tag});
      most = std::min(most, clock_.to_common(net.now()) - time);
      least = std::max(least, clock_.to_common(asked) - time);
    }
    const Duration now = net.now();
    const Duration ahead = now - clock_.to_common(now);
    // Processes on one machine read one clock, unless a time namespace shifts it.
    const bool is_same =
        tree.is_root() || (net.job().placement().one_machine && ahead + least <= Duration{} &&
                           ahead + most >= Duration{});
    clock_.add(is_same ? CommonClock::Fix{now}
                       : CommonClock::Fix{now, ahead + (least + most) / 2,
                                          error + std::chrono::abs(most - least) / 2});
    for (int distance = tree.furthest(); distance > 0; distance /= 2) {
      for (int trial = 0; trial < trials; ++trial) {
        net.call(op::Receive{tree.child(distance), question, tag});
        error = clock_.error_at(net.now());
        time = clock_.to_common(net.now());
        net.call(op::Send{tree.child(distance), answer, tag});
      }
    }
  }

  Net& net_;
  CommonClock& clock_;
  std::unique_ptr<Memory> memory_;
};

}  // namespace wirelap::detail
