#pragma once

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
  std::map<std::string, std::string> matches{};  ///< Back ends by name, base first.
  /// How many comparisons with this base share the 5% chance of a false alarm.
  std::size_t siblings = 1;
  /// A case from a log also meets one that differs in these. Each has its default.
  Fields params_of_method{};
};

struct JobCase {
  std::string job;
  CaseKey key;
};

struct CaseComparison {
  std::string job;
  CaseKey key;  ///< The base's.
  std::string new_backend;
  double base_time = 0;  ///< Geometric means of the launches' medians.
  double new_time = 0;
  std::optional<Interval> ci{};  ///< 95%, of the ratio of the two.
  std::size_t rounds = 0;        ///< That pair its launches; 0 where they are not paired.
  std::size_t trimmed = 0;       ///< Of those, how many are left out at each end.
  Verdict verdict = Verdict::unclear;
  /// With those put back, where it is this that keeps the verdict from being `same`.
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
  // Cases with a time in the base, which in a new launch:
  std::size_t broken = 0;      ///< failed,
  std::size_t skipped = 0;     ///< or else were skipped,
  std::size_t lost = 0;        ///< or else were not reached, since that launch did not finish.
  std::size_t wrong_data = 0;  ///< Cases of the new side, whether or not the base has them.
  std::vector<std::string> differences{};  ///< Between the contexts.
  std::vector<std::string> methods{};      ///< How they differ, where a side is from a log.
  std::vector<std::string> warnings{};

  [[nodiscard]] std::size_t count(Verdict verdict) const;
  /// Whether any case's launches were paired by round.
  [[nodiscard]] bool is_paired() const;
  /// Whether the new side is worse in any of these ways.
  [[nodiscard]] bool regressed() const {
    return count(Verdict::slower) + broken + skipped + lost + wrong_data > 0;
  }
};

/// Jobs meet by name, unless each side has only one. It points into the sides' jobs. Throws
/// `UsageError` for a back end in `matches` that a side lacks.
Comparison compare(const Contender& base, const Contender& next, const CompareOptions& options);

}  // namespace wirelap
