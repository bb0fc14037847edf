#include <fmt/format.h>

#include <cmath>

#include "recording.hpp"
#include "schedule/player.hpp"
#include "test.hpp"

namespace wirelap::detail::replay_test {
namespace {

/// A reading's series need names that outlive it. There is one for each of `Recording::calls`.
constexpr std::array<const char*, most_named_calls> call_series{"0", "1", "2", "3", "4", "5"};

/// Work that is longer or shorter than recorded by this share gets a warning.
constexpr double most_work_error = 0.1;

class Replay final : public CaseKernel {
 public:
  Replay(std::unique_ptr<Port> port, const Case& planned)
      : port_(std::move(port)),
        job_(port_->backend.job()),
        key_(planned.key),
        recording_(std::static_pointer_cast<const Recording>(planned.input)),
        player_(*port_, *recording_->schedule, MemoryKind::host) {
    // A rank may wait for another's work for as long as it did in the recording.
    const double slowness = std::max(1.0, 1 / axes::speedup.of(key_).factor);
    job_.pulse().allow_silence(
        std::chrono::duration_cast<Duration>(2 * slowness * recording_->longest_call));
    for (const Action& action : recording_->schedule->actions) asked_ += action.work;
    asked_ /= 1e9 * axes::speedup.of(key_).factor;
  }
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay() override { job_.pulse().allow_silence({}); }

  void allocate() override { port_->make_teams(*recording_->schedule); }

  [[nodiscard]] CaseTraits traits() const override {
    CaseTraits traits{.series = {comm_time, work_vs_asked}, .warnings = recording_->warnings};
    traits.series.insert(traits.series.end(), call_series.begin(), call_series.end());
    if (!recording_->program.empty()) facts::program.set(traits.resolved, recording_->program);
    if (!recording_->why_partial.empty())
      facts::partial.set(traits.resolved, recording_->why_partial);
    facts::across_hosts.set(traits.resolved, job_.placement().hosts.size() > 1);
    if (const std::size_t ahead = player_.receives_ahead(); ahead > 0) {
      facts::receives_ahead.set(traits.resolved, ahead);
      traits.warnings.emplace_back(fmt::format(
          "the program relies on sends being buffered, and would hang on {} as it is set up here; "
          "the replay posts receives ahead of their turn instead",
          key_.backend));
    }
    traits.row_metrics = [recording = recording_](const Samples& /*slowest*/, const Samples& mean,
                                                  Row& row) {
      row.metrics[comm_time] = time_metric(mean.at(comm_time));
      row.metrics[work_vs_asked] = summarize(mean.at(work_vs_asked), "1", Better::neither);
      row.metrics[recorded_time] = {.unit = "s", .value = recording->length};
      row.metrics[uncovered] = {.value = recording->uncovered};
      for (std::size_t call = 0; call < recording->calls.size(); ++call)
        row.metrics[std::string(time_in) + recording->calls[call]] =
            time_metric(mean.at(call_series.at(call)));
      if (std::abs(row.value(work_vs_asked).value_or(1) - 1) <= most_work_error) return;
      row.warnings.emplace_back(
          "the work took over 10% more or less time than it should, as work_vs_asked shows; the "
          "processors changed their speed, or something else used them, such as the kernel's TCP");
    };
    return traits;
  }

  void fill(std::uint64_t seed, bool to_check) override {
    data_.reset();
    if (to_check) data_.emplace(*recording_->schedule, job_.rank(), seed);
  }
  std::optional<std::string> check() override {
    return std::exchange(data_, std::nullopt)->fault();
  }

  Reading run(std::size_t iterations, std::span<double> /*laps*/) override {
    const Wait wait = key_.mode == Mode::blocking ? Wait::native : axes::wait.of(key_);
    if (data_ || !is_rehearsed_) {
      port_->line_up(Wait::poll);
      const Duration start = port_->now();
      player_.rehearse(data_ ? &*data_ : nullptr);
      is_rehearsed_ = true;
      return {port_->now() - start, 1};
    }
    Accounts accounts{.communication = std::vector<Duration>(most_named_calls + 1)};
    const Play play{.steps_per_unit = steps_per_nanosecond() / axes::speedup.of(key_).factor,
                    .units_per_nanosecond = axes::speedup.of(key_).factor,
                    .accounts = &accounts};
    port_->line_up(wait);
    const Duration start = port_->now();
    for (std::size_t done = 0; done < iterations; ++done) player_.play(play);
    Reading reading(port_->now() - start, static_cast<double>(iterations));
    const auto each = [&](Duration total) {
      return seconds(total) / static_cast<double>(iterations);
    };
    reading.set(comm_time, reading.time - each(accounts.work));
    reading.set(work_vs_asked, asked_ > 0 ? each(accounts.work) / asked_ : 1);
    for (std::size_t call = 0; call < most_named_calls; ++call)
      reading.set(call_series.at(call), each(accounts.communication[call]));
    return reading;
  }

 private:
  /// How fast this rank works now, while all others work too.
  double steps_per_nanosecond() {
    constexpr std::size_t steps = 100'000;
    job_.barrier();
    std::array<double, 31> speeds{};
    for (double& speed : speeds) {
      const Duration start = port_->now();
      port_->compute(steps);
      speed = steps / (1e9 * (seconds(port_->now() - start) - job_.clock().cost));
    }
    return median(speeds);
  }

  std::unique_ptr<Port> port_;
  Job& job_;
  CaseKey key_;
  std::shared_ptr<const Recording> recording_;
  Player player_;
  double asked_ = 0;  ///< The seconds that the work should take.
  std::optional<DataCheck> data_;
  bool is_rehearsed_ = false;
};

}  // namespace

std::unique_ptr<CaseKernel> make_kernel(std::unique_ptr<Port> port, const Case& planned) {
  return std::make_unique<Replay>(std::move(port), planned);
}

}  // namespace wirelap::detail::replay_test
