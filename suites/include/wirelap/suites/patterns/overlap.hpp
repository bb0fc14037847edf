#pragma once

// Communication alone, computation alone, and the two together. docs/overlap.md has the method.

#include <limits>
#include <wirelap/suites/patterns/latency.hpp>
#include <wirelap/suites/patterns/starting_gun.hpp>
#include <wirelap/suites/patterns/work.hpp>

namespace wirelap::detail {

class OverlapRig : public Rig {
 public:
  void calibrate(const Kernel* like) override;
  void report(const Lanes& slowest, const Lanes& mean, Row& row) const override;
  [[nodiscard]] Metrics report_rank(const Lanes& own) const override;

 protected:
  enum Lane : unsigned char { together, alone, working, posting, polling, waiting };

  OverlapRig(Backend& backend, const Case& planned, const OperationRecord& operation);

  /// Seconds that `steps` of the work take here.
  virtual double time_work(std::size_t steps) = 0;
  virtual void time_the_start() = 0;

  Work work_;
  bool computes_ = false;
  std::size_t polls_ = 0;
  std::size_t steps_per_stretch_ = 0;  ///< The polls cut the work into equal stretches.
};

/// One loop serves every operation: what is long enough to overlap does not notice a virtual call.
template <Transport T>
class OverlapLoop : public OnNetwork<T, OverlapRig> {
  using Base = OnNetwork<T, OverlapRig>;
  using Base::polls_, Base::computes_, Base::together, Base::alone, Base::working, Base::posting,
      Base::polling, Base::waiting;
  using Totals = std::array<Duration, Timing::lane_count>;

 public:
  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    adopt_mode(net_, this->key_);
    gun_.synchronize_clocks();
    Totals totals{};
    const Duration start = net_.now();
    net_.run(iterate(iterations, totals));
    line_up(net_);

    Timing timing{.elapsed = seconds(net_.now() - start)};
    const auto note = [&](std::size_t lane, std::size_t clock_reads) {
      timing.lanes[lane] = seconds(totals[lane]) / static_cast<double>(iterations) -
                           static_cast<double>(clock_reads) * this->clock_cost_;
    };
    if (computes_) note(working, 1);
    if (computes_ || communicates()) {
      for (const std::size_t lane : {together, alone, posting, waiting}) note(lane, 1);
      note(polling, computes_ ? polls_ : 0);
    }
    return timing;
  }

 protected:
  using Base::net_, Base::site_;

  OverlapLoop(BackendOf<T>& backend, const Case& planned, const OperationRecord& operation)
      : Base(backend, planned, operation), window_(net_), gun_(net_) {}

  void allocate() override {
    Base::allocate();
    gun_.allocate(this->backend_);
  }

  Window<Network<T>> window_;

 private:
  virtual void choose_root() = 0;
  virtual void post() = 0;

  [[nodiscard]] bool communicates() const {
    return site_.origin || (site_.target && !this->passive_);
  }

  /// Between two starts a rank is in a barrier, which is where a passive target makes progress.
  Task iterate(std::size_t count, Totals& totals) {
    const bool flushes = site_.origin && site_.completion == Completion::local;
    const Slot& slot = this->slots_.front();
    for (std::size_t iteration = 0; iteration < count; ++iteration) {
      choose_root();

      Duration start = gun_.start();
      post();
      co_await window_.wait();
      totals[alone] += net_.now() - start;
      if (flushes) co_await flush_puts(net_, site_, slot);

      start = gun_.start();
      compute([] {});
      totals[working] += net_.now() - start;

      start = gun_.start();
      post();
      compute([this] { window_.poll(); });
      co_await window_.wait();
      totals[together] += net_.now() - start;
      if (flushes) co_await flush_puts(net_, site_, slot);

      // Once more to see where the time goes, since these reads of the clock would add to it.
      start = gun_.start();
      post();
      totals[posting] += net_.now() - start;
      compute([this, &totals] {
        const Duration before = net_.now();
        window_.poll();
        totals[polling] += net_.now() - before;
      });
      start = net_.now();
      co_await window_.wait();
      totals[waiting] += net_.now() - start;
      if (flushes) co_await flush_puts(net_, site_, slot);
    }
  }

  [[gnu::always_inline]] void compute(auto between_stretches) {
    if (!computes_) return;
    for (std::size_t poll = 0; poll < polls_; ++poll) {
      work(this->steps_per_stretch_);
      between_stretches();
    }
    work(this->steps_per_stretch_);
  }

  void work(std::size_t steps) {
    if constexpr (Simulated<T>) {
      net_.transport().compute(Duration(steps));
    } else {
      this->work_.run(steps);
    }
  }

  double time_work(std::size_t steps) override {
    const Duration start = net_.now();
    work(steps);
    return seconds(net_.now() - start) - this->clock_cost_;
  }

  void time_the_start() override { gun_.calibrate(); }

  StartingGun<Network<T>> gun_;
};

template <class F>
class Overlap final : public Bound<F, OverlapLoop<typename F::TransportType>> {
 public:
  Overlap(BackendOf<typename F::TransportType>& backend, const Case& planned, const F& form)
      : Overlap::Bound(backend, planned, form) {}

 private:
  void choose_root() override { static_cast<void>(this->next_issues(1)); }
  void post() override {
    if constexpr (F::shape == Shape::message) {
      if (this->site_.target) this->window_.post(this->arrivals_.front());
    }
    if (this->posts_) this->window_.post(this->issues_.front());
  }
};

}  // namespace wirelap::detail
