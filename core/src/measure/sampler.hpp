#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>
#include <wirelap/measure/kernel.hpp>
#include <wirelap/measure/plan.hpp>

namespace wirelap {

/// A kernel under measurement, and what the sampler has learned of it.
struct Subject {
  Kernel* kernel = nullptr;
  const Kernel* like = nullptr;  ///< For `Kernel::calibrate`.
  std::string name{};            ///< For messages.
  std::optional<bool> verified{};
  std::optional<std::string> failure{};
  std::size_t iterations = 0;
  std::size_t lead_in = 0;  ///< Untimed iterations before each sample, to refill the caches.
  double cost = 0;          ///< Seconds that one sample takes, with all that surrounds it.
  Lanes own{};
  Lanes slowest{};
  Lanes mean{};
  Metrics extras{};  ///< Figures that come from the way of sampling, not from the kernel.
};

/// Turns kernels into samples. Every call is collective, and leaves all ranks with the same counts.
class Sampler {
 public:
  explicit Sampler(Job& job);

  /// Checks the data, warms up and calibrates. A failed check sets `failure`.
  void prepare(Subject& subject, const Sampling& sampling);

  /// Samples the prepared subjects that have not failed, in interleaved rounds.
  void sample(std::span<Subject> subjects, const Sampling& sampling);

  /// One sample of a count that somebody else has chosen, in place of any before it.
  void sample_once(Subject& subject, std::size_t iterations, const Sampling& sampling);

  /// The subject whose kernel ran last: the one to blame for an exception.
  [[nodiscard]] const Subject* current() const { return current_; }

  /// Takes a line for each interval of a long run, on rank 0.
  std::function<void(const std::string&)> narrate;

 private:
  struct Endurance {
    double total = 0;
    double agreeing = 0;
  };

  /// Rotated, and reversed every other round: a case gains from following one that shares its
  /// buffers, so each must follow the other equally often.
  static std::size_t whose_turn(std::size_t round, std::size_t turn, std::size_t count) {
    return ((round % 2 == 0 ? turn : count - 1 - turn) + round / 2) % count;
  }

  void endure(std::span<Subject* const> subjects, const Sampling& sampling);
  void take_interval(Subject& subject, double until, Endurance& so_far);
  void check(Subject& subject);
  void turn_to(const Subject& subject);
  double run(Subject& subject, std::size_t iterations, std::span<double> laps = {});
  void verify(Subject& subject);
  void size_batch(Subject& subject, const Sampling& sampling);
  std::size_t choose_rounds(std::span<Subject* const> subjects, const Sampling& sampling);
  void take_rounds(std::span<Subject* const> subjects, std::size_t rounds);
  void take_sample(Subject& subject);
  void combine(Subject& subject);
  void take_tail(Subject& subject, const Sampling& sampling);
  std::size_t agreed(double count);

  Job& job_;
  double shortest_batch_;
  std::uint64_t pass_ = 0;
  const Subject* current_ = nullptr;
};

}  // namespace wirelap
