#pragma once

// `wirelap compare`: decides for each case whether the new side is slower or faster than the base.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "files/folders.hpp"

namespace wirelap {

enum class Verdict : unsigned char { slower, faster, unclear, same };
std::string_view name_of(Verdict verdict);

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
};

struct JobCase {
  std::string job;
  CaseKey key;
};

struct CaseComparison {
  std::string job;
  CaseKey key;  ///< The case's key on the base side.
  std::string new_backend;
  double base_time = 0;  ///< Like `new_time`, the geometric mean of the launches' times.
  double new_time = 0;
  std::optional<Interval> ci{};  ///< The 95% interval of `ratio()`.
  std::size_t rounds = 0;        ///< Rounds in which both sides ran; 0 if not paired.
  std::size_t trimmed = 0;       ///< Rounds left out at each end, in order of ratio.
  Verdict verdict = Verdict::unclear;
  /// The ratio with the trimmed rounds included. Set only if it prevents the verdict `same`.
  std::optional<double> ratio_of_all{};

  [[nodiscard]] double ratio() const { return new_time / base_time; }
};

struct Comparison {
  Contender base;
  Contender next;
  CompareOptions options;
  std::vector<CaseComparison> cases{};
  /// Cases with a time on one side only.
  std::vector<JobCase> only_base{};
  std::vector<JobCase> only_new{};
  // The next three count cases that have a time in the base, each under the first that applies.
  std::size_t broken = 0;      ///< Failed in a new launch.
  std::size_t skipped = 0;     ///< Skipped in a new launch.
  std::size_t lost = 0;        ///< Not reached, because a new launch did not finish.
  std::size_t wrong_data = 0;  ///< New cases with wrong data, even if the base lacks them.
  std::vector<std::string> differences{};  ///< How the two sides' contexts differ.
  std::vector<std::string> methods{};      ///< How the methods differ, if a side is a log.
  std::vector<std::string> warnings{};

  [[nodiscard]] std::size_t count(Verdict verdict) const;
  /// Whether any case's launches were paired by round.
  [[nodiscard]] bool is_paired() const;
  /// Whether any case is slower, broken, skipped or lost, or has wrong data.
  [[nodiscard]] bool regressed() const {
    return count(Verdict::slower) + broken + skipped + lost + wrong_data > 0;
  }
};

/// Matches jobs by name, unless each side has only one. The result points into the sides' jobs.
/// Throws `UsageError` for a back end in `matches` that a side lacks.
Comparison compare(const Contender& base, const Contender& next, const CompareOptions& options);

}  // namespace wirelap
