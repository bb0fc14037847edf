#pragma once

// The sizes, ranks and hosts that a clause says must have been measured.

#include <array>
#include <map>
#include <string>
#include <vector>

#include "verdicts/cases.hpp"
#include "verdicts/coverage.hpp"

namespace wirelap {

/// A list asks for each of its members, and a range for both of its ends. Each *series* owes all of
/// them: the cases that differ only in their size and in who took part.
class Obligation {
 public:
  Obligation(const Clause& clause, const Registry& registry, const ChosenParams& chosen);

  /// Notes a case that the clause covers. `extent` is that of any of its launches.
  void add(const CaseRows& own, const Extent& extent);
  /// Notes a case of a log that the clause would cover but for its size. Such a log may have been
  /// cut before the size that counts.
  void add_smaller(const CaseRows& own);

  /// A sentence for each series that falls short.
  [[nodiscard]] std::vector<std::string> gaps() const;

 private:
  static constexpr std::array counted_keys{"bytes", "ranks", "hosts"};
  using Counts = std::array<std::uint64_t, counted_keys.size()>;

  [[nodiscard]] std::string series_of(CaseKey key) const;
  /// Describes the first combination of targets, from `dimension` on, that none of `points` meets.
  [[nodiscard]] std::optional<std::string> first_unmet(const std::vector<Counts>& points,
                                                       std::size_t dimension) const;

  const Registry& registry_;
  const ChosenParams& chosen_;
  std::array<Ranges, counted_keys.size()> targets_;  ///< A case must lie within each.
  std::map<std::string, std::vector<Counts>> series_;
  std::map<std::string, std::uint64_t> ends_of_logs_;
};

}  // namespace wirelap
