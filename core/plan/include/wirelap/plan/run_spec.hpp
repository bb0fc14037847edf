#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>
#include <wirelap/plan/backend_family.hpp>
#include <wirelap/plan/common_axes.hpp>
#include <wirelap/plan/settings.hpp>

namespace wirelap {

/// What to measure: a command line's tests and options, as typed values.
struct RunSpec {
  struct Counts {
    std::size_t iterations = 1;
    std::size_t warmup = 0;
    std::optional<Duration> longest{};  ///< Both shrink, if the iterations would take longer.
  };

  std::vector<std::string> tests{};  ///< None for the default ones.
  Settings settings{};
  /// Counts that depend on the size, in place of `axes::iterations` and `axes::warmup`.
  std::function<Counts(std::uint64_t bytes)> counts{};
  /// Each metric of `axes::tail`, and the share of the operations that are at most that slow.
  std::vector<std::pair<std::string, double>> percentiles = Sampling().percentiles;

  // For the results' context.
  std::string label{};
  std::vector<std::string> command{};

  // For a front end that stands in for another program.

  /// What to measure on so many ranks, in place of `tests`. All run on this spec's back ends.
  std::function<std::vector<RunSpec>(int ranks)> parts{};
  /// Changes a case's key to that of its row.
  std::function<void(CaseKey&)> name_row{};
  bool tail_of_mean = false;      ///< As in `Sampling`.
  bool lists_every_rank = false;  ///< `per_rank` stays whole, however large the job.
};

/// Every case of a run. All ranks have the same one.
struct Plan {
  RunSpec spec{};
  std::vector<BackendChoice> backends{};
  std::vector<Group> groups{};
  std::vector<std::string> unused_options{};  ///< Those that were set, and apply to no case.
};

}  // namespace wirelap
