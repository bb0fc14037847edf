#include <fmt/ranges.h>

#include <cmath>
#include <wirelap/suites/tests/overlap/test.hpp>

#include "schedule/player.hpp"
#include "test.hpp"

namespace wirelap::detail::step_test {
namespace {

/// Steps follow each other as in a program, so a batch has several.
constexpr std::size_t fewest_steps = 3;

class Step final : public CaseKernel {
 public:
  Step(std::unique_ptr<Port> port, const Case& planned)
      : port_(std::move(port)),
        job_(port_->backend.job()),
        key_(planned.key),
        schedule_(schedule_of(key_, job_.rank())),
        player_(*port_, schedule_,
                planned.demands.abilities.buffers.of_rank(job_.rank(), key_.ranks)) {}

  void allocate() override {
    port_->make_teams(schedule_);
    transfers_ = player_.keep_buffers();
    if (axes::work_kind.of(key_) == axes::WorkKind::memory) port_->work.use_memory();
  }

  [[nodiscard]] CaseTraits traits() const override {
    CaseTraits traits{.step = fewest_steps, .takes_part_steps = true, .repeats_data = true};
    overlap_test::add_overlap_metrics(key_, job_.clock(), traits);
    facts::work_steps.set(traits.resolved, steps_);
    facts::across_hosts.set(traits.resolved, job_.placement().hosts.size() > 1);
    if (axes::shape.of(key_) != axes::StepShape::incast) {
      const Torus grid(0, key_.ranks, axes::dims.of(key_));
      facts::grid.set(traits.resolved, fmt::format("{}", fmt::join(grid.extents(), "x")));
    }
    return traits;
  }

  void fill(std::uint64_t seed, bool to_check) override {
    checks_each_ = to_check;
    is_fresh_ = true;
    data_.emplace(schedule_, job_.rank(), seed);
    for (Transfer& transfer : transfers_) data_->fill(transfer);
  }
  std::optional<std::string> check() override {
    for (const Transfer& transfer : transfers_) data_->check(transfer);
    return data_->fault();
  }
  void end_checks() override { checks_each_ = false; }
  void check_within(const std::function<void()>& check_and_fill) override {
    check_and_fill_ = check_and_fill;
  }

  void calibrate(std::any& calibration) override {
    if (!calibration.has_value()) {
      calibration = overlap_test::steps_of_work(
          job_, axes::work.of(key_), 1,
          [this](std::size_t steps) {
            Reading alone(time_steps(steps, {}), static_cast<double>(steps));
            alone.set(overlap_test::comm_time, alone.time);
            return alone;
          },
          [this](std::size_t steps) {
            const Duration start = port_->now();
            port_->compute(steps);
            return seconds(port_->now() - start) - job_.clock().cost;
          });
    }
    steps_ = std::any_cast<std::size_t>(calibration);
  }

  Reading run(std::size_t steps, std::span<double> /*laps*/) override {
    const Duration start = port_->now();
    const double scale = static_cast<double>(steps_) / units_of_work;
    Reading reading;
    const auto each = [&](Duration total) { return seconds(total) / static_cast<double>(steps); };
    reading.set(overlap_test::comm_time, each(time_steps(steps, {})));
    reading.set(overlap_test::work_time,
                each(time_steps(steps, {.steps_per_unit = scale, .communicates = false})));
    reading.time = each(time_steps(steps, {.steps_per_unit = scale}));

    // The parts come from steps of their own, whose reads of the clock would inflate `time`.
    Accounts parts{.communication = std::vector<Duration>(accounts)};
    const std::size_t few = (steps + fewest_steps - 1) / fewest_steps;
    time_steps(few, {.steps_per_unit = scale, .accounts = &parts});
    for (const auto& [name, account] : {std::pair{overlap_test::post_time, posting},
                                        {overlap_test::poll_time, polling},
                                        {overlap_test::wait_time, waiting}})
      reading.set(name, seconds(parts.communication[account]) / static_cast<double>(few));
    reading.set(overlap_test::hidden_time_error, HUGE_VAL);
    reading.elapsed = seconds(port_->now() - start);
    return reading;
  }

 private:
  Duration time_steps(std::size_t steps, Play how) {
    const Wait wait = key_.mode == Mode::blocking ? Wait::native : axes::wait.of(key_);
    const auto timed = [&](std::size_t count) {
      const Duration start = port_->now();
      for (; count > 0; --count) player_.play(how);
      return port_->now() - start;
    };
    if (!how.communicates) return timed(steps);
    Duration total{};
    for (; checks_each_ && steps > 0; --steps) {
      if (!is_fresh_) check_and_fill_();
      is_fresh_ = false;
      port_->line_up(wait);
      total += timed(1);
    }
    if (checks_each_) return total;
    // After an untimed step the ranks, and the queues between them, are as in a program's loop.
    port_->line_up(wait);
    player_.play({.steps_per_unit = how.steps_per_unit});
    return timed(steps);
  }

  std::unique_ptr<Port> port_;
  Job& job_;
  CaseKey key_;
  Schedule schedule_;
  Player player_;
  std::span<Transfer> transfers_;
  std::optional<DataCheck> data_;
  std::function<void()> check_and_fill_;
  bool checks_each_ = false;
  bool is_fresh_ = false;  ///< No step has run since the last `fill`.
  std::size_t steps_ = 0;  ///< Of `Work`, in one step of the application.
};

}  // namespace

std::unique_ptr<CaseKernel> make_kernel(std::unique_ptr<Port> port, const Case& planned) {
  return std::make_unique<Step>(std::move(port), planned);
}

}  // namespace wirelap::detail::step_test
