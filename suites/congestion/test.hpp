#pragma once

// congestion: small operations among the even ranks, while the odd ranks flood each other.
// docs/reference/tests/congestion.md has the definition.

#include <wirelap/suites/parts/ping_pong.hpp>
#include <wirelap/suites/parts/test_entry.hpp>

#include "traffic.hpp"

namespace wirelap::detail::congestion_test {

template <Transport T>
class Congestion final : public CaseKernel {
 public:
  Congestion(BackendOf<T>& backend, const Case& planned, VictimOperation operation)
      : backend_(backend),
        net_(backend.net()),
        key_(planned.key),
        traffic_(backend, planned, operation),
        window_(net_, burst * static_cast<std::size_t>(net_.size() + 1)),
        stop_(net_) {}

  void allocate() override {
    half_ = backend_.team("even or odd", net_.rank() % 2);
    traffic_.allocate();
  }
  [[nodiscard]] CaseTraits traits() const override { return traffic_.traits(); }
  void fill(std::uint64_t seed, bool /*to_check*/) override { traffic_.fill(seed); }
  std::optional<std::string> check() override { return traffic_.check(); }

  Reading run(std::size_t iterations, std::span<double> laps) override {
    adopt_mode(net_, key_);
    line_up(net_);
    Reading reading;
    if (traffic_.is_victim) {
      net_.run(run_victim(iterations, laps, reading));
    } else if (traffic_.load != axes::Load::none) {
      // The load is the same whatever the victims' mode.
      net_.set_mode(Mode::nonblocking);
      net_.run(run_aggressor());
    }
    return reading;
  }

 private:
  /// The tag of two notices: rank 1 reports to rank 0 that the flood is under way, and rank 0
  /// reports back that the timing is over.
  static constexpr int notice_tag = signal_tag + 2;

  Task run_victim(std::size_t count, std::span<double> laps, Reading& reading) {
    const bool takes_notices = traffic_.load != axes::Load::none && half_->rank() == 0;
    if (takes_notices) co_await net_.receive(1, no_data, notice_tag);
    co_await portable::run(*half_, op::Barrier{});
    const int partner = traffic_.partner;
    if (traffic_.operation == VictimOperation::allreduce) {
      const op::Allreduce sum{traffic_.out, traffic_.in, ElementType::float64};
      Stopwatch watch(net_, 1, laps);
      for (std::size_t call = 0; call < count; ++call) {
        co_await portable::run(*half_, sum, traffic_.scratch);
        watch.lap(call);
      }
      reading = watch.stop(count);
    } else if (partner != Site::nobody) {
      const FixedMessage message{op::Send{partner, traffic_.out},
                                 op::Receive{partner, traffic_.in}};
      co_await ping_pong(net_, window_, partner, net_.rank() < partner, message, count, laps,
                         reading);
    }
    co_await portable::run(*half_, op::Barrier{});
    if (takes_notices) co_await net_.send(1, no_data, notice_tag);
  }

  /// Sends bursts until the first aggressor broadcasts that the victims are done.
  Task run_aggressor() {
    const bool takes_notices = half_->rank() == 0;
    const op::Bcast done{traffic_.scratch.first(1), 0};
    if (takes_notices) stop_.post(op::Receive{0, no_data, notice_tag});
    for (bool first = true; first || done.data.data[0] == std::byte{0}; first = false) {
      if (!first) traffic_.before_next_burst();
      post_burst();
      co_await window_.wait();
      if (takes_notices && first) co_await net_.send(0, no_data, notice_tag);
      done.data.data[0] = std::byte{takes_notices && stop_.done()};
      co_await portable::run(*half_, done);
    }
    co_await stop_.wait();
  }

  void post_burst() {
    const int self = half_->rank();
    for (int step = 1; step < half_->size(); ++step) {
      const int to = ahead(*half_, step);
      const int from = behind(*half_, step);
      for (int message = 0; message < burst; ++message) {
        if (traffic_.floods(from, self))
          window_.post(op::Receive{half_->rank_in_job(from), traffic_.inbox(from, message)});
        if (traffic_.floods(self, to)) window_.post(op::Send{half_->rank_in_job(to), traffic_.out});
      }
    }
  }

  BackendOf<T>& backend_;
  Network<T>& net_;
  CaseKey key_;
  Traffic traffic_;
  std::shared_ptr<Network<T>> half_;  ///< The even or the odd ranks.
  Window<Network<T>> window_;
  Window<Network<T>> stop_;
};

struct Entry : TestEntry {
  static constexpr const char* name = "congestion";
  static Test test();

  template <Transport T>
  static void add_kernels(Registry& registry) {
    registry.add_kernel<T, Congestion<T>>(name, "latency", "", VictimOperation::ping_pong);
    registry.add_kernel<T, Congestion<T>>(name, "allreduce", "", VictimOperation::allreduce);
  }
};

}  // namespace wirelap::detail::congestion_test
