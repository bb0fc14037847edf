#pragma once

// All ranks exchange at once, and each step sends on what the last one received.

#include <wirelap/suites/line_up.hpp>
#include <wirelap/suites/patterns/rig.hpp>
#include <wirelap/suites/patterns/stopwatch.hpp>

namespace wirelap::detail {

/// Data is passed on for as long as the case runs, so a check at any time finds what any earlier
/// step has corrupted.
class StressRig : public Kernel {
 public:
  void allocate() override;
  void fill(std::uint64_t pass, bool to_check) override;
  std::optional<std::string> check() override;
  void report(const Lanes& slowest, const Lanes& mean, Row& row) const override;
  [[nodiscard]] Metrics report_rank(const Lanes& own) const override;

 protected:
  enum class Partners : unsigned char { ring, pairwise, alltoall };
  struct Step {
    int shift;  ///< The ring's d, or the pairs' k.
    int to;
    int from;
  };

  StressRig(Backend& backend, const Case& planned);

  /// The steps that `run` should take: one where a check follows.
  [[nodiscard]] std::size_t steps_for(std::size_t iterations) const {
    return checking_ ? 1 : iterations;
  }
  /// Follows the data through the steps just taken, and adds the bytes sent to `timing`.
  void account(std::size_t steps, Timing& timing);

  Backend& backend_;
  CaseKey key_;
  Partners partners_ = Partners::ring;
  std::vector<Step> cycle_;
  std::size_t next_ = 0;  ///< In the cycle.
  Buffer out_;
  Buffer in_;

 private:
  void trace(const Step& step);
  void expect(Buffer buffer, Expectation& expected) const;
  void start_trail();

  int rank_;
  std::size_t bytes_;
  bool checking_ = false;
  Payload payload_;
  // Rank r holds the data of rank `sign_ * r + offset_`; after an all-to-all, transposed.
  int sign_ = 1;
  int offset_ = 0;
  bool transposed_ = false;
  std::unique_ptr<Memory> memory_;
};

template <Transport T>
class Stress final : public OnNetwork<T, StressRig> {
  using Base = OnNetwork<T, StressRig>;
  using Base::net_, Base::cycle_;

 public:
  Stress(BackendOf<T>& backend, const Case& planned) : Base(backend, planned) {}

  Timing run(std::size_t iterations, std::span<double> /*laps*/) override {
    const std::size_t steps = this->steps_for(iterations);
    adopt_mode(net_, this->key_);
    line_up(net_);
    Timing timing;
    net_.run(this->partners_ == Base::Partners::alltoall ? all_to_all(steps, timing)
                                                         : in_pairs(steps, timing));
    this->account(steps, timing);
    return timing;
  }

 private:
  Task in_pairs(std::size_t steps, Timing& timing) {
    Network<T>& net = net_;
    std::array<op::Exchange, 2> turns{
        {{{0, this->out_}, {0, this->in_}}, {{0, this->in_}, {0, this->out_}}}};
    op::Exchange* turn = turns.data();
    op::Exchange* other = turn + 1;
    const int rank = net.rank();
    const Stopwatch watch(net);
    for (std::size_t step = 0, place = this->next_; step < steps; ++step) {
      turn->send.peer = cycle_[place].to;
      turn->receive.peer = cycle_[place].from;
      if (++place == cycle_.size()) place = 0;
      if (turn->send.peer == rank) continue;
      co_await net.perform(*turn);
      std::swap(turn, other);
    }
    timing = watch.stop(steps);
  }

  Task all_to_all(std::size_t steps, Timing& timing) {
    op::Alltoall turn{this->out_, this->in_};
    const Stopwatch watch(net_);
    for (std::size_t step = 0; step < steps; ++step) {
      co_await portable::run(net_, turn);
      std::swap(turn.out, turn.in);
    }
    timing = watch.stop(steps);
  }
};

}  // namespace wirelap::detail
