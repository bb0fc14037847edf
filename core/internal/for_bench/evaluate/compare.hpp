#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>
#include <wirelap/results/results.hpp>

#include "present/grid.hpp"

namespace wirelap {

enum class Verdict : unsigned char { slower, faster, unclear, same };
std::string_view name_of(Verdict verdict);

struct CaseComparison {
  CaseKey key;  ///< The base's.
  std::string new_backend;
  double base_time = 0;  ///< Geometric means of the launches' medians.
  double new_time = 0;
  std::optional<Interval> ci{};  ///< 95%, of the ratio of the two.
  Verdict verdict = Verdict::unclear;

  [[nodiscard]] double ratio() const { return new_time / base_time; }
};

struct Comparison {
  double threshold = 0;
  std::size_t base_launches = 0;
  std::size_t new_launches = 0;
  std::vector<CaseComparison> cases{};
  /// Cases with a time on one side only.
  std::vector<CaseKey> only_base{};
  std::vector<CaseKey> only_new{};
  // Cases with a time in the base, which in a new launch:
  std::size_t broken = 0;      ///< failed,
  std::size_t skipped = 0;     ///< or else were skipped,
  std::size_t lost = 0;        ///< or else were not reached, since that launch did not finish.
  std::size_t wrong_data = 0;  ///< Cases of the new side, whether or not the base has them.
  std::vector<std::string> differences{};  ///< Between the contexts.
  std::vector<std::string> warnings{};

  [[nodiscard]] std::size_t count(Verdict verdict) const;
  /// Whether the new side is worse in any of these ways.
  [[nodiscard]] bool regressed() const {
    return count(Verdict::slower) + broken + skipped + lost + wrong_data > 0;
  }
};

/// `matches` pairs back ends by name, base first. Throws `UsageError` for one that a side lacks.
Comparison compare(std::span<const Results> base, std::span<const Results> next, double threshold,
                   std::map<std::string, std::string> matches = {});

Assessment assessment_of(const Comparison& comparison);
std::string write_json(const Comparison& comparison);

}  // namespace wirelap
