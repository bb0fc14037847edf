#pragma once

// `wirelap compare`: decides for each case whether the new side is slower or faster than the base.

#include <map>
#include <span>
#include <string>
#include <vector>
#include <wirelap/plan/registry.hpp>

#include "files/launches.hpp"

namespace wirelap {

enum class Verdict : unsigned char { slower, faster, unclear, same };
std::string_view name_of(Verdict verdict);

/// What the time with the barrier says of a difference in the time of a collective.
enum class WithBarrier : unsigned char { agrees, doubtful, disagrees };

/// One side of a comparison.
struct Contender {
  std::string name;
  std::span<const Launches> jobs;
};

struct CompareOptions {
  double threshold = 0.05;
  std::map<std::string, std::string> matches{};  ///< `--match`: base back end to new back end.
  /// How many comparisons with this base share the 5% chance of a false alarm.
  std::size_t siblings = 1;
  /// Params that only say how a case was measured, with their defaults. A case from another
  /// program's log also matches one that differs in these.
  Fields params_of_method{};
  std::string metric{};  ///< `--metric`. If it is empty, each test names its own.
};

struct JobCase {
  std::string job;
  CaseKey key;
};

struct CaseComparison {
  std::string job;
  CaseKey key;  ///< The case's key on the base side.
  std::string new_backend;
  std::string metric;
  // Each side's median over its launches, as a scorecard has it.
  Metric base{};
  Metric next{};
  std::optional<double> base_time{};
  std::optional<double> new_time{};
  /// How many times worse the new side is. Absent where a figure is not above 0.
  std::optional<double> ratio{};
  std::optional<Interval> ci{};  ///< The 95% interval of `ratio`.
  bool is_worse = false;         ///< The estimate leans to the new side being slower.
  std::size_t launches = 0;      ///< The distinct launches of the side that has fewer.
  std::size_t rounds = 0;        ///< Rounds in which both sides ran; 0 if not paired.
  std::size_t trimmed = 0;       ///< Rounds left out at each end, in order of ratio.
  Verdict verdict = Verdict::unclear;
  WithBarrier with_barrier = WithBarrier::agrees;
  /// Set where the rounds in the middle tell another story than all of them: those two ratios.
  std::optional<std::pair<double, double>> middle_and_all{};
};

struct Comparison {
  Contender base;
  Contender next;
  CompareOptions options;
  std::vector<CaseComparison> cases{};
  /// Cases with a figure on one side only.
  std::vector<JobCase> only_base{};
  std::vector<JobCase> only_new{};
  // The next three count cases that have a figure in the base, each under the first that applies.
  std::size_t broken = 0;   ///< Failed in a new launch.
  std::size_t skipped = 0;  ///< Skipped in a new launch.
  std::size_t lost = 0;     ///< Lacks its figure in a new launch, and nothing shows that was meant.
  std::size_t wrong_data = 0;              ///< How many of `damage` are wrong data on the new side.
  std::vector<Damage> damage{};            ///< Of both sides.
  std::vector<std::string> differences{};  ///< How the two sides' contexts differ.
  std::vector<std::string> methods{};      ///< How the methods differ, if a side is a log.
  std::vector<std::string> warnings{};

  [[nodiscard]] std::size_t count(Verdict verdict) const;
  /// Whether any case's launches were paired by round.
  [[nodiscard]] bool is_paired() const;
  /// The fewest launches that any case rests on, or 0 without cases.
  [[nodiscard]] std::size_t launches() const;
  /// Whether sound evidence shows cases in common, and none is slower, broken, skipped or lost.
  [[nodiscard]] bool passes() const {
    return !cases.empty() && damage.empty() &&
           count(Verdict::slower) + broken + skipped + lost == 0;
  }
};

/// Matches jobs by name, unless each side has only one. The result points into the sides' jobs.
/// Throws `UsageError` for a back end in `matches` that a side lacks.
Comparison compare(const Contender& base, const Contender& next, const CompareOptions& options,
                   const Registry& registry);

}  // namespace wirelap
